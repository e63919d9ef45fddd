package plan

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

// findReasonToWithhold names every harm of a resize at once, so that one more
// command is enough to go ahead.
func (p *Plan) findReasonToWithhold() *Progress {
	var reasons, harms, flags []string
	withhold := func(reason, flag, harm string) {
		reasons, harms, flags = append(reasons, reason), append(harms, harm), append(flags, flag)
	}
	from, shrinks := p.Target.Replicas, p.Count() < p.Target.Replicas
	if !p.opts.AllowDowntime && p.Diagnosis.Downtime {
		withhold(ReasonDowntime, "--allow-downtime",
			"a resize releases its stuck rollout ("+p.Diagnosis.Waiting+"), which with strategy Recreate stops every pod")
	} else if !p.opts.AllowDowntime && p.Diagnosis.Verdict == drift.Unknown && p.Target.Strategy != nil && p.Target.Strategy.Recreate {
		withhold(ReasonDowntime, "--allow-downtime", "without its ReplicaSets it is not known whether a resize releases a Recreate rollout")
	}
	switch {
	case p.opts.Overwrite:
	case shrinks && p.ServiceScale.Autoscaled() != nil && p.Steering == nil && p.Repointed == nil && !p.keepsStop():
		// It may only be between a delete and a create.
		withhold(ReasonOverwrite, "--overwrite", fmt.Sprintf("the autoscaler that kept it at %d is gone", from))
	case p.overwrites():
		withhold(ReasonOverwrite, "--overwrite", fmt.Sprintf("%s set it to %d since the last reconcile", p.lastWriter(), from))
	}
	if !p.opts.AllowDataLoss && shrinks && p.Target.DeletesClaims {
		withhold(ReasonDataLoss, "--allow-data-loss", dataLoss(from, p.Count()))
	}
	if p.Needs = flags; len(reasons) == 0 {
		return nil
	}
	why, add := fmt.Sprintf("scaled to %d, because %s", p.Count(), strings.Join(harms, ", and ")), strings.Join(flags, " ")
	if p.opts.DryRun && !p.opts.isStored {
		if p.opts.isDenied {
			add += ", as someone who may scale it"
		} else if p.opts.Defer {
			add += " and leave out --reconcile=false"
		}
		// "apply" would act on the stored intents, not on the ones being tried.
		return new(Failed(reasons[0], "it would not be "+why+"; to go ahead, add "+add))
	}
	return new(Failed(reasons[0], "not "+why+"; to go ahead, run apply with "+add).withFix(p.command("apply", flags...)))
}

func (p *Plan) lastWriter() string { return writer.Last(p.View, p.Target).Describe() }

func dataLoss(from, to int32) string {
	return fmt.Sprintf("shrinking from %d to %d deletes the volume claims of the pods that go", from, to)
}

// backOff withholds only a count that was already written for this generation,
// so a new intent or an expiry still takes effect. A rival may erase the
// annotations, and the status may lag, so either will do as the record.
func (p *Plan) backOff() *Progress {
	switch s := p.Steering; {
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
