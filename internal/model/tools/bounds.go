package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// WhyBoundsReset says what the next apply of an autoscaler does while intents move its
// bounds. It names no object, so that a fleet's warnings can be told as one.
//
// HANDOFF: remove
func WhyBoundsReset(autoscaler *workload.Autoscaler) string {
	const bounds, again = "the bounds of its autoscaler", "without a controller, run apply afterwards"
	const keep = "to keep the count, give the chart the bounds in force"
	w := autoscaler
	for _, tool := range Appliers(w) {
		switch entry := tool.EntryOn(w); {
		case tool == Helm && entry == nil && len(Appliers(w)) > 1:
		case tool.BoundsExemption != "":
			return tool.Name + " resets " + bounds + " unless it has " + tool.BoundsExemption
		case tool == Helm && entry != nil && entry.ServerSide:
			return "while intents move " + bounds + ", a Helm upgrade or rollback fails with a conflict on them, " +
				"having applied the rest; " +
				keep + "; or else reset them with --force-conflicts, and " + again
		case tool == Helm:
			return "a Helm upgrade or rollback resets " + bounds + "; " + keep + "; or else, " + again
		default:
			return tool.Name + " resets " + bounds + " when it next applies it; " + again
		}
	}
	switch {
	case slices.ContainsFunc(w.OtherManagers, func(entry workload.FieldOwner) bool { return entry.ServerSide }):
		return "while intents move " + bounds + ", a server-side apply of it fails with a conflict; give it --force-conflicts, and " + again
	case w.HasLastApplied:
		return "kubectl apply resets " + bounds + "; " + again
	}
	return ""
}
