package plan

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
)

// The flags that permit a write which is withheld by default.
const (
	flagAllowDowntime = "--allow-downtime"
	flagOverwrite     = "--overwrite"
	flagAllowDataLoss = "--allow-data-loss"
)

// Harm is one cause to withhold a write.
type Harm struct {
	// Reason is that of the Ready condition, and Flag permits the write all the same.
	Reason, Flag string
	Description  string
}

// Harms are all the causes at once, so that one more command is enough to go ahead.
type Harms []Harm

// Flags returns those that permit all of them.
func (h Harms) Flags() (flags []string) {
	for _, harm := range h {
		flags = appendNew(flags, harm.Flag)
	}
	return flags
}

// String joins the descriptions.
func (h Harms) String() string {
	descriptions := make([]string, len(h))
	for i, harm := range h {
		descriptions[i] = harm.Description
	}
	return strings.Join(descriptions, ", and ")
}

// findHarms is the table of withheld writes. Commands, the terminal UI and the controller all go by it.
func (p *Plan) findHarms() (harms Harms) {
	for _, row := range []struct {
		reason, flag string
		isAllowed    bool
		describe     func() string
	}{
		{ReasonDowntime, flagAllowDowntime, p.opts.AllowDowntime, p.describeDowntime},
		{ReasonOverwrite, flagOverwrite, p.opts.Overwrite, p.describeOverwrite},
		{ReasonDataLoss, flagAllowDataLoss, p.opts.AllowDataLoss, p.describeDataLoss},
	} {
		if row.isAllowed {
			continue
		}
		if description := row.describe(); description != "" {
			harms = append(harms, Harm{Reason: row.reason, Flag: row.flag, Description: description})
		}
	}
	return harms
}

// findReasonToWithhold is for a plan that resizes.
func (p *Plan) findReasonToWithhold() *Progress {
	p.Harms = p.findHarms()
	if len(p.Harms) == 0 {
		return nil
	}
	return p.withheld(scaledTo(p.Count()), p.Harms)
}

func scaledTo(count int32) string { return fmt.Sprintf("scaled to %d", count) }

// findReasonToKeepBounds is for a plan that changes an autoscaler's bounds, and not the count.
func (p *Plan) findReasonToKeepBounds() *Progress {
	if p.opts.Overwrite || !p.undoesBreakGlassBounds() {
		return nil
	}
	p.Harms = Harms{{Reason: ReasonOverwrite, Flag: flagOverwrite, Description: p.describeBreakGlassBounds()}}
	return p.withheld("given the bounds "+p.BoundsPlan.Wanted.String(), p.Harms)
}

func (p *Plan) undoesBreakGlassBounds() bool {
	return p.BoundsPlan != nil && p.BoundsPlan.IsChangedByBreakGlass()
}

func (p *Plan) describeBreakGlassBounds() string {
	return fmt.Sprintf("break-glass gave %s the bounds %s", p.BoundsPlan.Autoscaler.Title(), p.BoundsPlan.Current())
}

// withheld says that the workload is not what the action would make it, such as "scaled to 3".
func (p *Plan) withheld(action string, harms Harms) *Progress {
	why := fmt.Sprintf("%s, because %s", action, harms)
	add := strings.Join(harms.Flags(), " ")
	if p.opts.DryRun && !p.opts.isStored {
		if p.opts.isDenied {
			add += ", as someone who may scale it"
		} else if p.opts.Defer {
			add += " and leave out --reconcile=false"
		}
		// "apply" would act on the stored intents, not on the ones being tried.
		return new(Failed(harms[0].Reason, "it would not be "+why+"; to go ahead, add "+add))
	}
	return new(Failed(harms[0].Reason, "not "+why+"; to go ahead, run apply with "+add).withFix(p.command("apply", harms.Flags()...)))
}

func (p *Plan) describeDowntime() string {
	recreates := p.Target.Strategy != nil && p.Target.Strategy.Recreate
	switch {
	case p.Diagnosis.Downtime:
		return "a resize releases its stuck rollout (" + p.Diagnosis.Waiting + "), which with strategy Recreate stops every pod"
	case p.Diagnosis.Blocked && drift.MayStopAllAt(p.Target, p.Count()):
		return "a resize releases its stuck rollout (" + p.Diagnosis.Waiting + "), whose maxUnavailable lets every pod stop at once"
	case p.Diagnosis.Verdict == drift.Unknown && recreates:
		return "without its ReplicaSets it is not known whether a resize releases a Recreate rollout"
	}
	return ""
}

