package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// ago gives a quoted time before the newest in these dumps, which is that of clock.
func ago(d time.Duration) string {
	return timeOfClock.Add(-d).Format("'" + time.RFC3339 + "'")
}

var timeOfClock = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// clock dates a dump, which is then read at once. Without it, a dump is read months later.
var clock = event("Node", "n1", "Normal", "Heartbeat", "", 0)

func event(kind, name, severity, reason, message string, age time.Duration) string {
	return object("v1", "Event", "name: "+name+"."+reason, fmt.Sprintf(
		"involvedObject: {apiVersion: "+apiVersionOf(kind)+", kind: %s, name: %s}, type: %s, reason: %s, message: %q, firstTimestamp: %s, lastTimestamp: %s", kind, name, severity, reason, message, ago(age), ago(0)))
}

func apiVersionOf(kind string) string {
	if kind == "ReplicaSet" {
		return "apps/v1"
	}
	return "v1"
}

// short is a workload that wants 3 pods.
func short(kind string, current, ready int, spec, status string) string {
	return object("apps/v1", kind, "name: web, generation: 1, creationTimestamp: "+ago(time.Hour), fmt.Sprintf(
		"spec: {replicas: 3, selector: {matchLabels: {app: web}}, %s}, status: {observedGeneration: 1, replicas: %d, readyReplicas: %d, %s}", spec, current, ready, status))
}

func podOf(kind, name string, age time.Duration, metadata, spec, status string) string {
	return object("v1", "Pod", fmt.Sprintf(
		"name: %s, labels: {app: web, controller-revision-hash: one}, creationTimestamp: %s, ownerReferences: [{apiVersion: apps/v1, kind: %s, name: web, controller: true}], %s",
		name, ago(age), kind, metadata), "spec: {"+spec+"}, status: {"+status+"}")
}

func wantFindings(t *testing.T, dump, want string, says ...string) inspect.Report {
	t.Helper()
	report := explain(t, dump)
	if got := findings(t, &report); got != want {
		t.Errorf("got %q, want %q: %+v", got, want, report.Findings)
	}
	all := fmt.Sprintf("%s %+v %+v", report.Summary, report.Findings, report.Parties)
	for _, words := range says {
		if !strings.Contains(all, words) {
			t.Errorf("no %q in %s", words, all)
		}
	}
	return report
}

