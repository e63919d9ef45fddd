package writes

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func web(replicas int32) *workload.Workload {
	w := &workload.Workload{Meta: workload.Meta{Ref: workload.Deployment.Ref("shop", "web"), UID: "1"}, Replicas: replicas}
	w.HasManagedFields = true
	w.FieldOwners = []workload.FieldOwner{{Manager: "ci", Time: start}}
	return w
}

// serviceScale has an intent for each count.
func serviceScale(counts map[string]int32) *workload.ServiceScale {
	s := &workload.ServiceScale{Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref("shop", "web"), UID: "1"}}
	s.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	s.Spec.Intents = map[string]v1alpha1.Intent{}
	for name, count := range counts {
		s.Spec.Intents[name] = v1alpha1.Intent{Replicas: &count}
	}
	return s
}

// compare returns a word or two on each entry that some steps give.
func compare(selected bool, steps ...Step) []string {
	inv := inventory.New(inventory.Origin{Live: true}, start)
	inv.Put(web(1))
	var got []string
	emit := func(e *history.Entry) {
		switch e.Type {
		case history.TypeScaled:
			got = append(got, fmt.Sprintf("%d>%d %s", *e.From, *e.To, e.Writer.Basis))
		case history.TypeIntent:
			got = append(got, fmt.Sprintf("%s %s", e.Action, e.Intent.Name))
		default:
			got = append(got, string(e.Type))
		}
	}
	finder := NewFinder(inv, func(workload.Ref) bool { return selected }, emit, start)
	for _, step := range steps {
		finder.Compare(step)
	}
	return got
}

func TestWhatAStepShows(t *testing.T) {
	type counts = map[string]int32
	recreated := web(5)
	recreated.UID = "2"
	replaced := serviceScale(counts{"a": 1})
	replaced.UID = "2"
	garbled := &inventory.Undecodable{Meta: web(1).Meta}
	for name, test := range map[string]struct {
		steps []Step
		want  []string
	}{
		"a scale":              {[]Step{{Before: web(1), After: web(5)}}, []string{"1>5 Recorded"}},
		"a scale across a gap": {[]Step{{Before: web(1), After: web(5), HasGap: true}}, []string{"1>5 Inferred"}},
		"the same count":       {[]Step{{Before: web(1), After: web(1)}}, nil},
		"created and deleted":  {[]Step{{After: web(1)}, {Before: web(1)}}, nil},
		"created again":        {[]Step{{Before: web(1), After: recreated}}, nil},
		"undecodable for a while": {
			[]Step{{Before: web(1), After: garbled}, {Before: garbled, After: garbled}, {Before: garbled, After: web(5)}},
			[]string{"Gap", "1>5 Inferred"},
		},
		"intents are edited": {
			[]Step{{Before: serviceScale(counts{"a": 1, "b": 1, "c": 1}), After: serviceScale(counts{"a": 2, "b": 1, "d": 1})}},
			[]string{"Removed c", "Set a", "Set d"},
		},
		"a ServiceScale is replaced": {[]Step{{Before: serviceScale(counts{"a": 1}), After: replaced}}, []string{"Removed a", "Set a"}},
	} {
		if got := compare(true, test.steps...); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if got := compare(false, test.steps...); got != nil {
			t.Errorf("%s, out of scope: got %q", name, got)
		}
	}
}
