package inspect

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func checkTarget(e *examination) {
	describe := e.kubectl("describe", e.serviceScale.String())
	switch {
	case e.workload != nil:
	case e.inv.IsKnownMissing(e.ref):
		e.add(CodeTargetMissing, SeverityError, describe, "ServiceScale %s targets %s, which does not exist, so its intents do nothing", e.serviceScale.Name, e.ref)
	case !workload.IsListed(e.ref):
		e.add(CodeTargetMissing, SeverityError, describe, "ServiceScale %s targets %s, a kind that it cannot scale, so its intents do nothing",
			e.serviceScale.Name, workload.QualifiedName(e.ref))
	case !e.inv.Origin().Live:
		e.add(CodeTargetMissing, SeverityWarning, e.kubectl("get", workload.Arg(e.ref)), "ServiceScale %s targets %s, which is not in the files", e.serviceScale.Name, e.ref)
	}
	for _, duplicate := range e.inv.ServiceScales(e.ref)[1:] {
		e.add(CodeDuplicateTarget, SeverityWarning, e.kubectl("get", duplicate.String(), "-o", "yaml"),
			"ServiceScale %s targets it too, and does nothing while the older %s exists; move its intents and delete it", duplicate.Name, e.serviceScale.Name)
	}
}

func checkCount(e *examination) {
	w, r := e.workload, e.resolution
	differs, s := e.decision.IsOutOfSync(w), e.decision.BoundsPlan
	switch rejection, rejected := e.serviceScale.Rejection(r.Count); {
	case e.serviceScale.UnknownField != "":
		e.add(CodeCountRefused, SeverityError, e.kubectl("get", e.serviceScale.String(), "-o", "yaml"), "its count cannot be worked out: %v", r.Err)
	case s != nil && s.Err != nil:
		e.add(CodeCountRefused, SeverityError, e.kubectl("get", autoscalerArg(s.BoundsObject), "-o", "yaml"), "nothing is written, because %v", s.Err)
	case differs && rejected:
		e.add(CodeWriteRefused, SeverityError, e.kubectl("describe", e.serviceScale.String()), "%s, because %s", e.decision.DescribeDifference(w), rejection)
	case errors.Is(r.Err, intent.ErrNoBaseline):
		fix := e.kubectl("describe", e.serviceScale.String())
		if w != nil {
			fix = e.plugin("set", "--intent", v1alpha1.IntentSteady, "--replicas", e.serviceScale.AnnotationsFor(w.Replicas).Replicas)
		}
		e.add(CodeNoBaseline, SeverityWarning, fix, "in ServiceScale %s, %v, and nothing is written", e.serviceScale.Name, r.Err)
	case r.Err != nil:
		e.add(CodeCountRefused, SeverityError, e.kubectl("get", e.serviceScale.String(), "-o", "yaml"),
			"in ServiceScale %s, %v; nothing is written", e.serviceScale.Name, r.Err)
	case differs && !e.serviceScale.Spec.Suspend:
		e.addOutOfSync()
	}
	if backOff, ok := e.serviceScale.BackOff(r.Count); ok && differs {
		e.add(CodeWritersFighting, SeverityError, e.plugin("watch"), "%s", backOff)
	}
	switch {
	case !e.serviceScale.Spec.Suspend:
	case differs && w.Replicas == r.Count:
		e.add(CodeSuspended, SeverityWarning, e.plugin("resume"), "ServiceScale %s is suspended, and %s", e.serviceScale.Name, e.decision.DescribeDifference(w))
	case differs:
		e.add(CodeSuspended, SeverityWarning, e.plugin("resume"),
			"ServiceScale %s is suspended, so it stays at %d although its intents give %d", e.serviceScale.Name, w.Replicas, r.Count)
	default:
		e.add(CodeSuspended, SeverityInfo, e.plugin("resume"), "ServiceScale %s is suspended, so no intent will change the count", e.serviceScale.Name)
	}
}

func (e *examination) addOutOfSync() {
	difference, when := e.decision.DescribeDifference(e.workload), "when it is next reconciled"
	if b := e.bounds(); b != nil && b.ChangedBy != nil {
		difference += ", since " + cmp.Or(b.ChangedBy.Name, "someone") + " changed them"
	}
	if s := e.decision.BoundsPlan; s != nil && s.PausedByOther() != nil && s.HasBounds() {
		when = "when the pause of " + s.Autoscaler.Title() + " ends"
	}
	if harms := plan.New(e.inv, e.serviceScale, plan.Options{}).Harms; len(harms) > 0 {
		e.add(CodeOutOfSync, SeverityWarning, e.plugin("apply", harms.Flags()...), "%s; it stays there, because %s", difference, harms)
		return
	}
	e.add(CodeOutOfSync, SeverityWarning, e.plugin("apply"), "%s; they take effect %s", difference, when)
}

func checkIntents(e *examination) {
	r := e.resolution
	for _, step := range r.Steps {
		unset := e.plugin("unset", "--intent", step.Name)
		switch {
		case slices.Contains(r.Conflicts, step.Name):
			e.add(CodeIntentConflict, SeverityWarning, unset, "intents %s (%s) and %s (%s) are both baselines at priority %d, and the larger wins",
				r.Baseline, intent.Describe(e.serviceScale.Spec.Intents[r.Baseline]), step.Name, intent.Describe(step.Intent), step.Priority)
		case step.State == intent.Ignored && step.Name == v1alpha1.IntentAutoscaler:
			if e.decision.BoundsPlan != nil {
				e.add(CodeIntentIgnored, SeverityInfo, unset, "intent autoscaler (%s) does not count while %s targets the workload itself",
					intent.Describe(step.Intent), e.decision.BoundsPlan.Autoscaler.Title())
			}
		case step.State == intent.Ignored && r.Err == nil && !intent.IsRecorded(step.Intent):
			e.add(CodeIntentIgnored, SeverityWarning, unset,
				"intent %s (%s) is ignored, because only the autoscaler gives a count and arithmetic on that runs away; use --at-least or --at-most",
				step.Name, intent.Describe(step.Intent))
		case step.State == intent.Expired:
			e.add(CodeIntentExpired, SeverityInfo, unset, "intent %s (%s) expired at %s and no longer counts",
				step.Name, intent.Describe(step.Intent), step.ExpiresAt.UTC().Format(time.RFC3339))
		case step.Name == v1alpha1.IntentAutoscaler && e.inv.WasListed(workload.HPAKind) && len(e.inv.Autoscalers(e.serviceScale.Ref)) == 0:
			e.add(CodeAutoscalerIntentOrphaned, SeverityWarning, unset,
				"no autoscaler targets ServiceScale %s, so its autoscaler intent (%s) is a floor that nothing will lower", e.serviceScale.Name, intent.Describe(step.Intent))
		}
	}
}

// checkLeftoverStop is for a ServiceScale that was deleted during a stop.
func checkLeftoverStop(e *examination) {
	if _, isStopped := owners.LeftStopped(e.workload); isStopped && !e.mayHaveServiceScale() {
		e.add(CodeOutOfSync, SeverityWarning, e.plugin("release"), "a ServiceScale that no longer exists stopped it, and nothing will start it again")
	}
}

// mayHaveServiceScale is for a workload whose ServiceScale was not found.
func (e *examination) mayHaveServiceScale() bool {
	_, unread := e.inv.Subset(e.ref).WhyUnread(workload.ServiceScaleKind)
	return unread || !e.inv.WasListed(workload.ServiceScaleKind)
}
