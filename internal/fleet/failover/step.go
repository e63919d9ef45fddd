package failover

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Step is the part of a schedule about one workload.
type Step struct {
	// Tier is nil in a failback.
	Tier *Tier
	// Change is the dry run of the step until Run replaces it with the result.
	Change apply.Change

	// ref names the workload or, in a failback, one of its ServiceScales.
	ref  workload.Ref
	verb verb
	// intent is what setIntent writes.
	intent v1alpha1.Intent
	// share is what it takes over from a lost cluster.
	share v1alpha1.TakeOver
	// gain is the number of pods that its intent adds to what the other intents give. It is set if the step takes over.
	gain int32
	// hasNothingToTake marks the step of a workload that has no share so far, and is left as it is.
	hasNothingToTake bool
	// toAdopt is the ServiceScale that adoption will create; nil if the workload needs none.
	toAdopt *workload.ServiceScale
}

// verb is what a step has yet to do.
type verb int

const (
	leaveAlone verb = iota
	setIntent
	unsetIntent
	// reconcile finishes an earlier failback, which removed the intent but did not write the count.
	reconcile
)

func (s *Step) target() workload.Ref { return s.Change.Ref() }

// name returns the workload's name with its namespace.
func (s *Step) name() string { return qualifiedName(s.target()) }

// goesAhead reports whether the step is neither withheld nor failed.
func (s *Step) goesAhead() bool { return s.Change.GoesAhead() }

// growth returns the number of pods that the step asks for, which is negative if it shrinks.
func (s *Step) growth() int32 {
	if s.Change.From == nil || s.Change.To == nil {
		return 0
	}
	return *s.Change.To - *s.Change.From
}

// tierIndex returns the place of the step's tier in the plan. It is 0 throughout a failback.
func (s *Step) tierIndex() int {
	if s.Tier == nil {
		return 0
	}
	return s.Tier.index
}

func (s *Step) takesOver() bool { return s.Tier != nil && s.Tier.TakesOver }

// isOfGrowth reports whether the step asks for more pods, or an earlier run of the same plan may have done so.
func (s *Step) isOfGrowth() bool {
	_, after := s.sizes()
	isInGrowingTier := s.share.Replicas > 0 || s.Tier != nil && s.Tier.Percent > unchangedPercent
	mayHaveGrownEarlier := s.growth() == 0 && isInGrowingTier && after > 0
	return s.growth() > 0 || mayHaveGrownEarlier
}

// sizes returns the workload's count before and after the step. They are equal if the step does not go ahead.
func (s *Step) sizes() (before, after int32) {
	if s.Change.From == nil {
		return 0, 0
	}
	before = *s.Change.From
	if !s.goesAhead() {
		return before, before
	}
	return before, before + s.growth()
}

// mayHaveShrunkEarlier reports, of a step that changes no count, whether an earlier run
// that was killed may have shrunk its workload. The pods to go may then still be there.
func (s *Step) mayHaveShrunkEarlier() bool {
	if s.Tier != nil && s.Tier.Percent >= unchangedPercent {
		return false
	}
	change := &s.Change
	autoscalerMayGrow := change.Bounds != nil && change.To != nil && *change.To < change.Bounds.Desired.Max
	return !autoscalerMayGrow
}

// stop ends a step for a cause that lies with the run and not with the workload. err may be nil.
func (s *Step) stop(outcome apply.Outcome, why string, err error) {
	s.verb = leaveAlone
	s.Change.Outcome = outcome
	s.Change.Notes = []string{why}
	s.Change.Err = err
	s.Change.Message = s.Change.Summary()
}

// failUnattempted fails each of the steps that still had something to do.
func failUnattempted(steps []*Step, err error) {
	for _, step := range steps {
		if step.verb != leaveAlone {
			step.stop(apply.Failed, "not attempted", err)
		}
	}
}

// fewNames names the first few of the steps' workloads, and counts the rest.
func fewNames(steps []*Step) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.name()
	}
	return text.Few(names)
}

// putWarningsFirst gives a change some earlier warnings ahead of its own, with none repeated.
func putWarningsFirst(change *apply.Change, earlier []string) {
	own := change.Warnings
	change.Warnings = nil
	change.Warn(earlier...)
	change.Warn(own...)
}
