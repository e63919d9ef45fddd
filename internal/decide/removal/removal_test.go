package removal

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The rules that a test can stage are also checked against the real controller, in test/diagnose.
func TestWhichOfTwoPodsGoes(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	ago := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
	for _, test := range []struct {
		editB func(b *workload.Pod)
		want  Removal
	}{
		{func(b *workload.Pod) { b.Node = "" }, Removal{Pod: "b", Reason: "not scheduled"}},
		{func(b *workload.Pod) { b.Phase = corev1.PodUnknown }, Removal{Pod: "b", Reason: "phase unknown"}},
		{func(b *workload.Pod) { b.Ready = false }, Removal{Pod: "b", Reason: "not ready"}},
		{func(b *workload.Pod) { b.DeletionCost = -1 }, Removal{Pod: "b", Reason: "lower deletion cost (-1)"}},
		{func(b *workload.Pod) { b.ReadySince = ago(10) }, Removal{Pod: "b", Reason: "ready for less time (10s)"}},
		{func(b *workload.Pod) { b.Created = ago(10) }, Removal{Pod: "b", Reason: "newer (10s old)"}},
		{func(b *workload.Pod) { b.SidecarRestarts = 2 }, Removal{Pod: "b", Reason: "more restarts (2)"}},
		{func(*workload.Pod) {}, Removal{Pod: "a", Reason: "tie: ranks the same as a pod that stays", Tie: true}},
		{
			func(b *workload.Pod) { b.ReadySince = ago(101) },
			Removal{Pod: "b", Reason: "tie: about as old as a pod that stays, and first by uid", Tie: true},
		},
	} {
		newPod := func(name string, uid types.UID) *workload.Pod {
			meta := workload.Meta{Ref: workload.PodKind.Ref("", name), UID: uid, Created: ago(200)}
			return &workload.Pod{Meta: meta, Node: "n", Phase: corev1.PodRunning, Ready: true, ReadySince: ago(100)}
		}
		pods := []*workload.Pod{newPod("a", "2"), newPod("b", "1")}
		test.editB(pods[1])
		if got := newRanking(nil, now).sortAndPick(pods, 1); !slices.Equal(got, []Removal{test.want}) {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}

func TestSizesAfterAScaleInMidRollout(t *testing.T) {
	for name, test := range map[string]struct {
		sizes       []int32
		maxReplicas string
		count       int32
		want        []int32
	}{
		"in proportion":                      {[]int32{8, 4}, "12", 4, []int32{4, 2}},
		"to zero, with no surge":             {[]int32{8, 4}, "12", 0, []int32{0, 0}},
		"among equals the oldest goes first": {[]int32{6, 6}, "12", 5, []int32{3, 4}},
		"with no old total, all the largest": {[]int32{4, 8}, "", 4, []int32{4, 2}},
		"the surge was not used yet":         {[]int32{5, 5}, "12", 9, []int32{5, 6}},
	} {
		deployment := &workload.Workload{Replicas: 10, Strategy: &workload.Strategy{MaxSurge: intstr.FromInt32(2)}}
		var replicaSets []*workload.Workload
		for _, size := range test.sizes {
			annotations := workload.RevisionAnnotations{Max: test.maxReplicas}
			replicaSets = append(replicaSets, &workload.Workload{Replicas: size, RevisionAnnotations: annotations})
		}
		if got := SizesAfterScale(drift.NewFamily(deployment, replicaSets), test.count); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestOrdinalsWithoutPods(t *testing.T) {
	inv := inventory.New(inventory.Origin{}, time.Time{})
	w := &workload.Workload{Replicas: 3, Ordinals: &workload.Ordinals{Start: 10}, DeletesClaims: true}
	w.Name = "db"
	preview := Predict(inv, w, 2)
	if len(preview.Removals) != 1 || preview.Removals[0].Pod != "db-12" || !strings.Contains(preview.Notes[0], "claims are deleted") {
		t.Errorf("got %+v", preview)
	}
	w.Replicas = math.MaxInt32
	if preview := Predict(inv, w, 0); len(preview.Removals) != maxRemovals || !strings.Contains(preview.Notes[0], "only the first") {
		t.Errorf("got %d removals and the notes %q", len(preview.Removals), preview.Notes)
	}
}

func TestCrowdingCountsOnlyUnderAController(t *testing.T) {
	inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
	inv.MarkRead(workload.PodKind)
	app := map[string]string{"app": "web"}
	rs := &workload.Workload{Replicas: 3, PodSelector: &metav1.LabelSelector{MatchLabels: app}}
	rs.Ref = workload.ReplicaSet.Ref("", "web")
	for name, node := range map[string]string{"a": "quiet", "b": "busy", "c": "busy"} {
		inv.Put(&workload.Pod{Node: node, Meta: workload.Meta{Ref: workload.PodKind.Ref("", name), Labels: app, Controller: &workload.Owner{Ref: rs.Ref}}})
	}
	if got := Predict(inv, rs, 1).Removals[0]; got.Pod != "a" || !got.Tie {
		t.Errorf("bare: got %+v", got)
	}
	rs.Controller = &workload.Owner{Ref: workload.Ref{Kind: "Operator"}}
	if got := Predict(inv, rs, 1).Removals[0]; got.Pod != "b" || got.Tie {
		t.Errorf("owned: got %+v", got)
	}
}

func TestAgesInFilesAreCountedToTheirNewestTimestamp(t *testing.T) {
	saved := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	inv := inventory.New(inventory.Origin{}, saved.Add(24*time.Hour))
	inv.MarkRead(workload.PodKind)
	app := map[string]string{"app": "web"}
	rs := &workload.Workload{Replicas: 2, PodSelector: &metav1.LabelSelector{MatchLabels: app}}
	rs.Ref = workload.ReplicaSet.Ref("", "web")
	for name, age := range map[string]time.Duration{"old": time.Hour, "young": 10 * time.Second} {
		meta := workload.Meta{Ref: workload.PodKind.Ref("", name), Labels: app, Controller: &workload.Owner{Ref: rs.Ref}}
		meta.Created = saved.Add(-age)
		meta.Updated = saved
		inv.Put(&workload.Pod{Meta: meta})
	}
	preview := Predict(inv, rs, 1)
	if got := preview.Removals[0].Reason; got != "newer (10s old)" {
		t.Errorf("the reason is %q", got)
	}
	if !strings.Contains(preview.Notes[0], "newest timestamp") {
		t.Errorf("the notes are %q", preview.Notes)
	}
}
