package fight

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// The reasons of the Events that show a fight.
const (
	RescaleReason = "SuccessfulRescale"
	ScalingReason = "ScalingReplicaSet"
)

// answerTime is how long an HPA may take to notice a count.
const answerTime = time.Minute

var (
	rescaleMessage = regexp.MustCompile(`New size: (\d+);`)
	// Kubernetes has put the earlier size first, last and nowhere.
	scalingMessage = regexp.MustCompile(`Scaled (up|down) replica set (\S+)(?: from (\d+))? to (\d+)(?: from (\d+))?`)
)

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
	*workload.Event
	replicaSet string
	from, to   int32
	isDown     bool
}

func recentSteps(events []*workload.Event, asOf time.Time) (steps []step) {
	count := func(digits string) int32 {
		n, _ := workload.ParseCount(digits)
		return n
	}
	for _, e := range slices.Backward(events) {
		if asOf.Sub(e.Time) > Window {
			continue
		}
		if m := rescaleMessage.FindStringSubmatch(e.Message); m != nil && e.Reason == RescaleReason {
			steps = append(steps, step{Event: e, to: count(m[1])})
		} else if m := scalingMessage.FindStringSubmatch(e.Message); m != nil && e.Reason == ScalingReason {
			steps = append(steps, step{Event: e, replicaSet: m[2], from: count(m[3] + m[5]), to: count(m[4]), isDown: m[1] == "down"})
		}
	}
	return steps
}

// times leaves out repeats that are older than the window. A recorder counts for as long as it runs.
func (s step) times() int32 {
	span := s.Time.Sub(s.First)
	switch {
	case s.isCombined():
		return 1
	case span > Window:
		return 1 + int32(float64(s.Count-1)*float64(Window)/float64(span))
	}
	return s.Count
}

func (s step) isCombined() bool {
	return strings.HasPrefix(s.Message, "(combined from similar events)")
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
	if w.Updating || slices.ContainsFunc(rescales, step.isCombined) {
		return Undone{}, false
	}
	return backAndForth(scalings, rescales)
}

// belowMinimum is not misled by a workload that was created small, or a minimum that was raised.
func belowMinimum(w *workload.Workload, scalings []step, rescale step) (Undone, bool) {
	undone := Undone{Restored: rescale.to, BelowMinimum: true, Times: rescale.times(), Last: rescale.Time}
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
		fell := s.isDown && s.to > 0 && s.to < rescale.to && (s.from == 0 || s.from >= rescale.to)
		if before := rescale.Time.Sub(s.Time); fell && before >= 0 && before <= answerTime {
			undone.Pushed, undone.Times = s.to, max(undone.Times, 1)
			return undone, true
		}
	}
	return Undone{}, false
}

// backAndForth finds a ReplicaSet that keeps going to a size which the HPA never asked for.
func backAndForth(scalings, rescales []step) (Undone, bool) {
	for _, push := range scalings {
		if push.to == 0 || slices.ContainsFunc(rescales, func(s step) bool { return s.to == push.to }) {
			continue
		}
		undone, answers := Undone{Pushed: push.to, Last: push.Time}, int32(0)
		for _, s := range scalings {
			// KEDA itself starts a workload from 0.
			if s.replicaSet == push.replicaSet && s.to == push.to && s.isDown == push.isDown && (s.isDown || s.from > 0) {
				undone.Times += s.times()
			}
		}
		for _, s := range slices.Backward(rescales) {
			if s.to > push.to == push.isDown {
				undone.Restored, answers = s.to, answers+s.times()
			}
		}
		if undone.Times >= minUndos && answers >= minUndos {
			return undone, true
		}
	}
	return Undone{}, false
}
