package intents

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func driftOf(ns *rig.Namespace, name string) inspect.Drift {
	var report inspect.Report
	ns.Do("get -o json " + name).WantExit(0).Decode(&report)
	return report.Drift
}

// A maxSurge 0 rollout of 3 pods has a moment when the old ReplicaSet is at 0 and
// the new one at 2. A scale to 2 then resizes nothing, and so annotates nothing.
func TestScalingInTheLastStepOfARolloutLeavesNoDrift(t *testing.T) {
	ns := cluster.Parallel(t)
	holdLastStep(ns)
	names := []string{"plain", "web", "interrupted", "unavailable", "retried"}
	for _, name := range names {
		d := rig.Deployment(name, 3)
		d.Spec.Strategy = rig.RollingUpdate(0, 1)
		ns.Create(d)
		ns.WaitRollout(name)
	}
	ns.Do("adopt web interrupted unavailable retried").WantExit(0)
	for _, name := range names {
		ns.SetImage("deployment/"+name, rig.NextImage)
	}
	for _, name := range names {
		rig.Eventually(t, func() error { return wantSizes(ns, name, map[string]int32{rig.Image: 0, rig.NextImage: 2}) })
	}

	ns.Scale("deployment/plain", 2)
	ns.WaitObserved("plain")
	if got := driftOf(ns, "plain"); got != inspect.DriftLatent {
		t.Fatalf("a plain write left drift %s, so the moment was missed", got)
	}

	ns.Do("set web --pin 2 --wait").WantExit(0)
	if got := driftOf(ns, "web"); got != inspect.DriftClean {
		t.Fatalf("set left drift behind: %s", got)
	}

	failing, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("patch", "replicasets"), faultproxy.Fail(http.StatusBadRequest))
	failing.Do("set interrupted --pin 2 --wait").WantExit(2).WantStderr("drift")
	ns.Do("apply interrupted").WantExit(0).WantStdout("corrected the annotations")

	// An error that is worth another try must not make the next try skip the repair.
	failing, proxy = ns.Proxied()
	recovered := proxy.Hook(faultproxy.On("patch", "replicasets"), faultproxy.Fail(http.StatusServiceUnavailable))
	failing.Do("set unavailable --pin 2").WantExit(2).WantStderr("drift")
	recovered()
	failing.Do("apply unavailable").WantExit(0).WantStdout("corrected the annotations")
	proxy.Hook(faultproxy.On("patch", "replicasets").First(5), faultproxy.Fail(http.StatusServiceUnavailable))
	failing.Do("set retried --pin 2").WantExit(0).WantStdout("corrected the annotations")

	for _, name := range names[1:] {
		// Drift would block this rollout for good.
		ns.SetImage("deployment/"+name, "app:v3")
		ns.WaitRollout(name)
	}
}

// wantSizes compares the sizes of a Deployment's ReplicaSets, by image.
func wantSizes(ns *rig.Namespace, name string, want map[string]int32) error {
	got := map[string]int32{}
	for _, rs := range ns.ReplicaSets(name) {
		got[rs.Spec.Template.Spec.Containers[0].Image] = *rs.Spec.Replicas
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("%s has the ReplicaSets %v, want %v", name, got, want)
	}
	return nil
}

// holdLastStep stretches that moment from milliseconds to as long as the test
// needs, with a webhook that keeps ReplicaSets of NextImage from growing to 3.
func holdLastStep(ns *rig.Namespace) {
	rig.Admit(ns, "replicasets", func(rs *appsv1.ReplicaSet) *admissionv1.AdmissionResponse {
		if *rs.Spec.Replicas == 3 && rs.Spec.Template.Spec.Containers[0].Image == rig.NextImage {
			return rig.Denied(http.StatusForbidden, "held")
		}
		return rig.Allowed()
	})
}
