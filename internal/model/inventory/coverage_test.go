package inventory

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var errDenied = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))

func undecodable(ref, target workload.Ref) *Undecodable {
	return &Undecodable{Meta: workload.Meta{Ref: ref}, Target: target, Err: errors.New("bad")}
}

// answers is all that an inventory says of its HPAs.
type answers struct {
	Listed, NotServed, Forbidden, Unread bool
	Failures                             int
}

func answersOf(inv *Inventory) answers {
	_, unread := inv.WhyUnread(workload.HPAKind)
	return answers{
		Listed:    inv.WasListed(workload.HPAKind),
		NotServed: inv.NotServed(workload.HPAKind),
		Forbidden: inv.IsForbidden(workload.HPAKind),
		Unread:    unread,
		Failures:  len(inv.AutoscalerFailures()),
	}
}

func TestCoverageOfAKind(t *testing.T) {
	hpas := workload.HPAKind
	for name, test := range map[string]struct {
		record func(*Inventory)
		want   answers
	}{
		"never asked for": {
			record: func(*Inventory) {},
		},
		"read": {
			record: func(inv *Inventory) { inv.MarkRead(hpas) },
			want:   answers{Listed: true},
		},
		"not served": {
			record: func(inv *Inventory) { inv.MarkNotServed(hpas) },
			want:   answers{Listed: true, NotServed: true},
		},
		"denied": {
			record: func(inv *Inventory) { inv.MarkFailed(hpas, fmt.Errorf("listing: %w", errDenied)) },
			want:   answers{Forbidden: true, Unread: true},
		},
		"a failure in the words of a denial": {
			record: func(inv *Inventory) { inv.MarkFailed(hpas, errors.New(DescribeFailure(errDenied))) },
			want:   answers{Unread: true, Failures: 1},
		},
		"not in the files": {
			record: func(inv *Inventory) { inv.MarkUnread(hpas, "not in the files") },
			want:   answers{Unread: true, Failures: 1},
		},
		"read after a denial": {
			record: func(inv *Inventory) {
				inv.MarkFailed(hpas, errDenied)
				inv.MarkRead(hpas)
			},
			want: answers{Listed: true},
		},
		"read, with a gap that is recorded twice": {
			record: func(inv *Inventory) {
				inv.MarkRead(hpas)
				inv.AddUnread(hpas.Resource, "out of date")
				inv.AddUnread(hpas.Resource, "out of date")
			},
			want: answers{Listed: true, Unread: true, Failures: 1},
		},
		"another kind failed": {
			record: func(inv *Inventory) { inv.MarkFailed(workload.PodKind, errors.New("timed out")) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventoryOf(fromCluster)
			test.record(inv)
			copied := inventoryOf(fromCluster)
			copied.CopyCoverage(inv, hpas)
			for _, view := range []*Inventory{inv, inv.Subset(web), copied} {
				wantEqual(t, answersOf(view), test.want)
			}
		})
	}
}

// Users' scripts match this reason in the JSON.
func TestADenialIsShownAsForbidden(t *testing.T) {
	inv := inventoryOf(fromCluster)
	inv.MarkFailed(workload.PodKind, errDenied)
	inv.MarkFailed(workload.EventKind, errors.New("timed out"))
	wantEqual(t, inv.Unread(), []Unread{{Resource: "events", Reason: "timed out"}, {Resource: "pods", Reason: "forbidden"}})
}

func TestUndecodableObjectsAreOneFailureEvenBesideADenial(t *testing.T) {
	first := undecodable(workload.HPAKind.Ref("shop", "a"), workload.Ref{})
	second := undecodable(workload.HPAKind.Ref("shop", "b"), workload.Ref{})
	inv := inventoryOf(fromCluster, first, second)
	inv.MarkFailed(workload.HPAKind, errDenied)
	wantEqual(t, answersOf(inv), answers{Forbidden: true, Unread: true, Failures: 1})
}

func TestASubsetKeepsTheUndecodableObjectsThatMayConcernIt(t *testing.T) {
	serviceScale := workload.ServiceScaleKind.Ref("shop", "broken")
	elsewhere := workload.ServiceScaleKind.Ref("other", "broken")
	for name, test := range map[string]struct {
		object *Undecodable
		isKept bool
	}{
		"the workload itself":         {undecodable(web, workload.Ref{}), true},
		"it targets the workload":     {undecodable(serviceScale, web), true},
		"it targets another workload": {undecodable(serviceScale, api), false},
		"its target is unknown":       {undecodable(serviceScale, workload.Ref{}), true},
		"it is in another namespace":  {undecodable(elsewhere, workload.Ref{}), false},
	} {
		t.Run(name, func(t *testing.T) {
			gaps := inventoryOf(fromCluster, test.object).Subset(web).Unread()
			wantEqual(t, len(gaps) > 0, test.isKept)
		})
	}
}

func TestIsKnownMissing(t *testing.T) {
	for name, test := range map[string]struct {
		origin  Origin
		objects objects
		listErr error
		want    bool
	}{
		"a cluster lacks it":    {origin: fromCluster, want: true},
		"files lack it":         {origin: fromFiles},
		"it is there":           {origin: fromCluster, objects: objects{deploymentAt(1)}},
		"it is undecodable":     {origin: fromCluster, objects: objects{undecodable(web, workload.Ref{})}},
		"its kind is forbidden": {origin: fromCluster, listErr: errDenied},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventoryOf(test.origin, test.objects...)
			inv.MarkRead(workload.Deployment)
			if test.listErr != nil {
				inv.MarkFailed(workload.Deployment, test.listErr)
			}
			wantEqual(t, inv.IsKnownMissing(web), test.want)
		})
	}
}
