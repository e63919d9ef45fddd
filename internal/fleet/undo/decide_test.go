package undo

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var (
	byPerson  = writer.Writer{Basis: writer.Recorded, Manager: "kubectl-patch", Name: "kubectl patch"}
	byHelm    = writer.Writer{Basis: writer.Recorded, Manager: "helm", Name: "Helm release shop"}
	byHPA     = writer.Writer{Basis: writer.Recorded, Manager: workload.HPAManager, Name: "HPA web"}
	byFlagger = writer.Writer{Basis: writer.Recorded, Manager: "flagger", Name: "Flagger"}
	byIntent  = writer.Writer{Basis: writer.Recorded, Manager: v1alpha1.FieldManager, Name: "its ServiceScale"}
	byUndo    = writer.Writer{Basis: writer.Recorded, Manager: tools.UndoManager, Name: "kubectl servicescale undo"}
)

// story is deployment/web with its history. Each step comes a minute after the one before.
type story struct {
	count int32
	// hpa has the bounds of its HPA; nil if it has none.
	hpa *history.Range
	// intents are those of its ServiceScale in YAML's flow style; empty if it has none.
	intents string
	entries []*history.Entry
	drop    *drop.Drop
	now     time.Time
}

func startingAt(count int32) *story {
	return &story{count: count, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (s *story) under(minimum, maximum int32) *story {
	s.hpa = &history.Range{Min: &minimum, Max: &maximum}
	return s
}

func (s *story) add(kind history.Type, by writer.Writer) *history.Entry {
	s.now = s.now.Add(time.Minute)
	e := &history.Entry{Time: history.Time{Time: s.now}, Type: kind, Namespace: "shop", Writer: &by}
	s.entries = append(s.entries, e)
	return e
}

func (s *story) scaled(to int32, by writer.Writer) *story {
	e := s.add(history.TypeScaled, by)
	e.From = new(s.count)
	e.To = &to
	s.count = to
	return s
}

// moved changes the HPA's bounds, and brings the count within them.
func (s *story) moved(minimum, maximum int32, by writer.Writer) *story {
	before := s.hpa
	bounds := &history.BoundsChange{Autoscaler: "HPA web", From: before, To: *s.under(minimum, maximum).hpa}
	s.add(history.TypeBounds, by).Bounds = bounds
	if within := min(max(s.count, minimum), maximum); within != s.count {
		s.scaled(within, by).last().Bounds = bounds
	}
	return s
}

func (s *story) last() *history.Entry { return s.entries[len(s.entries)-1] }

func (s *story) with(change func(*story)) *story {
	change(s)
	return s
}

func (s *story) decide(t *testing.T, request Request, permissions plan.Options) decision {
	t.Helper()
	const target = "{apiVersion: apps/v1, kind: Deployment, name: web}"
	view := inventory.New(inventory.Origin{Live: true}, s.now)
	put := func(apiVersion, kind, spec string) {
		data, err := yaml.YAMLToJSON([]byte("{metadata: {name: web, uid: u}, spec: {" + spec + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		object, err := workload.Decode(workload.Encoded{APIVersion: apiVersion, Kind: kind, Data: data, DefaultNamespace: "shop"})
		if err != nil {
			t.Fatal(err)
		}
		view.Put(object)
	}
	put("apps/v1", "Deployment", fmt.Sprint("replicas: ", s.count))
	if s.hpa != nil {
		put("autoscaling/v2", "HorizontalPodAutoscaler",
			fmt.Sprintf("scaleTargetRef: %s, minReplicas: %d, maxReplicas: %d", target, *s.hpa.Min, *s.hpa.Max))
	}
	if s.intents != "" {
		put(v1alpha1.APIVersion, v1alpha1.Kind, "targetRef: "+target+", intents: {"+s.intents+"}")
	}
	return decide(view, view.Workload(workload.Deployment.Ref("shop", "web")), record{entries: s.entries, drop: s.drop}, request, permissions)
}

// summary puts a decision in a few words.
func summary(d *decision) string {
	switch d.method {
	case writesBack:
		if d.size.Autoscaler.Name == "" {
			return fmt.Sprint("write ", d.size.Replicas)
		}
		return fmt.Sprintf("write %d within %d to %d", d.size.Replicas, *d.size.Bounds.Min, *d.size.Bounds.Max)
	case setsIntent:
		return "set " + intent.Describe(d.intent)
	case reconciles:
		return "reconcile"
	case writesNothing:
	}
	if d.refusal != nil {
		return d.refusal.Reason
	}
	return "nothing"
}

func inTheSameDeploy(s *story) { s.now = s.now.Add(-time.Minute) }

func withoutEarlierBounds(s *story) { s.last().Bounds.From = nil }

func TestDecide(t *testing.T) {
	const steadyAt3 = "steady: {replicas: 3, recordedReplicas: 3}, "
	withIntents := func(intents string) func(*story) { return func(s *story) { s.intents = steadyAt3 + intents } }
	droppedFrom20 := func(s *story) { s.drop = &drop.Drop{From: 20, To: s.count, By: byPerson} }
	sawDropFrom20 := Request{CoversDrop: true, DroppedFrom: new(int32(20))}
	to := func(count int32) Request { return Request{To: &count} }
	for name, c := range map[string]struct {
		story   *story
		request Request
		want    string
		// suggests is a part of the next command.
		suggests string
	}{
		"a person's cut":      {story: startingAt(20).scaled(3, byPerson), want: "write 20"},
		"a person's raise":    {story: startingAt(3).scaled(20, byPerson), want: "write 3"},
		"a deploy's cut":      {story: startingAt(20).scaled(3, byHelm), want: "set at least 20"},
		"a deploy's raise":    {story: startingAt(3).scaled(20, byHelm), want: "set at most 3"},
		"a canary tool's cut": {story: startingAt(3).scaled(0, byFlagger), want: reasonByTool},

		"no change":             {story: startingAt(3), want: reasonNotOnRecord},
		"no change but a count": {story: startingAt(3), request: to(9), want: "write 9"},
		"an unknown count before": {
			story: startingAt(20).scaled(3, byHelm).with(func(s *story) { s.last().From = nil }), want: reasonNotOnRecord,
		},
		"a later change that the history lacks": {
			story: startingAt(20).scaled(3, byPerson).with(func(s *story) { s.count = 7 }), want: reasonNotOnRecord,
		},
		"an earlier workload's change": {
			story: startingAt(20).scaled(3, byPerson).with(func(s *story) { s.add(history.TypeCreated, byHelm).To = new(s.count) }),
			want:  reasonNotOnRecord,
		},

		"a drop with no entry": {story: startingAt(3).with(droppedFrom20), want: "write 20"},
		"a drop that a floor has lifted a little": {
			story: startingAt(20).scaled(3, byHelm).scaled(4, byIntent).with(withIntents("sale: {atLeast: 4}")).
				with(func(s *story) { s.drop = &drop.Drop{From: 20, To: 3, By: byHelm} }),
			want: "set at least 20",
		},
		"all of a fall in steps": {
			story: startingAt(20).scaled(10, byPerson).scaled(3, byPerson).with(droppedFrom20), request: Request{CoversDrop: true}, want: "write 20",
		},
		"a fall in steps":         {story: startingAt(20).scaled(10, byPerson).scaled(3, byPerson), want: "write 10", suggests: "--to 20"},
		"a second undo":           {story: startingAt(20).scaled(3, byPerson).scaled(20, byUndo), want: "nothing"},
		"a repaired drop":         {story: startingAt(20).scaled(3, byHelm).scaled(20, byPerson), want: plan.ReasonOverwrite},
		"a shrink in many places": {story: startingAt(3).scaled(20, byPerson), request: Request{IsOneOfSeveral: true}, want: plan.ReasonOverwrite},
		"an expiry for a person":  {story: startingAt(20).scaled(3, byPerson), request: Request{Lifetime: time.Hour}, want: reasonNoIntent},

		"only metrics":                  {story: startingAt(20).under(2, 30).scaled(3, byHPA), want: reasonNotOnRecord},
		"metrics since":                 {story: startingAt(20).under(2, 30).scaled(3, byPerson).scaled(6, byHPA), want: "write 20"},
		"metrics have made up for it":   {story: startingAt(20).under(2, 30).scaled(3, byPerson).scaled(25, byHPA), want: "nothing"},
		"a count outside the bounds":    {story: startingAt(20).under(2, 30).scaled(3, byPerson), request: to(40), want: reasonOutOfBounds},
		"a person cuts the maximum":     {story: startingAt(8).under(2, 10).moved(2, 3, byPerson), want: "write 8 within 2 to 10"},
		"a person raises the minimum":   {story: startingAt(4).under(2, 30).moved(20, 30, byPerson), want: "write 20 within 2 to 30"},
		"a deploy cuts the maximum":     {story: startingAt(8).under(2, 10).moved(2, 3, byHelm), want: "set at least 8, bounds 2 to 10"},
		"a deploy cuts an idle maximum": {story: startingAt(4).under(2, 30).moved(2, 9, byHelm), want: "set at least 2, bounds 2 to 30"},
		"a deploy raises the maximum":   {story: startingAt(4).under(2, 9).moved(2, 30, byHelm), want: "set at most 9, bounds 2 to 9"},
		"a deploy cuts the minimum": {
			story: startingAt(10).under(10, 30).moved(2, 30, byHelm).scaled(4, byHPA), want: "set at least 10, bounds 10 to 30",
		},
		"a deploy resets count and bounds": {
			story: startingAt(8).under(2, 10).scaled(2, byHelm).with(inTheSameDeploy).moved(2, 3, byHelm),
			want:  "set at least 8, bounds 2 to 10",
		},
		"unknown bounds before": {
			story: startingAt(8).under(2, 10).moved(2, 3, byPerson).with(withoutEarlierBounds),
			want:  reasonNotOnRecord, suggests: "--to 8",
		},
		"unknown bounds before, and a count": {
			story:   startingAt(8).under(2, 10).moved(2, 3, byPerson).with(withoutEarlierBounds),
			request: to(9), want: "write 9 within 2 to 9",
		},

		"metrics since a raise":         {story: startingAt(3).under(2, 30).scaled(5, byPerson).scaled(30, byHPA), want: "nothing"},
		"a deploy's raise under an HPA": {story: startingAt(3).under(2, 30).scaled(9, byHelm), want: "write 3"},
		"a deploy resets the count and raises the maximum": {
			story: startingAt(8).under(2, 10).scaled(2, byHelm).with(inTheSameDeploy).moved(2, 20, byHelm),
			want:  "set at least 8",
		},
		"a repaired maximum": {story: startingAt(8).under(2, 10).moved(2, 3, byHelm).moved(2, 10, byPerson), want: plan.ReasonOverwrite},
		"an HPA that is gone": {
			story: startingAt(8).under(2, 10).moved(2, 9, byPerson).scaled(6, byHPA).with(func(s *story) { s.hpa = nil }), want: reasonNotOnRecord,
		},
		"a stop since": {
			story: startingAt(8).scaled(0, byPerson).with(withIntents("migration: {atMost: 0}")), want: reasonByIntent, suggests: "--intent migration",
		},
		"another deploy under an undo": {
			story: startingAt(30).under(8, 40).moved(8, 10, byHelm).with(withIntents("undo: {atLeast: 8}")), want: "set at least 30, bounds 8 to 40",
		},

		"a drop that metrics have made up for": {
			story: startingAt(20).under(2, 30).scaled(3, byPerson).scaled(28, byHPA), request: sawDropFrom20, want: "nothing",
		},
		"a drop that a person has made up for": {
			story: startingAt(20).scaled(12, byPerson).scaled(7, byPerson).scaled(28, byPerson), request: sawDropFrom20, want: "nothing",
		},
		"bounds that were raised in answer to a drop": {
			story:   startingAt(20).under(2, 30).scaled(3, byPerson).moved(5, 50, byPerson).with(droppedFrom20),
			request: Request{CoversDrop: true}, want: "write 20",
		},
		"a drop that only the caller remembers": {story: startingAt(3), request: sawDropFrom20, want: "write 20"},
		"a raised maximum after a deploy's drop": {
			story: startingAt(20).under(2, 30).scaled(3, byHelm).moved(2, 50, byPerson).with(droppedFrom20), want: "set at least 20",
		},
		"a raised maximum and a floor after a drop": {
			story: startingAt(20).under(2, 30).scaled(3, byPerson).moved(2, 50, byPerson).moved(4, 50, byIntent).
				with(withIntents("sale: {atLeast: 4}")).with(droppedFrom20),
			want: "write 20",
		},
		"a cut maximum that was raised a little": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(2, 5, byPerson).with(droppedFrom20), want: "write 20 within 2 to 30",
		},
		"a cut maximum that was raised a lot": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(2, 50, byPerson).with(droppedFrom20), want: "write 20 within 2 to 50",
		},
		"a minimum above the count before a drop": {
			story:   startingAt(20).under(2, 30).scaled(0, byPerson).moved(25, 30, byPerson).with(func(s *story) { s.count = 0 }).with(droppedFrom20),
			request: Request{CoversDrop: true}, want: "write 25",
		},
		"a cut maximum, and later cuts that took no pods": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(2, 8, byPerson).moved(2, 6, byPerson).moved(2, 7, byPerson).with(droppedFrom20),
			want:  "write 20 within 2 to 30",
		},
		"a drop with no entry, after an older fall": {
			story: startingAt(28).under(2, 30).scaled(24, byPerson).scaled(20, byHPA).with(func(s *story) {
				s.count = 3
				s.drop = &drop.Drop{From: 20, To: 3, By: byHelm, Time: s.now}
			}).moved(2, 50, byPerson),
			want: "set at least 20",
		},
		"a drop by an HPA that is gone": {
			story:   startingAt(20).under(2, 30).moved(2, 3, byPerson).with(func(s *story) { s.hpa = nil }).scaled(5, byPerson).with(droppedFrom20),
			request: Request{CoversDrop: true}, want: "write 20",
		},
		"a second undo, under a floor alone": {
			story: startingAt(20).under(2, 30).moved(2, 3, byHelm).moved(2, 50, byPerson).moved(20, 50, byIntent).with(withIntents("undo: {atLeast: 20}")),
			want:  "nothing",
		},
		"a second undo, once the cut is an hour old": {
			story: startingAt(3).under(2, 3).moved(2, 50, byPerson).scaled(20, byUndo), want: "nothing",
		},
		"a second undo, after one that shrank": {
			story: startingAt(4).under(2, 4).moved(2, 30, byPerson).scaled(20, byHPA).moved(2, 4, byUndo).
				with(func(s *story) { s.drop = &drop.Drop{From: 20, To: 4, By: byUndo} }),
			want: "nothing",
		},
		"a deploy that an older undo made up for in part": {
			story: startingAt(12).under(2, 30).scaled(3, byHelm).scaled(8, byIntent).with(withIntents("undo: {atLeast: 8}")), want: "set at least 12",
		},
		"an undo after one that left a drop": {
			story: startingAt(20).scaled(3, byPerson).scaled(4, byPerson).scaled(5, byPerson).scaled(10, byUndo).with(droppedFrom20), want: "write 20",
		},
		"an undo after a mistyped count": {
			story: startingAt(20).scaled(3, byPerson).scaled(2, byUndo).with(func(s *story) { s.drop = &drop.Drop{From: 20, To: 2, By: byUndo} }),
			want:  "write 20",
		},
		"an undo that stopped after a high minimum": {
			story: startingAt(20).under(12, 30).moved(2, 3, byPerson).moved(12, 30, byUndo), want: "write 20 within 12 to 30",
		},
		"a cut maximum that an older undo lifted to its floor": {
			story: startingAt(20).under(2, 30).moved(2, 3, byHelm).moved(20, 20, byIntent).with(withIntents("undo: {atLeast: 20}")),
			want:  "set at least 20, bounds 20 to 30",
		},
		"a maximum that was cut after the count": {
			story:   startingAt(20).under(2, 30).scaled(3, byPerson).moved(2, 5, byPerson).with(droppedFrom20),
			request: Request{CoversDrop: true}, want: "write 20 within 2 to 30",
		},
		"a maximum that was cut in steps, and raised a little": {
			story: startingAt(20).under(2, 30).moved(2, 10, byPerson).moved(2, 3, byPerson).moved(2, 5, byPerson).with(droppedFrom20),
			want:  "write 20 within 2 to 20",
		},
		"new bounds under the floor of an older undo": {
			story: startingAt(20).under(5, 40).moved(2, 25, byHelm).with(withIntents("undo: {atLeast: 20}")), want: "set at least 20, bounds 5 to 40",
		},
		"an undo after one that widened the bounds": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(2, 40, byUndo).scaled(40, byUndo).scaled(15, byHPA),
			want:  "write 20 within 2 to 40",
		},
		"an undo after one to a count": {story: startingAt(50).scaled(30, byPerson).scaled(32, byPerson).scaled(35, byUndo), want: "nothing"},
		"an undo that stopped after the bounds": {
			story: startingAt(20).under(8, 30).moved(2, 3, byPerson).moved(8, 30, byUndo).with(droppedFrom20), want: "write 20 within 8 to 30",
		},
		"a second undo, past a floor": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(4, 4, byIntent).moved(4, 30, byUndo).scaled(20, byUndo).
				with(withIntents("sale: {atLeast: 4}")),
			want: "nothing",
		},
		"a second undo, past a raised maximum": {
			story: startingAt(20).under(2, 30).scaled(3, byPerson).moved(2, 50, byPerson).scaled(20, byUndo), want: "nothing",
		},
		"a cut maximum that a floor has lifted a little": {
			story: startingAt(20).under(2, 30).moved(2, 3, byPerson).moved(4, 4, byIntent).with(withIntents("sale: {atLeast: 4}")).with(droppedFrom20),
			want:  "write 20 within 4 to 30",
		},
		"a deploy resets the count, and the bounds before are unknown": {
			story: startingAt(8).under(2, 10).scaled(2, byHelm).with(inTheSameDeploy).moved(2, 3, byHelm).with(withoutEarlierBounds),
			want:  reasonNotOnRecord, suggests: "--to 8",
		},
		"unknown bounds before, and a count that fits": {
			story: startingAt(20).under(2, 30).moved(2, 9, byHelm).with(withoutEarlierBounds), request: to(5), want: "write 5",
		},
		"earlier bounds, and a lower count": {
			story: startingAt(20).under(2, 30).moved(2, 9, byHelm), request: to(5), want: reasonByTool, suggests: "--at-most 5",
		},

		"a cap": {
			story: startingAt(3).scaled(1, byIntent).with(withIntents("shed: {atMost: 1}")), want: reasonByIntent, suggests: "--intent shed",
		},
		"a failover": {
			story: startingAt(3).scaled(6, byIntent).with(withIntents("failover-west: {percent: 200}")), want: reasonByIntent, suggests: "failback west",
		},
		"a deploy over a pin": {
			story: startingAt(9).scaled(3, byHelm).with(withIntents("pin: {replicas: 9, priority: 1000}")), want: "reconcile",
		},
		"a second undo of a deploy": {
			story: startingAt(9).scaled(3, byHelm).scaled(9, byIntent).with(withIntents("undo: {atLeast: 9}")), want: "nothing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := c.story.decide(t, c.request, plan.Options{})
			if got := summary(&d); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if fix := cmp.Or(d.refusal, &plan.Progress{Fix: d.fix}).Fix; !strings.Contains(fix, c.suggests) {
				t.Errorf("got the next command %q, want one with %q", fix, c.suggests)
			}
		})
	}
}

