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
		applyAgain = "without a controller, run apply afterwards"
		editChart  = "to keep the count, give the chart the bounds in force"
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
		return "while intents move " + bounds + ", a Helm upgrade or rollback fails with a conflict on them, having applied the rest; " +
			editChart + "; or else reset them with --force-conflicts, and " + applyAgain
	case tool == tools.Helm && result == Kept:
		return "a Helm upgrade or rollback resets " + bounds + " only where it changes them; if it does, " + applyAgain
	case tool == tools.Helm:
		return "a Helm upgrade or rollback resets " + bounds + "; " + editChart + "; or else, " + applyAgain
	case result == Conflicted:
		return "while intents move " + bounds + ", a server-side apply of it fails with a conflict; " +
			"give it --force-conflicts, and " + applyAgain
	case tool != nil:
		return tool.Name + " resets " + bounds + " when it next applies it; " + applyAgain
	}
	return "kubectl apply resets " + bounds + "; " + applyAgain
}
