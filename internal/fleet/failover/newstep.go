package failover

import (
	"errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// stepFor returns the step that gives a workload its tier's intent, after adopting it if need be.
func (s *Schedule) stepFor(w *workload.Workload, tier *Tier, share v1alpha1.TakeOver) Step {
	step := Step{Tier: tier, ref: w.Ref, share: share}
	if why, isUnread := s.snap.Subset(w.Ref).WhyUnread(workload.ServiceScaleKind); isUnread {
		return s.asFailed(step, errors.New(why))
	}
	serviceScale := s.snap.ServiceScale(w.Ref)
	step.hasNothingToTake = tier.TakesOver && share.Replicas == 0 && !s.holdsIntent(serviceScale)
	// Asking for --adopt would be no help where adoption is ruled out. Such a workload is skipped when that is tried.
	needsFlag := !s.adopts && !w.Deleting && plan.WhyUnscalable(s.snap, w.Ref) == ""
	switch {
	case step.hasNothingToTake:
		step.Change = apply.NewChange(s.snap, w.Ref, plan.NewResult(s.snap, w.Ref))
		return step
	case tier.TakesOver && s.hasIntentThatIsNoShare(serviceScale):
		// A share would replace it, and might shrink the most important tier.
		return s.asSkipped(step, "its intent "+s.intentName+" is not from a take-over; give this plan another name, or unset that intent")
	case !tier.TakesOver && s.storedShare(serviceScale).Replicas > 0:
		return s.asSkipped(step, "its intent "+s.intentName+" has a lost cluster's pods; give this plan another name, or unset that intent")
	case serviceScale != nil:
		return s.withIntent(step, serviceScale)
	case needsFlag:
		return s.asFailed(step, apply.ErrNotAdopted)
	}
	return s.withAdoption(step)
}

// asFailed returns the step as one that does nothing and reports an error.
func (s *Schedule) asFailed(step Step, err error) Step {
	result := plan.NewResult(s.snap, step.ref)
	result.Fail(err)
	step.Change = apply.NewChange(s.snap, step.ref, result)
	return step
}

// asSkipped returns the step as one that does nothing and says why.
func (s *Schedule) asSkipped(step Step, why string) Step {
	result := plan.NewResult(s.snap, step.ref)
	result.Skip(&plan.Progress{Message: why})
	step.Change = apply.NewChange(s.snap, step.ref, result)
	return step
}

// withAdoption returns the step as one that adopts its workload and sets the tier's intent.
// It is skipped if the workload cannot be adopted.
func (s *Schedule) withAdoption(step Step) Step {
	isTaken := func(ref workload.Ref) bool { return s.snap.Get(ref) != nil }
	adoption, err := plan.Adopt(s.snap, step.ref, nil, isTaken, plan.AdoptOptions{DryRun: true})
	if err != nil {
		return s.asSkipped(step, err.Error())
	}
	created := adoption.InitialSpec.After
	step = s.withIntent(step, created)
	putWarningsFirst(&step.Change, adoption.Result.Warnings)
	if step.Change.Reason == plan.ReasonReset {
		// Its intent would not be stored, so it is not adopted either.
		step.verb = leaveAlone
	}
	if step.verb == setIntent {
		step.toAdopt = created
	}
	return step
}

// withIntent returns the step as one that sets the tier's intent on a ServiceScale. If its dry run fails, it does nothing.
func (s *Schedule) withIntent(step Step, serviceScale *workload.ServiceScale) Step {
	var whyKept string
	if step.takesOver() {
		step.intent, whyKept = shareIntent(s.snap, serviceScale, s.intentName, step.share)
		step.gain = gainOf(s.snap, serviceScale, s.intentName, step.intent)
	} else {
		step.intent, whyKept = intentFor(s.snap, serviceScale, s.intentName, step.Tier.Percent)
	}
	if whyKept != "" {
		s.warn("%s: %s", qualifiedName(step.ref), whyKept)
	} else {
		step.intent = intent.WithFailoverReason(step.intent, s.reason)
		step.intent.ExpiresAt = s.expiresAt
	}
	step.verb = setIntent
	step.Change = s.preview(&step, serviceScale)
	if step.Change.Err != nil {
		step.verb = leaveAlone
	}
	return step
}
