package mirror

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

func TestHealthOfAKind(t *testing.T) {
	refused, synced := errors.New("connection refused"), time.Unix(1, 0)
	deployments, serviceScales := cluster.Query{Kind: workload.Deployment}, cluster.Query{Kind: workload.ServiceScaleKind}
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
		"to be listed again":                 {stream: stream{Query: deployments, expired: apierrors.NewResourceExpired("too old"), lastSync: synced}, fails: true},
	} {
		// Another namespace's stream is well, and must not hide it.
		m := &Mirror{streams: []*stream{{Query: test.stream.Query, lastSync: synced}, &test.stream}}
		if err, lost := m.Err(test.stream.Kind), m.Lost(); (err != nil) != test.fails || (lost != nil) != test.isLost {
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
