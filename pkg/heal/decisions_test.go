package heal

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	web       = workload.Deployment.Ref("shop", "web")
	toDesired = map[string]string{workload.DesiredAnnotation: "4"}
)

func replicaSet(desired string) *workload.Workload {
	rs := &workload.Workload{RevisionAnnotations: workload.RevisionAnnotations{Desired: desired}}
	rs.Ref = workload.ReplicaSet.Ref("shop", "web-1")
	return rs
}

func TestWhichDriftIsRepaired(t *testing.T) {
	patches := []drift.Patch{{ReplicaSet: replicaSet("3"), Annotations: toDesired}}
	stuck := drift.Diagnosis{Verdict: drift.Stuck, Patches: patches}
	recreates := drift.Diagnosis{Verdict: drift.Stuck, Patches: patches, Downtime: true}
	mayStopAll := drift.Diagnosis{Verdict: drift.Stuck, Patches: patches, MayStopAll: true}
	stopsOnlyPod := drift.Diagnosis{Verdict: drift.Stuck, Patches: patches, StopsOnlyPod: true}
	for name, test := range map[string]struct {
		diagnosis                 drift.Diagnosis
		isDeleting, allowDowntime bool
		outcome                   Outcome
		patches                   int
	}{
		"unknown":               {diagnosis: drift.Diagnosis{Verdict: drift.Unknown}, outcome: Failed},
		"clean":                 {diagnosis: drift.Diagnosis{Verdict: drift.Clean}, outcome: Skipped},
		"transient":             {diagnosis: drift.Diagnosis{Verdict: drift.Transient}, outcome: Skipped},
		"stuck":                 {diagnosis: stuck, outcome: Planned, patches: 1},
		"being deleted":         {diagnosis: stuck, isDeleting: true, outcome: Skipped},
		"Recreate":              {diagnosis: recreates, outcome: Skipped, patches: 1},
		"Recreate, allowed":     {diagnosis: recreates, allowDowntime: true, outcome: Planned, patches: 1},
		"all may stop":          {diagnosis: mayStopAll, outcome: Skipped, patches: 1},
		"all may stop, allowed": {diagnosis: mayStopAll, allowDowntime: true, outcome: Planned, patches: 1},
		"its only pod stops":    {diagnosis: stopsOnlyPod, outcome: Planned, patches: 1},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
			w := &workload.Workload{Meta: workload.Meta{Ref: web, Deleting: test.isDeleting}}
			got := planRepair(inv, w, test.diagnosis, Options{AllowDowntime: test.allowDowntime})
			if got.Outcome != test.outcome || len(got.Patches) != test.patches {
				t.Errorf("got %+v", got)
			}
			isWithheld := test.outcome == Skipped && test.patches > 0
			if hasFix := got.Fix != ""; hasFix != isWithheld {
				t.Errorf("the next command is %q", got.Fix)
			}
		})
	}
}

func TestAPatchWithNoReplyHasLandedOnlyIfItShows(t *testing.T) {
	for name, test := range map[string]struct {
		read []workload.Object
		want bool
	}{
		"it shows":               {[]workload.Object{replicaSet("4")}, true},
		"a scale came instead":   {[]workload.Object{replicaSet("5")}, false},
		"the ReplicaSet is gone": {nil, false},
	} {
		inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
		inv.Put(test.read...)
		h := &healer{target: web, patched: &workload.Workload{}}
		h.repair.Patches = []Patch{{ReplicaSet: "web-1", Annotations: toDesired}}
		if got := h.hasPatchLanded(inv); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestPatchesOfSeveralRoundsAreReportedOncePerReplicaSet(t *testing.T) {
	earlier := []Patch{{ReplicaSet: "b"}, {ReplicaSet: "c"}}
	later := []Patch{{ReplicaSet: "a"}, {ReplicaSet: "c", Annotations: toDesired}}
	want := []Patch{{ReplicaSet: "a"}, {ReplicaSet: "b"}, {ReplicaSet: "c", Annotations: toDesired}}
	if diff := cmp.Diff(want, mergePatches(earlier, later)); diff != "" {
		t.Error(diff)
	}
}
