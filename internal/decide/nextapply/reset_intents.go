package nextapply

import (
	"maps"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// IntentResets says which intents of a committed ServiceScale Argo CD or Flux reverts or deletes, the worst first.
func IntentResets(inv *inventory.Inventory, serviceScale *workload.ServiceScale) []Reset {
	if !serviceScale.MayBeCommitted() {
		return nil
	}
	var resets []Reset
	for _, d := range deployersOf(inv, serviceScale) {
		for _, name := range slices.Sorted(maps.Keys(intent.Requested(serviceScale.Spec, inv.Now()))) {
			resets = append(resets, d.resetOfStoredIntent(serviceScale, name))
		}
	}
	return WorstFirst(resets)
}

// EditResets says which of the intents that an edit sets Argo CD or Flux will revert or delete, the worst first.
func EditResets(inv *inventory.Inventory, before *workload.ServiceScale, set map[string]v1alpha1.Intent) []Reset {
	if !before.MayBeCommitted() {
		return nil
	}
	var resets []Reset
	for _, d := range deployersOf(inv, before) {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			if intent.Equal(before.Spec.Intents[name], set[name]) {
				resets = append(resets, d.resetOfStoredIntent(before, name))
				continue
			}
			found, _ := d.intentInGit(before, name)
			field := before.IntentField(name)
			field.Owners = []workload.FieldOwner{{Manager: v1alpha1.FieldManager + "-" + name}}
			resets = append(resets, d.resetOfIntent(change{field: field}, found))
		}
	}
	return WorstFirst(resets)
}

func (d *deployer) resetOfStoredIntent(serviceScale *workload.ServiceScale, name string) Reset {
	found, isGitsOwn := d.intentInGit(serviceScale, name)
	if isGitsOwn {
		return Reset{}
	}
	return d.resetOfIntent(change{field: serviceScale.IntentField(name), isLive: found == inGit}, found)
}

// resetOfIntent says what the tool does to an intent that is not as Git has it.
func (d *deployer) resetOfIntent(c change, found presence) Reset {
	what := "intent " + c.field.Path[1]
	timing, when := d.timing(c)
	var reset Reset
	switch {
	case timing == Never:
	case found != notInGit:
		reset = d.resetOf(what, found, timing, when, "change it in Git, or set an intent of another name, as --pin does")
	case d.Replaces:
		const remedy = "take Replace=true out of its sync options, or commit the intent"
		reset = d.newReset(AtDeploy, "has Replace=true, so its next sync deletes "+what+", which is not in Git", remedy)
	case d.Tool.UndoesKubectl && slices.ContainsFunc(c.field.Owners, isByKubectl) && d.Source != nil:
		const remedy = "write it with kubectl servicescale set"
		reset = d.newReset(timing, "deletes what kubectl wrote in its objects, such as "+what+", "+when, remedy)
	}
	reset.IsOfIntent = true
	return reset
}

func isByKubectl(owner workload.FieldOwner) bool {
	return strings.HasPrefix(owner.Manager, "kubectl") && !owner.ViaScale
}
