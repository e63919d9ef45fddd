package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// withUnreadyPod is a dump of one pod that has been unready for an hour.
func withUnreadyPod(container, reason, message string) string {
	const dump = `
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, uid: r}, spec: {replicas: 1, selector: {matchLabels: {app: web}}}, status: {replicas: 1}}
---
{apiVersion: v1, kind: Pod, spec: {nodeName: n1}, status: {phase: Running, containerStatuses: [{name: app, %s}]}, metadata: {name: p, uid: p, labels: {app: web},
  creationTimestamp: "2030-01-01T00:00:00Z", ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: r, controller: true}]}}
---
{apiVersion: v1, kind: Event, metadata: {name: e}, involvedObject: {apiVersion: v1, kind: Pod, name: p, uid: p}, type: Warning, reason: %s, message: %q, lastTimestamp: "2030-01-01T01:00:00Z"}
`
	return fmt.Sprintf(dump, container, reason, message)
}

// recordingAndReport returns what "watch --record" and "explain" make of a dump.
func recordingAndReport(t *testing.T, dump string) (recording, report string) {
	t.Helper()
	snap, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), snapshot.Options{Depth: details.DepthHistory})
	if err != nil {
		t.Fatal(err)
	}
	var recorded strings.Builder
	session := Session{Files: snap, Record: &recorded, Handle: func(*history.Entry) error { return nil }}
	if err := session.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return recorded.String(), fmt.Sprint(inspect.Explain(snap, snap.Workloads()[0], inspect.ExplainOptions{}))
}

func TestARecordingKeepsNoContainerOutput(t *testing.T) {
	const (
		running  = "state: {running: {}}"
		creating = "state: {waiting: {reason: ContainerCreating}}"
		crashing = "state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: %s, message: hunter2}}"
		aborted  = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, uid: r}, status: {abort: true, conditions: [
  {type: Progressing, reason: RolloutAborted, message: 'Metric "job" assessed Error: "Error Message: hunter2"'}]}}`
	)
	for name, test := range map[string]struct{ dump, kept string }{
		"a liveness probe":    {withUnreadyPod(fmt.Sprintf(crashing, "Error"), "Unhealthy", "Liveness probe failed: hunter2"), "Liveness probe failed; its message is left out"},
		"a readiness probe":   {withUnreadyPod(running, "Unhealthy", "Readiness probe errored: hunter2"), "Readiness probe errored"},
		"a response's body":   {withUnreadyPod(running, "Unhealthy", "Startup probe failed: HTTP probe failed with statuscode: 503\nhunter2"), "statuscode: 503"},
		"a probe's URL":       {withUnreadyPod(running, "Unhealthy", `Readiness probe failed: Get "http://app/?key=hunter2": connection refused`), "probe failed: connection refused"},
		"combined probes":     {withUnreadyPod(creating, "Unhealthy", "(combined from similar events): Liveness probe failed: hunter2"), "(Unhealthy)"},
		"a probe's warning":   {withUnreadyPod(creating, "ProbeWarning", "Readiness probe warning: hunter2"), "(ProbeWarning)"},
		"a hook's Event":      {withUnreadyPod(creating, "FailedPostStartHook", "Exec lifecycle hook failed: hunter2"), "(FailedPostStartHook)"},
		"a hook's status":     {withUnreadyPod("state: {waiting: {reason: PostStartHookError, message: hunter2}}", "Other", ""), "in PostStartHookError"},
		"a hook in a reason":  {withUnreadyPod("state: {waiting: {reason: 'PostStartHookError: hunter2'}}", "Other", ""), "in PostStartHookError"},
		"the runtime":         {withUnreadyPod(fmt.Sprintf(crashing, "StartError"), "Other", ""), "(StartError)"},
		"a volume plugin":     {withUnreadyPod(creating, "FailedMount", "mount failed: -o phrase=hunter2"), "(FailedMount)"},
		"a reason of its own": {withUnreadyPod(creating, "SidecarFailed", "hunter2"), "(SidecarFailed)"},
		"an analysis":         {aborted, "assessed Error"},
	} {
		recording, report := recordingAndReport(t, test.dump)
		if strings.Contains(recording, "hunter2") || !strings.Contains(recording, test.kept) {
			t.Errorf("%s: want %q and no output in:\n%s", name, test.kept, recording)
		}
		if !strings.Contains(report, "hunter2") {
			t.Errorf("%s: explain has lost the message: %s", name, report)
		}
	}
}

func TestARecordingKeepsTheKubeletsOwnMessages(t *testing.T) {
	for kept, dump := range map[string]string{
		`configmap \"flags\" not found`: withUnreadyPod(`state: {waiting: {reason: CreateContainerConfigError, message: 'configmap "flags" not found'}}`, "Other", ""),
		`secret \"tls\" not found`:      withUnreadyPod("state: {waiting: {}}", "FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`),
	} {
		recording, _ := recordingAndReport(t, dump)
		if !strings.Contains(recording, kept) {
			t.Errorf("no %s in:\n%s", kept, recording)
		}
	}
}
