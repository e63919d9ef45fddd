package fight

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// answerTime is how long an HPA may take to notice a count.
const answerTime = time.Minute

// Undone is a count that another writer set and an HPA took back. Events do not name that writer.
type Undone struct {
	// Pushed is the other writer's count, or 0 if the Events do not give it. Restored is the HPA's.
	Pushed, Restored int32
	// BelowMinimum reports that the HPA acted because the count was below its minimum.
	BelowMinimum bool
	// Times is how often it happened within Window, and Last is when it last did.
	Times int32
	Last  time.Time
}

// resize is an Event that gives a size: an HPA's SuccessfulRescale, or a workload's ScalingReplicaSet.
// The functions in this file call the former rescales and the latter scalings. A push is a scaling
// that a writer other than the HPA caused, and an answer is a rescale that goes against it.
type resize struct {
	workload.Scaling
	// from is the earlier size, or 0 if the Event does not give it.
	from int32
}

// MayShowInEvents reports whether an HPA's own Events make those of its target worth reading.
func MayShowInEvents(ofHPA []*workload.Event, asOf time.Time) bool {
	return slices.ContainsFunc(recentResizes(ofHPA, asOf), func(rescale resize) bool {
		return rescale.isToMinimum() || rescale.times() >= minUndos
	})
}

// InEvents looks for a recent count that a workload's only HPA undid. Events are oldest first.
func InEvents(w *workload.Workload, ofWorkload, ofHPA []*workload.Event, asOf time.Time) (Undone, bool) {
	scalings := recentResizes(ofWorkload, asOf)
	rescales := recentResizes(ofHPA, asOf)
	for _, rescale := range rescales {
		if undone, ok := findPushBelowMinimum(w, scalings, rescale); ok {
			return undone, true
		}
	}
	// A rollout resizes ReplicaSets by itself, and a combined Event hides sizes that the HPA chose.
	if w.Updating || slices.ContainsFunc(rescales, resize.IsCombined) {
		return Undone{}, false
	}
	return findBackAndForth(scalings, rescales)
}

// recentResizes returns the Events within Window that give a size, newest first.
func recentResizes(events []*workload.Event, asOf time.Time) []resize {
	var resizes []resize
	for _, event := range slices.Backward(events) {
		if asOf.Sub(event.Time) > Window {
			continue
		}
		if scaling, ok := event.Scaling(); ok {
			resizes = append(resizes, resize{Scaling: scaling, from: ptr.Deref(scaling.From, 0)})
		}
	}
	return resizes
}

// times estimates how often the resize happened within Window. An Event's own count goes on
// for as long as its recorder runs, so over a longer span the repeats are taken to be even.
func (r resize) times() int32 {
	span := r.Time.Sub(r.First)
	switch {
	case r.IsCombined():
		return 1
	case span > Window:
		return 1 + int32(float64(r.Count-1)*float64(Window)/float64(span))
	}
	return r.Count
}

// isToMinimum reports whether an HPA rescaled because the count was below its minimum.
func (r resize) isToMinimum() bool { return r.Exceeded == workload.Minimum }

// findPushBelowMinimum reports whether a rescale answered a writer that pushed the count below the HPA's minimum.
// An HPA also rescales so when a workload is created small or its minimum is raised, and those do not count.
func findPushBelowMinimum(w *workload.Workload, scalings []resize, rescale resize) (Undone, bool) {
	if !rescale.isToMinimum() {
		return Undone{}, false
	}
	undone := Undone{Restored: rescale.To, BelowMinimum: true, Times: rescale.times(), Last: rescale.Time}
	firstFollowedCreation := rescale.First.Sub(w.Created) < answerTime
	isFirstAmongTimes := rescale.Time.Sub(rescale.First) <= Window
	if firstFollowedCreation && isFirstAmongTimes {
		undone.Times--
	}
	if !w.Is(workload.Deployment) {
		// Without Events that show the push, only a repeat tells it from a minimum that was raised.
		return undone, undone.Times > 1
	}
	for _, scaling := range scalings {
		if scaling.provoked(rescale) {
			undone.Pushed = scaling.To
			undone.Times = max(undone.Times, 1)
			return undone, true
		}
	}
	return Undone{}, false
}

// provoked reports whether a scaling took a ReplicaSet below the HPA's minimum, but not to 0, just before the HPA's rescale.
func (r resize) provoked(rescale resize) bool {
	minimum := rescale.To
	mayHaveMetMinimum := r.from == 0 || r.from >= minimum
	fellBelowMinimum := r.IsDown && r.To > 0 && r.To < minimum
	delay := rescale.Time.Sub(r.Time)
	return mayHaveMetMinimum && fellBelowMinimum && delay >= 0 && delay <= answerTime
}

// findBackAndForth finds a ReplicaSet that keeps going to a size which the HPA never asked for, while the HPA keeps answering.
func findBackAndForth(scalings, rescales []resize) (Undone, bool) {
	for _, push := range scalings {
		isHPAsSize := slices.ContainsFunc(rescales, func(rescale resize) bool { return rescale.To == push.To })
		if push.To == 0 || isHPAsSize {
			continue
		}
		pushes := countRepeats(push, scalings)
		answers, restored := countAnswers(push, rescales)
		if pushes >= minUndos && answers >= minUndos {
			return Undone{Pushed: push.To, Restored: restored, Times: pushes, Last: push.Time}, true
		}
	}
	return Undone{}, false
}

// countRepeats counts how often a push's ReplicaSet went the same way to the same size, the push itself included.
func countRepeats(push resize, scalings []resize) int32 {
	var repeats int32
	for _, scaling := range scalings {
		isSame := scaling.ReplicaSet == push.ReplicaSet && scaling.To == push.To && scaling.IsDown == push.IsDown
		// KEDA itself starts a workload from 0.
		mayBeStart := !scaling.IsDown && scaling.from == 0
		if isSame && !mayBeStart {
			repeats += scaling.times()
		}
	}
	return repeats
}

// countAnswers counts the rescales that go against a push, and returns the size of the latest.
func countAnswers(push resize, rescales []resize) (answers, latestSize int32) {
	for _, rescale := range slices.Backward(rescales) {
		isAbovePush := rescale.To > push.To
		goesAgainstPush := isAbovePush == push.IsDown
		if goesAgainstPush {
			answers += rescale.times()
			latestSize = rescale.To
		}
	}
	return answers, latestSize
}
