package writes

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const hpa = workload.HPAManager

func entryBy(kind history.Type, manager string, second int) *history.Entry {
	by := writer.Writer{Basis: writer.Recorded, Manager: manager, Name: manager}
	if manager == "" {
		by.Basis = writer.Unknown
	}
	return &history.Entry{Type: kind, Time: history.Time{Time: start.Add(time.Duration(second) * time.Second)}, Writer: &by}
}

func moveBy(manager string, second int, from, to [2]int32) *history.Entry {
	e := entryBy(history.TypeBounds, manager, second)
	e.Bounds = &history.BoundsChange{
		Autoscaler: "HPA web", From: &history.Range{Min: &from[0], Max: &from[1]}, To: history.Range{Min: &to[0], Max: &to[1]},
	}
	return e
}

func scaleBy(manager string, second int, from, to int32) *history.Entry {
	e := entryBy(history.TypeScaled, manager, second)
	e.From, e.To = &from, &to
	return e
}

func TestWhoAnswersForTheLastScale(t *testing.T) {
	type bounds = [2]int32
	type entries = []*history.Entry
	cut := moveBy("ana", 0, bounds{2, 10}, bounds{2, 3})
	for name, test := range map[string]struct {
		entries entries
		want    string
	}{
		"a cut":                      {entries{cut, scaleBy(hpa, 9, 8, 3)}, "ana"},
		"a scale with no record":     {entries{cut, scaleBy("", 9, 8, 3)}, "ana"},
		"through a ServiceScale":     {entries{cut, scaleBy(v1alpha1.FieldManager, 9, 8, 3)}, "ana"},
		"a person was quicker":       {entries{cut, scaleBy("bo", 1, 8, 3)}, "bo"},
		"a deploy stayed above it":   {entries{cut, scaleBy("ci", 1, 8, 6), scaleBy(hpa, 9, 6, 3)}, "ana"},
		"the HPA had not seen it":    {entries{cut, scaleBy(hpa, 0, 2, 8), scaleBy(hpa, 15, 8, 3)}, "ana"},
		"someone went above it":      {entries{cut, scaleBy(hpa, 9, 8, 3), scaleBy("bo", 10, 3, 8), scaleBy(hpa, 24, 8, 3)}, hpa},
		"a rise to the new maximum":  {entries{cut, scaleBy(hpa, 9, 2, 3)}, hpa},
		"long after":                 {entries{cut, scaleBy(hpa, 600, 8, 3)}, hpa},
		"the cut was taken back":     {entries{cut, moveBy("bo", 1, bounds{2, 3}, bounds{2, 10}), scaleBy(hpa, 9, 8, 3)}, hpa},
		"another moved the minimum":  {entries{cut, moveBy("bo", 1, bounds{2, 3}, bounds{1, 3}), scaleBy(hpa, 9, 8, 3)}, "ana"},
		"a raised minimum":           {entries{moveBy("ana", 0, bounds{2, 10}, bounds{6, 10}), scaleBy(hpa, 9, 2, 6)}, "ana"},
		"a fall to a lower minimum":  {entries{moveBy("ana", 0, bounds{6, 10}, bounds{2, 10}), scaleBy(hpa, 9, 6, 2)}, hpa},
		"KEDA leaves a minimum of 0": {entries{moveBy("ana", 0, bounds{0, 10}, bounds{4, 10}), scaleBy("", 1, 0, 4)}, "ana"},
		"work wakes an idle KEDA":    {entries{moveBy("ana", 0, bounds{2, 10}, bounds{4, 10}), scaleBy("keda", 9, 0, 4)}, "keda"},
	} {
		var moves Moves
		for _, e := range test.entries {
			moves.Add(e)
		}
		last := test.entries[len(test.entries)-1]
		isCredited := last.Bounds != nil && last.Writer.Through == "HPA web"
		if last.Writer.Name != test.want || isCredited != (test.want == "ana") {
			t.Errorf("%s: got %s, want %s", name, last.Writer.Describe(), test.want)
		}
	}
}

// An HPA syncs after each action here, and the test knows why it scaled.
func TestExactlyTheScalesThatAMoveForcedAreCredited(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var moves Moves
		bounds := [2]int32{2, 10}
		count := int32(5)
		for second := 0; second < 600; second += 15 {
			want := hpa
			asked := 1 + random.Int32N(20)
			switch random.IntN(3) {
			case 0:
				moved := [2]int32{asked, asked + random.Int32N(10)}
				moves.Add(moveBy("ana", second, bounds, moved))
				bounds = moved
				if count < bounds[0] || count > bounds[1] {
					want = "ana"
				}
			case 1:
				moves.Add(scaleBy("bo", second, count, asked))
				count = asked
			}
			if count < bounds[0] || count > bounds[1] {
				asked = count
			}
			to := min(max(asked, bounds[0]), bounds[1])
			if to == count {
				continue
			}
			scale := scaleBy(hpa, second+1, count, to)
			moves.Add(scale)
			if scale.Writer.Name != want {
				t.Fatalf("seed %d, second %d: %d -> %d within %v is by %s, want %s", seed, second, count, to, bounds, scale.Writer.Name, want)
			}
			count = to
		}
	}
}