// describeOverwrite says whose deliberate change the resize would undo, if anyone's.
func (p *Plan) describeOverwrite() string {
	live := p.Target.Replicas
	shrinks := p.Count() < live
	hasLostAutoscaler := p.ServiceScale.Autoscaled() != nil && p.BoundsPlan == nil && p.Repointed == nil && !p.keepsStop()
	goesBelowRaisedCount := p.RaisedTo != nil && p.Count() < *p.RaisedTo
	switch {
	case p.undoesBreakGlassBounds():
		return p.describeBreakGlassBounds()
	case p.wasRestartedThenAutoscaled():
		return fmt.Sprintf("someone started it during the stop, and it has %d", live)
	case shrinks && hasLostAutoscaler:
		// It may only be between a delete and a create.
		return fmt.Sprintf("the autoscaler that kept it at %d is gone", live)
	case shrinks && goesBelowRaisedCount && !p.SetBy.IsPerson():
		return raisedByPerson(*p.RaisedTo)
	case !p.undoesPerson():
		return ""
	case p.Recreated:
		return fmt.Sprintf("it was created again or restored, and has %d, since the intents were written", live)
	}
	return fmt.Sprintf("%s set it to %d since the last reconcile", p.lastWriter(), live)
}

func raisedByPerson(count int32) string {
	return fmt.Sprintf("someone else had set it to %d before the intents gave as much", count)
}

// wasRestartedThenAutoscaled reports a stop that someone has ended. That turned the autoscaler on, and
// its rescale has since replaced their name. A stopped autoscaler cannot have started the workload itself.
func (p *Plan) wasRestartedThenAutoscaled() bool {
	s := p.BoundsPlan
	return s != nil && s.IsRestartedByOther() && s.HasBounds() && p.SetBy == owners.Owner
}

// undoesPerson reports a resize that lowers a person's count, ends their stop, or changes a break-glass write.
func (p *Plan) undoesPerson() bool {
	shrinks := p.Count() < p.Target.Replicas
	s := p.BoundsPlan
	if s == nil {
		lowersPersonsCount := shrinks && p.SetBy.IsPerson()
		return p.SetBy == owners.BreakGlass || lowersPersonsCount || p.isStoppedByOther()
	}
	// Within its bounds the count is the autoscaler's, so only one outside them is anyone's own.
	leftBounds := s.IsRestartedByOther() || s.WasWritten() && s.HasBounds()
	switch {
	case p.Target.Replicas == 0:
		return s.IsStoppedByOther() && p.wasOnceRunning()
	case p.SetBy == owners.BreakGlass && s.BoundsObject != nil && s.BoundsObject.HasRecord():
		return true
	case p.Recreated && s.Moves():
		return shrinks
	}
	return shrinks && leftBounds && p.SetBy.IsPerson()
}

// isStoppedByOther reports a person's 0 on a workload that has no autoscaler to steer.
func (p *Plan) isStoppedByOther() bool {
	return p.Target != nil && p.Target.Replicas == 0 && p.SetBy.IsPerson() && p.wasOnceRunning()
}

// wasOnceRunning is false for a workload that was created at 0, which nobody has stopped.
func (p *Plan) wasOnceRunning() bool { return p.Target.Generation != 1 || p.Recreated }

// WasSetByOther reports whether someone has written over the count that the intents gave.
func (p *Plan) WasSetByOther() bool {
	if s := p.BoundsPlan; s != nil {
		// Any count within the bounds that were in force is the autoscaler's to set.
		return s.IsStoppedByOther() || s.IsRestartedByOther() || s.WasWritten() && s.HasBounds()
	}
	return p.SetBy.IsForeign()
}

func (p *Plan) wasSetByReconciler() bool {
	owner, ok := p.Target.LastOwner()
	return ok && owner.IsReconciler()
}

func (p *Plan) lastWriter() string { return writer.Last(p.View, p.Target).Describe() }

// backOff withholds only a count that was already written for this generation,
// so a new intent or an expiry still takes effect. A rival may erase the
// annotations, and the status may lag, so either will do as the record.
func (p *Plan) backOff() *Progress {
	switch s := p.BoundsPlan; {
	case p.opts.BackOff == "", s != nil && !s.WasWritten():
		return nil
	case s != nil && !s.HasBounds():
		return new(Failed(ReasonWritersFighting, fmt.Sprintf("%s; %s gets the bounds %s again only after a pause; have the other writer leave them alone",
			p.opts.BackOff, s.Autoscaler.Title(), s.Wanted)))
	case s == nil && !p.ServiceScale.HasStatusFor(p.Count()) && p.Target.AppliedAnnotations() != p.Annotations():
		return nil
	}
	message := fmt.Sprintf("%s; it is reverted to %d only after a pause; have the other writer set an intent", p.opts.BackOff, p.Count())
	return new(Failed(ReasonWritersFighting, message))
}
