package tools

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var flagger = &Tool{Name: "Flagger", Managers: []string{"flagger"}, holds: flaggerHold, forbids: func(view View, w *workload.Workload) string {
	if !isFlaggerTarget(view, w) {
		return ""
	}
	return "Flagger scales " + w.String() + " up for each release and back to 0, and a ServiceScale would undo each canary; size it through its Canary's autoscaler"
}}

// Flagger serves from a copy of a Canary's target with this suffix, and holds
// the target itself at 0 between releases.
const flaggerPrimarySuffix = "-primary"

// FlaggerTargetOf returns the workload of which w is Flagger's primary copy.
func FlaggerTargetOf(w *workload.Workload) (workload.Ref, bool) {
	name, suffixed := strings.CutSuffix(w.Name, flaggerPrimarySuffix)
	if !suffixed || w.Controller == nil || w.Controller.Group != "flagger.app" {
		return workload.Ref{}, false
	}
	return workload.Ref{Group: w.Group, Kind: w.Kind, Namespace: w.Namespace, Name: name}, true
}

// isFlaggerTarget goes by Flagger's field manager only if the primary was not
// looked for, since that manager outlasts a Canary that was deleted.
func isFlaggerTarget(view View, w *workload.Workload) bool {
	ref := w.Ref
	ref.Name += flaggerPrimarySuffix
	if primary := view.Workload(ref); primary != nil {
		_, ok := FlaggerTargetOf(primary)
		return ok
	}
	return !view.IsKnownMissing(ref) && slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool { return owner.Manager == "flagger" })
}

func flaggerHold(view View, w *workload.Workload) *Hold {
	if !isFlaggerTarget(view, w) {
		return nil
	}
	primary := w.String() + flaggerPrimarySuffix
	hold := &Hold{Name: "Flagger", Detail: "runs it only during a canary; " + primary + " serves", Until: "Flagger starts the next canary; " + primary + " serves"}
	if w.Replicas == 0 {
		hold.Replicas = new(int32(0))
	}
	return hold
}
