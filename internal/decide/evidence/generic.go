package evidence

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// failuresOfDependent returns the failures of an object that an operator has made for a part of its work. It leaves out
// those of a Job, which is kept as history, and of a backup.
func failuresOfDependent(g *workload.Generic) []Statement {
	if g.Is(workload.JobKind) || sideTopic.MatchString(g.Kind) {
		return nil
	}
	return standingFailuresOf(g)
}

func standingFailuresOf(g *workload.Generic) []Statement {
	return slices.DeleteFunc(statementsOf(g), func(s Statement) bool { return !s.isStandingFailure() })
}

// FailingDependents says which of the objects that a Generic owns report a failure, and quotes the first. It is empty if none does.
// An owner that says it is ready, is paused or runs on a schedule keeps such objects as history, or has them waiting.
func FailingDependents(inv *inventory.Inventory, owner *workload.Generic) string {
	isReady := func(c workload.Condition) bool { return c.Type == "Ready" && c.Status == string(metav1.ConditionTrue) }
	isSchedule := func(s workload.Setting) bool { return strings.HasPrefix(s.Key(), "schedule") }
	if slices.ContainsFunc(owner.Conditions, isReady) || slices.ContainsFunc(owner.Settings, isSchedule) || len(pausesOf(owner)) > 0 {
		return ""
	}
	failed := slices.DeleteFunc(inv.Generics(), func(g *workload.Generic) bool {
		return !inv.IsOwnedBy(&g.Meta, owner.Ref) || len(failuresOfDependent(g)) == 0
	})
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%s that it owns failed, and may take the place of pods. %s %s",
		text.Count(len(failed), "object"), failed[0].KindAndName(), describeStatus(failuresOfDependent(failed[0])))
}

// OwnFailure continues a sentence on an object that runs pods with its failures, or returns "".
func OwnFailure(inv *inventory.Inventory, g *workload.Generic) string {
	failures := standingFailuresOf(g)
	if len(failures) > 0 {
		return describeStatus(failures)
	}
	if isLongPending(inv, g) && len(pausesOf(g)) == 0 {
		return describePending(g) + ". Check that its operator is running"
	}
	return ""
}