func TestWhyAPodIsNotReady(t *testing.T) {
	const onNode, young, old, warning = "nodeName: n1", 20 * time.Second, 9 * time.Minute, "Warning PodsNotReady"
	pod := func(age time.Duration, spec, status string) string {
		return podOf("ReplicaSet", "p", age, "", spec, status)
	}
	waiting := func(reason, message string) string {
		return fmt.Sprintf("phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: %s, message: %q}}}]", reason, message)
	}
	running := "phase: Running, containerStatuses: [{name: app, state: {running: {}}}]"
	unschedulable := "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: '0/3 nodes: Insufficient cpu. no new claims to deallocate, preemption: no'}]"
	crashed := func(state string) string {
		return fmt.Sprintf("[{name: app, restartCount: 4, state: {%s}, lastState: {terminated: {exitCode: 3, reason: Error, message: s3cret, finishedAt: %s}}}]", state, ago(time.Second))
	}
	probeFails := event("Pod", "p", "Warning", "Unhealthy", "Readiness probe failed: statuscode: 503", young)
	noSecret := event("Pod", "p", "Warning", "FailedMount", `secret "tls" not found`, 0)
	longRunning := "containerStatuses: [{name: app, state: {running: {startedAt: " + ago(time.Hour) + "}}}]"
	unreadyFor := func(d time.Duration) string {
		return "phase: Running, conditions: [{type: Ready, status: 'False', lastTransitionTime: " + ago(d) + "}], "
	}
	stopping := func(overdue time.Duration) string {
		return podOf("ReplicaSet", "q", time.Hour, "deletionTimestamp: "+ago(overdue), onNode, running)
	}
	evicted := func(names ...string) (pods string) {
		for _, name := range names {
			pods += podOf("ReplicaSet", name, time.Minute, "", onNode, "phase: Failed, reason: Evicted, message: low on disk")
		}
		return pods
	}
	for name, test := range map[string]struct{ pod, want, says string }{
		"just created":         {pod(young, onNode, waiting("ContainerCreating", "")), "", "1 pod is still starting"},
		"never starts":         {pod(old, onNode, waiting("ContainerCreating", "")), warning, "still starting after more than 5m"},
		"a missing ConfigMap":  {pod(young, onNode, waiting("CreateContainerConfigError", `configmap "flags" not found`)), warning, `configmap "flags" not found`},
		"a reason of tomorrow": {pod(young, onNode, waiting("ImageQuarantined", "by policy")), warning, "in ImageQuarantined: container app: by policy"},
		"a probe, at first":    {pod(young, onNode, running) + probeFails, "", "failing the readiness probe"},
		"a probe, for good":    {pod(old, onNode, running) + probeFails, warning, "statuscode: 503"},
		"a long startup probe": {pod(old, onNode+", containers: [{name: app, startupProbe: {failureThreshold: 90, periodSeconds: 10}}]", running), "", "running but not ready"},
		"no room":              {pod(young, "", unschedulable), warning, "unschedulable: 0/3 nodes: Insufficient cpu Fix"},
		"an unbound claim": {
			pod(young, "volumes: [{persistentVolumeClaim: {claimName: data-0}}]", strings.Replace(unschedulable, "Insufficient cpu", "unbound immediate claims", 1)), warning, "It claims data-0",
		},
		"a node is coming":    {pod(young, "", unschedulable) + event("Pod", "p", "Normal", "TriggeredScaleUp", "pod triggered scale-up", 0), "", "waiting for a new node"},
		"no node is coming":   {pod(young, "", unschedulable) + event("Pod", "p", "Normal", "NotTriggerScaleUp", "max node group size reached", 0), warning, "max node group size"},
		"a missing volume":    {pod(young, onNode, waiting("ContainerCreating", "")) + noSecret, warning, `secret "tls" not found`},
		"a slow attach":       {pod(young, onNode, waiting("ContainerCreating", "")) + event("Pod", "p", "Warning", "FailedAttachVolume", "Multi-Attach", young), "", "FailedAttachVolume"},
		"a stuck attach":      {pod(4*time.Minute, onNode, waiting("ContainerCreating", "")) + event("Pod", "p", "Warning", "FailedAttachVolume", "Multi-Attach", 3*time.Minute), warning, "Multi-Attach"},
		"between two crashes": {pod(young, onNode, "phase: Running, containerStatuses: "+crashed("running: {}")), warning, "exit code 3"},
		"an init container":   {pod(young, onNode+", initContainers: [{name: app}]", "initContainerStatuses: "+crashed("waiting: {reason: CrashLoopBackOff}")), warning, "init container app"},
		"killed by its probe": {pod(young, onNode, "containerStatuses: "+crashed("running: {}")) + event("Pod", "p", "Warning", "Unhealthy", "Liveness probe failed: timeout", 0), warning, "Liveness probe failed"},
		"a lost node":         {pod(young, onNode, "phase: Running, conditions: [{type: ContainersReady, status: 'True'}, {type: Ready, status: 'False'}]"), warning, "node n1 has stopped reporting"},
		"a readiness gate":    {pod(old, onNode+", readinessGates: [{conditionType: lb}]", "phase: Running, conditions: [{type: ContainersReady, status: 'True'}]"), warning, "readiness gate lb"},
		"a gate that has just passed": {
			pod(young, onNode+", readinessGates: [{conditionType: lb}]",
				"conditions: [{type: ContainersReady, status: 'True'}, {type: lb, status: 'True'}, {type: Ready, status: 'False', reason: ReadinessGatesNotReady}]"), "", "readiness gate lb",
		},
		"a volume that has come": {
			pod(young, onNode, waiting("ContainerCreating", "")+", conditions: [{type: PodReadyToStartContainers, status: 'True'}]") + noSecret, "", "still starting",
		},
		"pulling after a failed mount": {pod(young, onNode, waiting("ContainerCreating", "")) + noSecret + event("Pod", "p", "Normal", "Pulling", "app", 0), "", "still pulling"},
		"one crash in a long life": {
			pod(time.Hour, onNode, unreadyFor(time.Second)+"containerStatuses: "+strings.Replace(crashed("running: {}"), "exitCode", "startedAt: "+ago(time.Hour)+", exitCode", 1)), "", "running but not ready",
		},
		"ready until just now":      {pod(time.Hour, onNode, unreadyFor(young)+longRunning) + probeFails, "", "failing the readiness probe"},
		"ready until 2 minutes ago": {pod(time.Hour, onNode, unreadyFor(2*time.Minute)+longRunning) + probeFails, warning, "readiness probe after more than 60s"},
		"room is about to be freed": {pod(young, "", unschedulable) + stopping(0), "", "waiting for an older pod to stop"},
		"room is not what it lacks": {pod(young, "", strings.Replace(unschedulable, "Insufficient cpu", "no such label", 1)) + stopping(0), warning, "unschedulable"},
		"a command that cannot start": {
			pod(young, onNode, "containerStatuses: [{name: app, restartCount: 2, state: {terminated: {reason: StartError, message: no such file, startedAt: '1970-01-01T00:00:00Z', finishedAt: "+ago(0)+"}}}]"),
			warning, "no such file",
		},
		"a volume is about to be freed": {pod(young, "", strings.Replace(unschedulable, "Insufficient cpu", "same name and ReadWriteOncePod access mode", 1)) + stopping(0), "", "older pod"},
		"room is not freed":             {pod(young, "", unschedulable) + stopping(old), warning, "unschedulable"},
		"evicted with one other pod":    {pod(young, onNode, running) + evicted("q", "r"), "Info PodsDisrupted", "no longer running (Evicted)"},
		"evicted again and again":       {pod(young, onNode, running) + evicted("q", "r", "s"), warning + ", Info PodsDisrupted", "q and 2 more are no longer running (Evicted): low on disk"},
		"rejected again and again": {
			pod(young, onNode, "phase: Failed, reason: OutOfcpu, message: no cpu") + podOf("ReplicaSet", "q", young, "", onNode, "phase: Failed, reason: OutOfcpu"),
			warning, "p and q are rejected by the node (OutOfcpu): no cpu",
		},
		"rejected once": {pod(young, onNode, "phase: Failed, reason: OutOfcpu") + podOf("ReplicaSet", "q", young, "", onNode, running), "", "running but not ready"},
		"two causes": {
			pod(young, "", unschedulable) + podOf("ReplicaSet", "q", young, "", onNode, waiting("ErrImagePull", "denied")), warning, "q is in ImagePullBackOff: container app: denied",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := wantFindings(t, short("ReplicaSet", 3, 2, "", "")+test.pod+clock, test.want, test.says)
			if all := fmt.Sprint(report); strings.Contains(all, "s3cret") || len(report.UnreadyPods) == 0 {
				t.Errorf("want the pods, and no program's last words: %s", all)
			}
		})
	}
}

