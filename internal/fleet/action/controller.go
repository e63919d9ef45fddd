package action

import (
	"context"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// What happens to a change that needs a controller, if none is running.
const (
	sizeStays         = "the workload keeps its size"
	expiryHasNoEffect = "the expiry changes nothing"
)

// warnOfAbsentController warns if changes need a controller to finish them and none is known to
// be running. It asks once for each namespace, and gives one warning for namespaces that are alike.
func (c *Changes) warnOfAbsentController(ctx context.Context, changes []apply.Change) {
	consequences := c.consequencesWithoutController(changes)
	workloads := map[string][]*workload.Workload{}
	for i := range changes {
		ref := changes[i].Ref()
		workloads[ref.Namespace] = append(workloads[ref.Namespace], c.Snapshot.Workload(ref))
	}

	namespaces := slices.Sorted(maps.Keys(consequences))
	problems := parallel.Map(maxParallelWrites, namespaces, func(namespace string) string {
		isRunning, err := c.Cluster.HasController(ctx, namespace, workloads[namespace]...)
		switch {
		case isRunning:
			return ""
		case err != nil:
			return "cannot tell whether a controller is running. Without one, " + consequences[namespace]
		}
		return "no controller is running, so " + consequences[namespace]
	})

	namespacesWith := map[string][]string{}
	for i, problem := range problems {
		if problem != "" {
			namespacesWith[problem] = append(namespacesWith[problem], namespaces[i])
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(namespacesWith)) {
		c.warnUntilApply(problem, namespacesWith[problem])
	}
}

// consequencesWithoutController says, for each namespace whose changes need a controller, what
// happens if there is none. A size that is not written outweighs an expiry that is not carried out.
func (c *Changes) consequencesWithoutController(changes []apply.Change) map[string]string {
	consequences := map[string]string{}
	for i := range changes {
		change := &changes[i]
		namespace := change.Metadata.Namespace
		isStored := change.Outcome != apply.Failed && change.Reason != plan.ReasonNoController
		switch {
		case change.Outcome == apply.Deferred:
			consequences[namespace] = sizeStays
		case c.Expires && isStored && consequences[namespace] == "":
			consequences[namespace] = expiryHasNoEffect
		}
	}
	return consequences
}

// warnUntilApply warns of a problem in some namespaces, and gives the apply command that would end it.
func (c *Changes) warnUntilApply(problem string, namespaces []string) {
	origin := c.Cluster.Origin()
	if len(namespaces) == 1 {
		c.Warn("%s until someone runs apply. Next: %s", problem, origin.PluginCommandIn(namespaces[0], "apply"))
		return
	}
	c.Warn("%s in namespaces %s until someone runs apply. Next: %s",
		problem, text.Few(namespaces), origin.PluginCommandIn("", "apply", "-A"))
}
