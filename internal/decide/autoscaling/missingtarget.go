package autoscaling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// MissingTarget describes an autoscaler whose target does not exist.
type MissingTarget struct {
	Message string
	// Fix is a command that shows more.
	Fix string
}

// FindMissingTarget reports whether an autoscaler's target is known not to exist, from
// the inventory or from the autoscaler's own condition.
func FindMissingTarget(inv *inventory.Inventory, a *workload.Autoscaler) (MissingTarget, bool) {
	if inv.Get(a.Target) != nil {
		return MissingTarget{}, false
	}
	saysItIsMissing := strings.Contains(a.TargetFailure, "not found") || strings.Contains(a.TargetFailure, "no matches for kind")
	if !saysItIsMissing && !inv.IsKnownMissing(a.Target) {
		return MissingTarget{}, false
	}
	return MissingTarget{
		Message: fmt.Sprintf("%s targets %s, which does not exist, so it scales nothing", a.Title(), workload.QualifiedName(a.Target)),
		Fix:     inv.Origin().Command(a.Namespace, "describe", KubectlArg(a)),
	}, true
}

// StrayAutoscalers returns the missing targets that no workload's report mentions, since no workload has the target's name.
func StrayAutoscalers(inv *inventory.Inventory) []MissingTarget {
	var strays []MissingTarget
	for _, autoscaler := range inventory.All[*workload.Autoscaler](inv) {
		missing, isMissing := FindMissingTarget(inv, autoscaler)
		if isMissing && !hasWorkloadNamedAs(inv, autoscaler.Target) {
			missing.Message = "in namespace " + autoscaler.Namespace + ", " + missing.Message
			strays = append(strays, missing)
		}
	}
	return strays
}

// hasWorkloadNamedAs reports whether a workload of any of workload.Kinds has the namespace and name of ref.
func hasWorkloadNamedAs(inv *inventory.Inventory, ref workload.Ref) bool {
	return slices.ContainsFunc(workload.Kinds(), func(kind *workload.Kind) bool {
		return inv.Workload(kind.Ref(ref.Namespace, ref.Name)) != nil
	})
}

// KubectlArg returns an autoscaler's TYPE/NAME for a command line, such as "hpa/web".
func KubectlArg(a *workload.Autoscaler) string {
	if a.Is(workload.HPAKind) {
		return "hpa/" + a.Name
	}
	return workload.Arg(a.Ref)
}
