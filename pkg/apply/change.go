// Package apply edits the intents of ServiceScales and writes the count that
// they give. Commands, the terminal UI and the controller all go through it.
//
// Each function takes a snapshot that was loaded from the same cluster
// before the call. It says which ServiceScales and autoscalers there are, so load
// another after Adopt or Release. Its counts may be stale: every write is
// conditional, and a stale one costs a retry.
// With DryRunClient nothing is written, and the cluster may be nil.
package apply

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// DryRun says whether writes are made.
type DryRun int

// The values of DryRun.
const (
	DryRunNone DryRun = iota
	// DryRunClient decides from the snapshot and sends nothing.
	DryRunClient
	// DryRunServer has the API server check each write and keep none.
	DryRunServer
)

// Options qualify a change. The zero value is the cautious one.
type Options struct {
	DryRun DryRun
	// AllowDowntime permits a resize or repair that releases a Recreate rollout.
	AllowDowntime bool
	// Overwrite permits replacing another author's intent. It also permits the first write
	// to lower a person's count, end their stop, or change a break-glass write.
	Overwrite bool
	// OverwriteOnlySnapshot limits Overwrite to the count in the snapshot, as after a preview of it.
	OverwriteOnlySnapshot bool
	// AllowDataLoss permits shrinking a workload whose volume claims go with its pods.
	// It is stored with the intent, so that it covers its expiry and a controller too.
	AllowDataLoss bool
	// Defer writes only the ServiceScale, and leaves the target to the controller.
	Defer bool
	// NoWait never waits for the target's controller, and an edit returns as soon as
	// the target is written. The next Reconcile repairs drift and completes the status.
	NoWait bool
	// BackOff, if set, describes a fight with another writer. A count that was
	// already written is then not written again, and the status says WritersFighting.
	BackOff string
	// Adopt has Set adopt a workload that has no ServiceScale.
	Adopt bool
	// FieldManager replaces "servicescale-<intent>" as the writer of intents.
	FieldManager string
}

// Errors that a Change's Err may wrap.
var (
	ErrNotInstalled = errors.New("the ServiceScale CRD is not installed")
	ErrNotAdopted   = errors.New("it has no ServiceScale")
)

// Outcome is what became of a change.
type Outcome string

// The values of Outcome.
const (
	Planned   Outcome = "Planned"
	Scaled    Outcome = "Scaled"
	Unchanged Outcome = "Unchanged"
	// Deferred means that the ServiceScale is written and the target awaits the controller.
	Deferred Outcome = "Deferred"
	// Skipped means that a write was withheld; Reason and Message say why.
	Skipped Outcome = "Skipped"
	// Failed has an Err, unless it is a Wait whose answer was no.
	Failed Outcome = "Failed"
)

// Change is what was or would be done to one workload. Its text comes from the
// cluster unescaped, so clean it before it reaches a terminal.
type Change struct {
	metav1.TypeMeta `json:",inline"`
	inspect.Subject `json:",inline"`

	// From is the count before; nil if the target could not be read.
	From *int32 `json:"from,omitempty"`
	// To is the count after, or the one withheld or deferred.
	To      *int32           `json:"to,omitempty"`
	Intents []inspect.Intent `json:"intents"`
	// Bounds is set if an autoscaler targets the workload. Its Current are those from before the change.
	Bounds  *inspect.Bounds `json:"bounds,omitempty"`
	Outcome Outcome         `json:"outcome"`
	Message string          `json:"message"`
	// Detail is Message without the text of Err, for a caller that reports Err by itself.
	Detail string `json:"-"`
	// Fix is a next command, if there is one, quoted for a POSIX shell.
	Fix string `json:"fix,omitempty"`
	// Warnings are about what may happen later.
	Warnings []string `json:"warnings,omitempty"`

	// Generation is the ServiceScale's, and the one that WorkflowStatus speaks for.
	Generation     int64                   `json:"generation,omitempty"`
	WorkflowStatus v1alpha1.WorkflowStatus `json:"workflowStatus,omitempty"`
	// Reason is that of the Ready condition, such as "DataLossWithheld".
	Reason string `json:"reason,omitempty"`
	// Overwrote is whoever had set the count that this change replaced, if it
	// was not a reconciler.
	Overwrote *inspect.Writer `json:"overwrote,omitempty"`
	// Repair is the drift repair that followed the write, if one was needed.
	Repair *heal.Repair `json:"repair,omitempty"`

	// StaleReads counts the views that proved out of date and were read again.
	StaleReads int `json:"-"`
	// Err is the cause when something went wrong.
	Err error `json:"-"`

	written writtenIntents
}

// writtenIntents is what the caller wrote, for Wait to verify.
type writtenIntents struct {
	intent.Edit
	serviceScale workload.Meta
	// seeds marks an autoscaler intent that is the autoscaler's to change.
	seeds bool
}

func (o *Options) forPlan() plan.Options {
	return plan.Options{
		AllowDowntime: o.AllowDowntime, AllowDataLoss: o.AllowDataLoss, Overwrite: o.Overwrite,
		BackOff: o.BackOff, Defer: o.Defer, DryRun: o.DryRun != DryRunNone,
	}
}
