package nextapply

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// WhyBoundsReset says what the next apply of an autoscaler does while intents move its bounds. It returns "" if nothing
// is known to apply the autoscaler, and for Argo CD and Flux, which Resets covers. The text names no object, so that
// equal warnings from many workloads can be merged.
func WhyBoundsReset(autoscaler *workload.Autoscaler) string {
	const (
		bounds     = "the bounds of its autoscaler"
		applyAgain = "Without a controller, run apply afterwards"
		editChart  = "To keep the count, give the chart the live bounds"
		orElse     = "Or let the controller put them back, or run apply"
	)
	applier, isKnown := inferApplier(autoscaler)
	// A deploy tool applies again, even if someone has applied by hand since.
	if deployers := tools.Appliers(autoscaler); applier.Tool == nil && len(deployers) > 0 {
		applier = toolAsApplier(deployers[0], autoscaler)
	}
	tool := applier.Tool
	result := applier.AfterOtherWrite()
	switch {
	case tool == nil && !isKnown, tool.IsGitOps():
		return ""
	case tool == tools.Helm && result == Conflicted:
		return "a Helm upgrade or rollback now fails with a conflict on " + bounds + ", after it has applied the rest. " +
			editChart + ". " + orElse + " after an upgrade with --force-conflicts"
	case tool == tools.Helm && result == Kept:
		return "a Helm upgrade or rollback resets " + bounds + " only where it changes them. " + applyAgain
	case tool == tools.Helm:
		return "a Helm upgrade or rollback resets " + bounds + ". " + editChart + ". " + orElse + " after the upgrade"
	case result == Conflicted:
		return "a server-side apply now fails with a conflict on " + bounds + ". Give it --force-conflicts. " + applyAgain
	case tool != nil:
		return tool.Name + " resets " + bounds + " when it next applies it. " + applyAgain
	}
	return "kubectl apply resets " + bounds + ". " + applyAgain
}
