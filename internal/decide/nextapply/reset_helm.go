package nextapply

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
)

// blockedUpgrade returns a Reset if the bounds make the next upgrade of the autoscaler's Helm release invalid, or may.
// For a HelmRelease it returns only that doubt, since resetOfBounds has what is known.
func blockedUpgrade(inv *inventory.Inventory, size *Size) Reset {
	appliers := tools.Appliers(size.Autoscaler)
	i := slices.IndexFunc(appliers, (*tools.Tool).RunsHelm)
	if i < 0 || size.IsHeld || size.Own.Equal(size.Wanted) {
		return Reset{}
	}
	d := newDeployer(inv, appliers[i], size.Autoscaler)
	isByHand := d.Tool == tools.Helm
	// Argo CD or Flux may have taken the object over, and left Helm's annotations.
	wasTakenOver := isByHand && slices.ContainsFunc(appliers, (*tools.Tool).IsGitOps)
	if d.IgnoresLive || wasTakenOver {
		return Reset{}
	}
	minimum, maximum, _ := d.boundsOf(size)
	_, isChartKnown := d.lastManifest()
	switch {
	case isByHand && isChartKnown:
		return d.blockedByBounds(size.Autoscaler, minimum, maximum)
	case !isByHand && minimum.git.presence != mayBeInGit, minimum.git.presence == inGit:
		return Reset{}
	}
	// Client-side Helm owns a minimum of 1 whether or not its chart has it, and letting go leaves one that nobody owns.
	minimum.git.presence = notInGit
	if d.blockedByBounds(size.Autoscaler, minimum, maximum).Timing == Never {
		return Reset{}
	}
	name := minimum.field.Path[0]
	harm := "fails at its next upgrade if the chart has no " + name + " for the autoscaler. The release could not be read"
	reset := d.newReset(SettingsUnread, harm, "set "+name+" in the chart, and "+repeatBounds)
	reset.MayBlockDeploys = true
	reset.IsCertain = false
	return reset
}