func TestUndoSaysThatARaisedBoundStays(t *testing.T) {
	d := startingAt(20).under(2, 30).moved(8, 10, byHelm).decide(t, Request{}, plan.Options{})
	if want := "the minimum stays at 8"; !strings.Contains(d.advice, want) {
		t.Errorf("got %q, want it to say %q", d.advice, want)
	}
}

func TestTheUndoOfADropLowersNothingAndEndsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(24, 1))
	for range 500 {
		s := startingAt(20).under(2, 30)
		if random.IntN(2) == 0 {
			s.scaled(3, byPerson)
		} else {
			s.moved(2, 3, byPerson)
		}
		s.drop = &drop.Drop{From: 20, To: 3, By: byPerson, Time: s.now}
		for range random.IntN(4) {
			s.moved(*s.hpa.Min+random.Int32N(2), *s.hpa.Max+2+random.Int32N(20), byPerson)
		}
		d := s.decide(t, Request{CoversDrop: random.IntN(2) == 0}, plan.Options{})
		after := v1alpha1.AutoscalerBounds{Min: *s.hpa.Min, Max: *s.hpa.Max}
		if d.size.Autoscaler.Name != "" {
			after = *boundsOf(d.size)
		}
		if d.size.Replicas != 20 || after.Min < *s.hpa.Min || after.Max < max(*s.hpa.Max, 30) {
			t.Fatalf("with bounds of %d to %d after %q, undo would %s", *s.hpa.Min, *s.hpa.Max, d.happened, summary(&d))
		}
	}
}

func TestSecondUndoWritesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(24, 0))
	undone := 0
	for range 300 {
		s := startingAt(10).under(1, 30)
		for range 1 + random.IntN(5) {
			minimum := 1 + random.Int32N(5)
			within := *s.hpa.Min + random.Int32N(*s.hpa.Max-*s.hpa.Min+1)
			switch choice := random.IntN(3); {
			case choice == 0:
				s.moved(minimum, minimum+random.Int32N(25), byPerson)
			case within != s.count:
				s.scaled(within, []writer.Writer{byPerson, byHPA}[choice-1])
			}
		}
		first := s.decide(t, Request{}, plan.Options{Overwrite: true})
		if first.method != writesBack {
			continue
		}
		undone++
		if bounds := first.size.Bounds; bounds.Max != nil {
			s.moved(*bounds.Min, *bounds.Max, byUndo)
		}
		if s.count != first.size.Replicas {
			s.scaled(first.size.Replicas, byUndo)
		}
		if second := s.decide(t, Request{}, plan.Options{Overwrite: true}); summary(&second) != "nothing" {
			t.Fatalf("after %q for %q, a second undo would %s", summary(&first), first.happened, summary(&second))
		}
	}
	if undone < 100 {
		t.Errorf("only %d stories had a change to undo", undone)
	}
}
