package intents

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAWaitForAStopOutlastsTerminatingPods(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 1), rig.StatefulSet("sts", 1), rig.ReplicaSet("rs", 1), rig.ReplicationController("rc", 1), rig.Rollout("canary", 1))
	pods := map[string]string{}
	for _, ref := range []string{"deployment/web", "statefulset/sts", "replicaset/rs", "replicationcontroller/rc", "rollout/canary"} {
		ns.WaitReady(ref, 1)
		_, name, _ := strings.Cut(ref, "/")
		pods[name] = ns.WaitPods(name, 1)[0]
	}
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	ns.Do("set --all --adopt --pin 0").WantExit(0)
	for _, line := range []string{"set --all --pin 0 --wait", "wait --all"} {
		rig.Eventually(t, func() error {
			changes := rig.Items[apply.Change](ns.Do(line + " --timeout 0 -o json").WantExit(1))
			rig.WantEqual(t, "workloads", len(changes), len(pods))
			for _, change := range changes {
				rig.WantEqual(t, "the outcome", change.Outcome, apply.Failed)
				if !strings.Contains(change.Message, pods[change.Target.Name]+" (terminating)") {
					return fmt.Errorf("%s says: %s", line, change.Message)
				}
			}
			return nil
		})
	}
	rig.WantEqual(t, "the status", ns.ServiceScale("web").Status.WorkflowStatus, v1alpha1.WorkflowProgressing)

	// A finished pod runs nothing, however long its object stays.
	ns.Patch("pod/"+pods["web"], `{"status":{"phase":"Failed"}}`, "status")
	ns.Do("wait web").WantExit(0).WantStdout("no pod is left")

	waiting := ns.Begin("set --all --pin 0 --wait")
	ns.SetKubelet(kubelet.Policy{})
	waiting.Wait().WantExit(0)
	rig.WantEqual(t, "the status", ns.ServiceScale("sts").Status.WorkflowStatus, v1alpha1.WorkflowSucceeded)
}

func TestAStopIsNotConfirmedWithoutAListOfPods(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	blind := ns.Restricted(rig.Allow("*", "deployments,deployments/scale,replicasets,horizontalpodautoscalers,servicescales,servicescales/status"))
	blind.Do("set web --adopt --pin 0").WantExit(0)
	ns.WaitReady("deployment/web", 0)
	for _, line := range []string{"set web --pin 0 --wait", "wait web"} {
		rig.Eventually(t, func() error {
			result := blind.Do(line + " --timeout 0")
			if result.ExitCode == 0 {
				t.Fatalf("a pod is left:\n%s", result)
			}
			if !strings.Contains(result.String(), "may not list pods") {
				return fmt.Errorf("got %s", result)
			}
			return nil
		})
	}
}

const otherPodManifests = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "0 0 1 1 *"
  suspend: true
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: debug}
spec: {containers: [{name: app, image: app}]}
`

func TestAStopNamesThePodsThatItDoesNotControl(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 1), rig.Deployment("api", 1), rig.Deployment("search", 1))
	ns.Apply(otherPodManifests)
	ns.Kubectl("create", "job", "by-hand", "--from", "cronjob/report").WantExit(0)
	job := rig.Get[struct{ Metadata struct{ UID string } }](ns, "job/by-hand")
	ns.Apply(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: app}]}, metadata: {name: by-hand-x, ownerReferences: [
  {apiVersion: batch/v1, kind: Job, name: by-hand, controller: true, uid: ` + job.Metadata.UID + `}]}}`)
	search := ns.WaitPods("search", 1)[0]

	for _, line := range []string{"set web api --adopt --pin 0 --wait", "wait web api"} {
		result := ns.Do(line + " -o json").WantExit(0).WantStderr("cronjob/report (by-hand-x), pod/debug and deployment/search.").WantStdout(search)
		rig.WantEqual(t, "warnings", strings.Count(result.Stderr, "cronjob/report"), 1)
		for _, change := range rig.Items[apply.Change](result) {
			rig.WantEqual(t, "other pods", change.OtherPods.Count, 3)
		}
	}
}
