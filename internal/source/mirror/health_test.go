package mirror

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

func TestHealthOfAKind(t *testing.T) {
	refused := errors.New("connection refused")
	tooOld := apierrors.NewResourceExpired("too old")
	synced := time.Unix(1, 0)
	deployments := cluster.Query{Kind: workload.Deployment}
	serviceScales := cluster.Query{Kind: workload.ServiceScaleKind}
	for name, test := range map[string]struct {
		stream        stream
		fails, isLost bool
	}{
		"read":                               {stream: stream{Query: deployments, lastSync: synced}},
		"a CRD that is not installed":        {stream: stream{Query: serviceScales, err: cluster.ErrNotServed}},
		"a built-in kind that is not served": {stream: stream{Query: deployments, err: cluster.ErrNotServed}, fails: true},
		"never read":                         {stream: stream{Query: deployments, err: refused}, fails: true},
		"one kind fails later":               {stream: stream{Query: serviceScales, err: refused, lastSync: synced}, fails: true},
		"Deployments fail later":             {stream: stream{Query: deployments, err: refused, lastSync: synced}, fails: true, isLost: true},
		"to be listed again":                 {stream: stream{Query: deployments, expired: tooOld, lastSync: synced}, fails: true},
	} {
		// Another namespace's stream is well, and must not hide it.
		m := &Mirror{streams: []*stream{{Query: test.stream.Query, lastSync: synced}, &test.stream}}
		err := m.Err(test.stream.Kind)
		lost := m.Lost()
		if (err != nil) != test.fails || (lost != nil) != test.isLost {
			t.Errorf("%s: Err is %v and Lost is %v", name, err, lost)
		}
	}
}

func TestADenialInOneNamespaceHidesNoFailureInAnother(t *testing.T) {
	hpas := cluster.Query{Kind: workload.HPAKind}
	denied := &stream{Query: hpas, err: apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))}
	broken := &stream{Query: hpas, err: errors.New("broken")}
	for _, streams := range [][]*stream{{denied, broken}, {broken, denied}} {
		if got := (&Mirror{streams: streams}).Err(workload.HPAKind); !errors.Is(got, broken.err) {
			t.Errorf("got %v", got)
		}
	}
}

func TestWhatTheInventoryLearnsOfAFailure(t *testing.T) {
	denial := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	broken := errors.New("broken")
	synced := time.Unix(1, 0)
	hpas := cluster.Query{Kind: workload.HPAKind}
	type coverage struct{ listed, forbidden, hasGap bool }
	for name, test := range map[string]struct {
		stream stream
		want   coverage
	}{
		"denied from the start": {stream{Query: hpas, err: denial}, coverage{forbidden: true, hasGap: true}},
		"broken from the start": {stream{Query: hpas, err: broken}, coverage{hasGap: true}},
		"denied later":          {stream{Query: hpas, err: denial, lastSync: synced}, coverage{listed: true, hasGap: true}},
		"the cluster is lost": {
			stream{Query: cluster.Query{Kind: workload.Deployment}, err: broken, lastSync: synced},
			coverage{listed: true},
		},
	} {
		kind := test.stream.Kind
		inv := inventory.New(inventory.Origin{}, time.Time{})
		m := &Mirror{inv: inv, streams: []*stream{&test.stream}}
		m.recordHealth(kind)
		got := coverage{listed: inv.WasListed(kind), forbidden: inv.IsForbidden(kind), hasGap: len(inv.Unread()) > 0}
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