func TestWhatAShortfallBlocks(t *testing.T) {
	broken := func(kind, name string) string {
		return podOf(kind, name, time.Minute, "", "nodeName: n1", "containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]") + clock
	}
	revision := func(name, image string, replicas int) string {
		return revisionOf("apps/v1", "Deployment", name, "annotations: {deployment.kubernetes.io/desired-replicas: '3', deployment.kubernetes.io/max-replicas: '4'}",
			fmt.Sprintf("spec: {replicas: %d, template: {spec: {containers: [{image: %s}]}}}, status: {replicas: %[1]d}", replicas, image))
	}
	surge := short("Deployment", 4, 3, "template: {spec: {containers: [{image: b}]}}", "") + revision("old", "a", 3) + revision("new", "b", 1) +
		strings.Replace(broken("ReplicaSet", "p"), "name: web", "name: new", 1)
	wantFindings(t, surge, "Warning PodsNotReady", "surge, so it cannot replace the 3 pods")
	wantFindings(t, short("StatefulSet", 2, 1, "", "updateRevision: one")+broken("StatefulSet", "web-1"), "Warning PodsNotReady", "1 pod from web-2 on", "describe pod web-1")
	wantFindings(t, short("StatefulSet", 3, 2, "", "updateRevision: two")+broken("StatefulSet", "web-2"), "Warning PodsNotReady", "rolling update waits", "delete pod web-2 --dry-run")
	wantFindings(t, short("StatefulSet", 3, 2, "updateStrategy: {rollingUpdate: {partition: 3}}", "updateRevision: two")+broken("StatefulSet", "web-2"), "Warning PodsNotReady, Info UpdateHeld", "describe pod web-2")
	updated := strings.Replace(broken("StatefulSet", "web-2"), "hash: one", "hash: two", 1)
	lost := podOf("StatefulSet", "web-1", time.Hour, "", "nodeName: n1", "phase: Unknown")
	wantFindings(t, short("StatefulSet", 3, 1, "", "updateRevision: two")+broken("StatefulSet", "web-1")+updated, "Warning PodsNotReady", "describe pod web-1")
	wantFindings(t, short("StatefulSet", 3, 2, "", "updateRevision: two")+lost, "Warning PodsNotReady", "describe pod web-1")
	wantFindings(t, short("StatefulSet", 3, 2, "updateStrategy: {type: OnDelete}", "updateRevision: two")+broken("StatefulSet", "web-1"), "Warning PodsNotReady, Info UpdateHeld", "under OnDelete", "describe pod web-1")
	stuck := podOf("StatefulSet", "web-2", time.Hour, "deletionTimestamp: "+ago(10*time.Minute)+", finalizers: [backup]", "nodeName: n1", "phase: Running")
	wantFindings(t, short("StatefulSet", 3, 2, "", "")+stuck+clock, "Warning PodsNotReady", "held by the finalizer backup")
}

