package fight

import (
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// answerTime is how long an HPA may take to notice a count.
const answerTime = time.Minute

// Undone is a count that another writer set and an HPA took back. Events name no writer.
type Undone struct {
	// Pushed is the other writer's count, or 0 if the Events do not give it. Restored is the HPA's.
	Pushed, Restored int32
	BelowMinimum     bool
	Times            int32
	Last             time.Time
}

// step is an Event of either reason. from is 0 where it is not given.
type step struct {
	workload.Scaling
	from int32
}

func recentSteps(events []*workload.Event, asOf time.Time) (steps []step) {
	for _, e := range slices.Backward(events) {
		if scaling, ok := e.Scaling(); ok && asOf.Sub(e.Time) <= Window {
			steps = append(steps, step{scaling, ptr.Deref(scaling.From, 0)})
		}
	}
	return steps
}

// times leaves out repeats that are older than the window. A recorder counts for as long as it runs.
func (s step) times() int32 {
	span := s.Time.Sub(s.First)
	switch {
	case s.IsCombined():
		return 1
	case span > Window:
		return 1 + int32(float64(s.Count-1)*float64(Window)/float64(span))
	}
	return s.Count
}

func (s step) isBelowMinimum() bool { return strings.Contains(s.Message, "below Spec.MinReplicas") }

// MayShowInEvents reports whether an HPA's own Events make those of its target worth reading.
func MayShowInEvents(ofHPA []*workload.Event, asOf time.Time) bool {
	return slices.ContainsFunc(recentSteps(ofHPA, asOf), func(s step) bool { return s.isBelowMinimum() || s.times() >= minUndos })
}

// InEvents looks for a recent count that a workload's only HPA undid. Events are oldest first.
func InEvents(w *workload.Workload, ofWorkload, ofHPA []*workload.Event, asOf time.Time) (Undone, bool) {
	scalings, rescales := recentSteps(ofWorkload, asOf), recentSteps(ofHPA, asOf)
	for _, rescale := range rescales {
		if undone, ok := belowMinimum(w, scalings, rescale); ok {
			return undone, true
		}
	}
	// A combined Event hides sizes that the HPA chose itself.
	if w.Updating || slices.ContainsFunc(rescales, step.IsCombined) {
		return Undone{}, false
	}
	return backAndForth(scalings, rescales)
}

// belowMinimum is not misled by a workload that was created small, or a minimum that was raised.
func belowMinimum(w *workload.Workload, scalings []step, rescale step) (Undone, bool) {
	undone := Undone{Restored: rescale.To, BelowMinimum: true, Times: rescale.times(), Last: rescale.Time}
	if rescale.First.Sub(w.Created) < answerTime && rescale.Time.Sub(rescale.First) <= Window {
		undone.Times--
	}
	switch {
	case !rescale.isBelowMinimum():
		return Undone{}, false
	case !w.Is(workload.Deployment):
		return undone, undone.Times > 1
	}
	for _, s := range scalings {
		fell := s.IsDown && s.To > 0 && s.To < rescale.To && (s.from == 0 || s.from >= rescale.To)
		if before := rescale.Time.Sub(s.Time); fell && before >= 0 && before <= answerTime {
			undone.Pushed, undone.Times = s.To, max(undone.Times, 1)
			return undone, true
		}
	}
	return Undone{}, false
}

// backAndForth finds a ReplicaSet that keeps going to a size which the HPA never asked for.
func backAndForth(scalings, rescales []step) (Undone, bool) {
	for _, push := range scalings {
		if push.To == 0 || slices.ContainsFunc(rescales, func(s step) bool { return s.To == push.To }) {
			continue
		}
		undone, answers := Undone{Pushed: push.To, Last: push.Time}, int32(0)
		for _, s := range scalings {
			// KEDA itself starts a workload from 0.
			if s.ReplicaSet == push.ReplicaSet && s.To == push.To && s.IsDown == push.IsDown && (s.IsDown || s.from > 0) {
				undone.Times += s.times()
			}
		}
		for _, s := range slices.Backward(rescales) {
			if s.To > push.To == push.IsDown {
				undone.Restored, answers = s.To, answers+s.times()
			}
		}
		if undone.Times >= minUndos && answers >= minUndos {
			return undone, true
		}
	}
	return Undone{}, false
}
