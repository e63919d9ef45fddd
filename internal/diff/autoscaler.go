package diff

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// applyAutoscaler puts a merged autoscaler in p.after, and says what has changed in it.
func (p *prediction) applyAutoscaler(live, after *workload.Autoscaler, merge *nextapply.MergePrediction) {
	p.after.Put(merge.Changed(p.inv)...)
	if after.Target != live.Target {
		p.say(Unchanged, "%s is repointed from %s to %s", live.Title(), live.Target, after.Target)
	}
	p.notePause(live, after)
	p.noteHeldBounds(live, merge)
	change := describeNewBounds(live, after)
	if change == "" {
		return
	}
	applier := &merge.Applier
	switch {
	case merge.Hold != nil || !undoesIntents(live, after.Bounds):
		p.say(Unchanged, "%s", change)
	case applier.MayKeepBounds():
		// The applier may leave the bounds alone, so the rest of the prediction uses the live autoscaler.
		p.after.Put(live)
		p.say(Unknown, "unless %s has %s, %s, which undoes the intents in force", applier, applier.Tool.BoundsExemption, change)
	default:
		p.say(Changed, "%s, which undoes the intents in force until a controller or apply writes them again", change)
		p.advice = "Wait until they have ended, or give the manifest the bounds in force, or run apply straight afterwards"
		p.Fix = p.inv.Origin().PluginCommand("apply", p.ref)
	}
}

// notePause reports a KEDA pause that the apply sets, changes or ends.
func (p *prediction) notePause(live, after *workload.Autoscaler) {
	isSamePause := after.KEDA.Paused == live.KEDA.Paused && ptr.Equal(after.KEDA.PausedAt, live.KEDA.PausedAt)
	switch {
	case isSamePause:
	case after.KEDA.IsPaused():
		p.say(Unchanged, "the files set a pause")
	default:
		p.say(Unchanged, "the pause of %s ends", live.Title())
	}
}

// describeNewBounds says how an autoscaler's range changes, or else its idle count. It returns "" if
// neither does, as when a manifest only adds or drops a bound that has the default value.
func describeNewBounds(live, after *workload.Autoscaler) string {
	from := bounds.Range{Min: live.Min, Max: live.Max}
	to := bounds.Range{Min: after.Min, Max: after.Max}
	switch {
	case from != to:
		return fmt.Sprintf("%s gets the bounds %s in place of %s", live.Title(), to, from)
	case !ptr.Equal(live.Bounds.Idle, after.Bounds.Idle):
		return "the idleReplicaCount of " + live.Title() + " changes"
	}
	return ""
}

// undoesIntents reports whether the next bounds change a bound that the reconciler has moved, and that still has the
// value it wrote.
func undoesIntents(live *workload.Autoscaler, next workload.Bounds) bool {
	record, _ := live.Record()
	if record == nil {
		return false
	}
	undoes := func(own, written, now, next *int32) bool {
		isMovedByIntents := !ptr.Equal(own, written) && ptr.Equal(now, written)
		return isMovedByIntents && !ptr.Equal(next, written)
	}
	return undoes(record.Own.Min, record.Written.Min, live.Bounds.Min, next.Min) ||
		undoes(record.Own.Max, record.Written.Max, live.Bounds.Max, next.Max) ||
		undoes(record.Own.Idle, record.Written.Idle, live.Bounds.Idle, next.Idle)
}
