package past

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// scaleAt returns a scale by an unknown writer. A negative from is not known.
func scaleAt(seconds int, from, to int32) *history.Entry {
	e := &history.Entry{Time: history.Time{Time: second(seconds)}, Type: history.TypeScaled, To: &to, Writer: new(writer.OfScalingEvent())}
	if from >= 0 {
		e.From = &from
	}
	return e
}

func TestWhichChangeIsTheSameInAnotherSource(t *testing.T) {
	someTimeBefore := scaleAt(600, 3, 5)
	someTimeBefore.Since.Time = start
	type changes = []*history.Entry
	for name, test := range map[string]struct {
		known changes
		want  int
	}{
		"the same counts, a moment apart": {changes{scaleAt(62, 3, 5)}, 0},
		"an unknown count before":         {changes{scaleAt(60, -1, 5)}, 0},
		"the nearer of two":               {changes{scaleAt(59, 3, 5), scaleAt(65, 3, 5)}, 0},
		"the later of two as near":        {changes{scaleAt(59, 3, 5), scaleAt(61, 3, 5)}, 1},
		"within a range of times":         {changes{someTimeBefore}, 0},
		"too far apart":                   {changes{scaleAt(90, 3, 5)}, -1},
		"another count before":            {changes{scaleAt(60, 4, 5)}, -1},
		"another count after":             {changes{scaleAt(60, 3, 6)}, -1},
	} {
		if got := indexOfSame(test.known, scaleAt(60, 3, 5)); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAnEventCompletesAPossibleChange(t *testing.T) {
	possible := scaleAt(600, -1, 5)
	possible.Possible = true
	possible.Since.Time = start
	event := scaleAt(60, 3, 5)
	event.Writer = &writer.Writer{Basis: writer.Recorded, Name: "HPA web"}

	complete(possible, event)

	if diff := cmp.Diff(event, possible); diff != "" {
		t.Error(diff)
	}
}

func TestTheCauseOfAScaleByAServiceScale(t *testing.T) {
	floor := v1alpha1.Intent{AtLeast: new(int32(5)), Author: "alice"}
	setBy := func(manager string, seconds int) *history.Entry {
		return &history.Entry{
			Time: history.Time{Time: second(seconds)}, Type: history.TypeIntent, Action: history.ActionSet,
			Intent: &history.Intent{Name: "oncall", Intent: floor}, Writer: &writer.Writer{Manager: manager},
		}
	}
	stored := func(written int, expires *metav1.Time) *workload.ServiceScale {
		s := &workload.ServiceScale{Writers: map[string]workload.FieldOwner{"oncall": {Manager: v1alpha1.FieldManager, Time: second(written)}}}
		s.Spec.Intents = map[string]v1alpha1.Intent{"oncall": {AtLeast: floor.AtLeast, ExpiresAt: expires}}
		return s
	}
	type entries = []*history.Entry
	for name, test := range map[string]struct {
		before       entries
		serviceScale *workload.ServiceScale
		want         string
	}{
		"an intent just before":       {entries{setBy(v1alpha1.FieldManager, 99)}, nil, "Set oncall alice"},
		"edited with another tool":    {entries{setBy("kubectl-edit", 99)}, nil, "Set oncall"},
		"an intent long before":       {entries{setBy(v1alpha1.FieldManager, 10)}, nil, ""},
		"another scale came between":  {entries{setBy(v1alpha1.FieldManager, 98), scaleAt(99, 1, 3)}, nil, ""},
		"a stored intent just before": {nil, stored(99, nil), "Set oncall"},
		"an expiry":                   {nil, stored(0, &metav1.Time{Time: second(99)}), "Expired oncall"},
	} {
		scale := scaleAt(100, 3, 5)
		scale.Writer.Manager = v1alpha1.FieldManager
		addCauses(append(test.before, scale), causesInSpec(test.serviceScale, test.before))
		got := ""
		if scale.Intent != nil {
			got = strings.TrimSpace(fmt.Sprintf("%s %s %s", scale.Action, scale.Intent.Name, scale.Intent.Author))
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAWindowBeginsWithTheCountsThatStillHold(t *testing.T) {
	counts := func(seconds int) *history.Entry {
		return &history.Entry{Time: history.Time{Time: second(seconds)}, Type: history.TypeCounts, To: new(int32(seconds))}
	}
	for name, test := range map[string]struct {
		entries []*history.Entry
		want    []string
	}{
		"the last counts before it": {[]*history.Entry{counts(1), counts(2), counts(70)}, []string{"2 at 40s", "70 at 1m10s"}},
		"counts that were outdated": {[]*history.Entry{counts(1), scaleAt(2, 1, 5)}, nil},
	} {
		p := &Past{Entries: test.entries, Until: second(100)}
		p.trimTo(time.Minute)
		var got []string
		for _, e := range p.Entries {
			got = append(got, fmt.Sprintf("%d at %s", *e.To, e.Time.Sub(start)))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
