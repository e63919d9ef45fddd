package tools

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	flaggerManager = "flagger"
	// flaggerPrimarySuffix ends the name of the copy of a Canary's target that Flagger serves
	// from. It holds the target itself at 0 between releases.
	flaggerPrimarySuffix = "-primary"
)

var flagger = &Tool{
	Name:           "Flagger",
	Managers:       []string{flaggerManager},
	SizesOnPurpose: true,
	holds:          flaggerHold,
	forbids:        whyFlaggerForbids,
}

// FlaggerTargetOf returns the workload of which w is Flagger's primary copy.
func FlaggerTargetOf(w *workload.Workload) (workload.Ref, bool) {
	name, hasSuffix := strings.CutSuffix(w.Name, flaggerPrimarySuffix)
	if !hasSuffix || w.Controller == nil || w.Controller.Group != "flagger.app" {
		return workload.Ref{}, false
	}
	return workload.Ref{Group: w.Group, Kind: w.Kind, Namespace: w.Namespace, Name: name}, true
}

// FlaggerPrimaryOf returns the copy that Flagger would serve a workload from.
func FlaggerPrimaryOf(target workload.Ref) workload.Ref {
	target.Name += flaggerPrimarySuffix
	return target
}

// isFlaggerTarget reports whether a Canary targets the workload, which its primary copy shows.
// Flagger's field manager counts only if the primary was not looked for, since that
// manager outlasts a Canary that was deleted.
func isFlaggerTarget(view View, w *workload.Workload) bool {
	primaryRef := FlaggerPrimaryOf(w.Ref)
	if primary := view.Workload(primaryRef); primary != nil {
		_, isFlaggers := FlaggerTargetOf(primary)
		return isFlaggers
	}
	return !view.IsKnownMissing(primaryRef) && hasManager(w.FieldOwners, flaggerManager)
}

func whyFlaggerForbids(view View, w *workload.Workload) string {
	if !isFlaggerTarget(view, w) {
		return ""
	}
	return "Flagger scales " + w.String() + " up for each release and back to 0, and a ServiceScale would undo each canary. " +
		"Size it through its Canary's autoscaler"
}

// flaggerHold returns a Hold for the target of a Canary, and else nil. During a canary the Hold has no count.
func flaggerHold(view View, w *workload.Workload) *Hold {
	if !isFlaggerTarget(view, w) {
		return nil
	}
	primary := w.String() + flaggerPrimarySuffix
	hold := &Hold{
		Name:   "Flagger",
		Detail: "runs it only during a canary; " + primary + " serves",
		Until:  "Flagger starts the next canary; " + primary + " serves",
	}
	if w.Replicas == 0 {
		hold.Replicas = new(int32(0))
	}
	return hold
}
