package lease

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	now          = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	errForbidden = apierrors.NewForbidden(schema.GroupResource{Resource: "leases"}, Name, errors.New("no"))
)

// fakeReader has some Leases, and fails each read in SystemNamespace with systemErr.
type fakeReader struct {
	leases    []coordinationv1.Lease
	systemErr error
	lists     int
}

func (r *fakeReader) in(namespace string) (list coordinationv1.LeaseList, err error) {
	if namespace == SystemNamespace && r.systemErr != nil {
		return list, r.systemErr
	}
	for _, lease := range r.leases {
		if lease.Namespace == namespace {
			list.Items = append(list.Items, lease)
		}
	}
	return list, nil
}

func (r *fakeReader) Get(_ context.Context, namespace, name string) (coordinationv1.Lease, error) {
	list, err := r.in(namespace)
	for _, lease := range list.Items {
		if lease.Name == name {
			return lease, nil
		}
	}
	return coordinationv1.Lease{}, err
}

func (r *fakeReader) List(_ context.Context, namespace, _ string) (coordinationv1.LeaseList, error) {
	r.lists++
	return r.in(namespace)
}

func (*fakeReader) Now() time.Time { return now }

// leaseOf returns the Lease of 15 seconds of a controller for a namespace and for workloads with some labels.
func leaseOf(namespace string, owned labels.Set, age time.Duration) coordinationv1.Lease {
	return coordinationv1.Lease{
		ObjectMeta: For(namespace, owned.AsSelector()),
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new("leader"),
			LeaseDurationSeconds: new(int32(15)),
			RenewTime:            new(metav1.NewMicroTime(now.Add(-age))),
		},
	}
}

func TestHasController(t *testing.T) {
	type leases = []coordinationv1.Lease
	type workloads = []*workload.Workload
	tier1 := labels.Set{"tier": "1"}
	tier2 := labels.Set{"tier": "2"}
	web := &workload.Workload{Meta: workload.Meta{Labels: tier1}}
	api := &workload.Workload{Meta: workload.Meta{Labels: tier2}}
	released := leaseOf("", nil, 0)
	released.Spec.HolderIdentity = new("")
	for name, tc := range map[string]struct {
		leases          leases
		systemErr       error
		workloads       workloads
		want, isUnknown bool
	}{
		"no Lease":                         {},
		"one for every namespace":          {leases: leases{leaseOf("", nil, 0)}, want: true},
		"one for this namespace":           {leases: leases{leaseOf("shop", nil, 0)}, want: true},
		"one for another namespace":        {leases: leases{leaseOf("bank", nil, 0)}},
		"an expired Lease":                 {leases: leases{leaseOf("", nil, 15*time.Second)}},
		"a released Lease":                 {leases: leases{released}},
		"a selector that matches":          {leases: leases{leaseOf("", tier1, 0)}, workloads: workloads{web}, want: true},
		"a selector that has expired":      {leases: leases{leaseOf("", tier1, time.Hour)}, workloads: workloads{web}},
		"a selector that misses one":       {leases: leases{leaseOf("", tier1, 0)}, workloads: workloads{web, api}},
		"a selector and no workload":       {leases: leases{leaseOf("", tier1, 0)}, isUnknown: true},
		"a selector and an unread one":     {leases: leases{leaseOf("", tier1, 0)}, workloads: workloads{web, nil}, isUnknown: true},
		"a refused read":                   {systemErr: errForbidden, isUnknown: true},
		"a refused read that is not vital": {systemErr: errForbidden, leases: leases{leaseOf("shop", nil, 0)}, want: true},
		"a selector for each": {
			leases: leases{leaseOf("", tier1, 0), leaseOf("shop", tier2, 0)}, workloads: workloads{web, api}, want: true,
		},
	} {
		finder := NewFinder(&fakeReader{leases: tc.leases, systemErr: tc.systemErr})
		got, err := finder.HasController(t.Context(), "shop", tc.workloads...)
		if got != tc.want || (err != nil) != tc.isUnknown {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
}

func TestAnAnswerIsSharedBrieflyButAFailureIsNot(t *testing.T) {
	const listsPerLookup = 2
	for name, tc := range map[string]struct {
		err         error
		gap         time.Duration
		wantLookups int
	}{
		"an answer":     {wantLookups: 1},
		"an old answer": {gap: answerLifetime, wantLookups: 2},
		"a refusal":     {err: errForbidden, wantLookups: 1},
		"a failure":     {err: context.Canceled, wantLookups: 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			reader := &fakeReader{systemErr: tc.err}
			finder := NewFinder(reader)
			for range 2 {
				if _, err := finder.HasController(t.Context(), "shop"); !errors.Is(err, tc.err) {
					t.Errorf("%s: got %v", name, err)
				}
				time.Sleep(tc.gap)
			}
			if got := reader.lists / listsPerLookup; got != tc.wantLookups {
				t.Errorf("%s: %d lookups, want %d", name, got, tc.wantLookups)
			}
		})
	}
}
