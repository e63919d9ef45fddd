package removal

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The rules that a test can stage are checked against the real controller, in test/diagnose.
func TestRankByTime(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	ago := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
	for want, edit := range map[Removal]func(b *workload.Pod){
		{Pod: "b", Reason: "newer (10s old)"}:                                                    func(b *workload.Pod) { b.Created = ago(10) },
		{Pod: "b", Reason: "more restarts (2)"}:                                                  func(b *workload.Pod) { b.SidecarRestarts = 2 },
		{Pod: "a", Reason: "tie: ranks the same as a pod that stays", Tie: true}:                 func(*workload.Pod) {},
		{Pod: "b", Reason: "tie: about as old as a pod that stays, and first by uid", Tie: true}: func(b *workload.Pod) { b.ReadySince = ago(101) },
	} {
		a := workload.Pod{Node: "n", Phase: corev1.PodRunning, Ready: true, ReadySince: ago(100)}
		a.Name, a.UID, a.Created = "a", "2", ago(200)
		b := a
		b.Name, b.UID = "b", "1"
		edit(&b)
		if got := rank([]*workload.Pod{&a, &b}, nil, 1, now).Removals; !slices.Equal(got, []Removal{want}) {
			t.Errorf("got %+v, want %+v", got, want)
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
	if preview := Predict(inv, w, 0); len(preview.Removals) != maxListed || !strings.Contains(preview.Notes[0], "only the first") {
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
