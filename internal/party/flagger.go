package party

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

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

// IsFlaggerTarget goes by Flagger's field manager only if the primary was not
// looked for, since that manager outlasts a Canary that was deleted.
func IsFlaggerTarget(view View, w *workload.Workload) bool {
	ref := w.Ref
	ref.Name += flaggerPrimarySuffix
	if primary := view.Workload(ref); primary != nil {
		_, ok := FlaggerTargetOf(primary)
		return ok
	}
	return !view.IsKnownMissing(ref) && slices.ContainsFunc(w.Claims, func(owner workload.Claim) bool { return owner.Manager == "flagger" })
}
