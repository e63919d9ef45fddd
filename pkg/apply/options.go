// Package apply edits the intents of ServiceScales and writes the count that
// they give. Commands, the terminal UI and the controller all go through it.
//
// Each function takes a snapshot that was loaded from the same cluster before the
// call. The snapshot says which ServiceScales and autoscalers there are, so load
// another after Adopt or Release. Its counts may be stale: every write is
// conditional, and a stale count costs a retry.
// With DryRunClient nothing is written, and the cluster may be nil.
package apply

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// DryRun says whether writes are made.
type DryRun int

// The values of DryRun.
const (
	DryRunNone DryRun = iota
	// DryRunClient decides from the snapshot and sends nothing.
	DryRunClient
	// DryRunServer sends each write as a dry run, which the API server checks and does not store.
	DryRunServer
)

// Options qualify a change. The zero value is the cautious one.
type Options struct {
	DryRun DryRun
	// AllowDowntime permits a resize or repair that releases a Recreate rollout.
	AllowDowntime bool
	// Overwrite permits replacing another author's intent. It also permits the first write
	// to lower a person's count, end their stop, change a break-glass write, or repeat a drop that an intent repaired.
	Overwrite bool
	// AllowDataLoss permits shrinking a workload whose volume claims go with its pods.
	// It is stored with the intent, so that it covers its expiry and a controller too.
	AllowDataLoss bool
	// AllowReset permits a write that Argo CD or Flux will undo by itself, or that stops it
	// from deploying. It is stored with the intent, so that it covers a controller too.
	AllowReset bool
	// Defer writes only the ServiceScale, and leaves the target to the controller.
	Defer bool
	// Adopt permits Set to adopt a workload that has no ServiceScale.
	Adopt bool
	// FieldManager replaces "servicescale-<intent>" as the writer of intents.
	FieldManager string

	// Internal is for this module's own commands. It may change in any release.
	Internal commandOptions
}

// commandOptions are the options that only the commands and the controller need.
type commandOptions struct {
	// NoWait never waits for the target's controller, and an edit returns as soon as
	// the target is written. The next Reconcile repairs drift and completes the status.
	NoWait bool
	// OverwriteOnlySnapshot limits Overwrite to the count in the snapshot, which a preview has shown,
	// and to a person's earlier count that the snapshot has on record.
	OverwriteOnlySnapshot bool
	// BackOff, if set, describes a fight with another writer. A count that was
	// already written is then not written again, and the status says WritersFighting.
	BackOff string
	// Repairs is a recent change of the workload's size that Set may be about to repair.
	Repairs *workload.Repair
}

func (o *Options) isDryRun() bool { return o.DryRun != DryRunNone }

// forPlan returns the options that bear on a decision.
func (o *Options) forPlan() plan.Options {
	return plan.Options{
		AllowDowntime: o.AllowDowntime,
		AllowDataLoss: o.AllowDataLoss,
		AllowReset:    o.AllowReset,
		Overwrite:     o.Overwrite,
		BackOff:       o.Internal.BackOff,
		Repairs:       o.Internal.Repairs,
		Defer:         o.Defer,
		DryRun:        o.isDryRun(),
	}
}