func TestAShortfallWithoutItsPods(t *testing.T) {
	wantFindings(t, short("ReplicaSet", 3, 0, "", ""), "Info PodsNotReady", "may be stuck", "cause is unknown")
	// Only managedFields say when the status last changed.
	wantFindings(t, short("ReplicaSet", 3, 0, "", "")+clock, "Info PodsNotReady", "may be stuck")
	ready := podOf("StatefulSet", "web-0", time.Hour, "", "", "conditions: [{type: Ready, status: 'True'}]")
	wantFindings(t, short("StatefulSet", 1, 1, "", "")+ready, "Info PodsNotReady", "has not created 2 pods")
	dated := strings.Replace(short("ReplicaSet", 3, 0, "", ""), "generation", "managedFields: [{manager: m, operation: Update, time: "+ago(time.Hour)+"}], generation", 1)
	wantFindings(t, dated+clock, "Error PodsNotReady", "after more than 5m", "cause is unknown")
	if report := wantFindings(t, web(3), "", "a manifest with no status"); report.Replicas.Ready != nil {
		t.Errorf("a manifest has %d pods ready", *report.Replicas.Ready)
	}
}

func TestYoungPodsDoNotHideALongOutage(t *testing.T) {
	down := func(d time.Duration) string {
		return short("Deployment", 3, 0, "", "updatedReplicas: 3, conditions: [{type: Available, status: 'False', lastTransitionTime: "+ago(d)+"}]") +
			podOf("ReplicaSet", "p", time.Second, "", "nodeName: n1", "phase: Pending") + clock
	}
	wantFindings(t, down(9*time.Minute), "", "still starting")
	wantFindings(t, strings.Replace(down(3*time.Hour), "readyReplicas: 0", "readyReplicas: 2", 1), "", "still starting")
	wantFindings(t, down(3*time.Hour), "Error PodsNotReady", "unavailable since 2026-01-01T09:00:00Z: p is still starting")
}

func TestOneFindingHidesNoOther(t *testing.T) {
	crashing := podOf("ReplicaSet", "p", time.Minute, "", "nodeName: n1", "containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}}]")
	conditions := "updatedReplicas: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded, message: late}, {type: ReplicaFailure, status: 'True', message: exceeded quota}]"
	wantFindings(t, short("Deployment", 1, 0, "paused: true", conditions)+crashing, "Error QuotaBlocked, Error PodsNotReady, Error ProgressDeadlineExceeded, Info RolloutPaused")
}

func TestAQuotaHasRoomOnlyForAllThatWasRequested(t *testing.T) {
	refused := short("ReplicaSet", 2, 2, "", "conditions: [{type: ReplicaFailure, status: 'True', message: 'exceeded quota: q, requested: cpu=2,pods=1, used: cpu=4,pods=2, limited: cpu=4,pods=2'}]")
	quota := func(hard string) string {
		return object("v1", "ResourceQuota", "name: q", "spec: {hard: {"+hard+"}}, status: {used: {cpu: '4', pods: '2'}}")
	}
	wantFindings(t, refused+quota("cpu: '6', pods: '3'"), "Warning QuotaBlocked", "4 of 6 cpu and 2 of 3 pods")
	wantFindings(t, refused+quota("cpu: '5', pods: '3'"), "Error QuotaBlocked")
	wantFindings(t, refused, "Error QuotaBlocked")
}
