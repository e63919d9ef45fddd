package apply

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Outcome is what became of a change.
type Outcome = plan.Outcome

// The values of Outcome.
const (
	Planned   = plan.OutcomePlanned
	Scaled    = plan.OutcomeScaled
	Unchanged = plan.OutcomeUnchanged
	// Deferred means that the ServiceScale is written and the target awaits the controller.
	Deferred = plan.OutcomeDeferred
	// Skipped means that a write was withheld; Reason and Message say why.
	Skipped = plan.OutcomeSkipped
	// Failed has an Err, unless it is a Wait whose answer was no.
	Failed = plan.OutcomeFailed
)

// Result is the part of a Change that a dry run and a write have in common. These
// of its fields are for callers:
//
//	Outcome  Outcome
//	From     *int32    the count before; nil if the target could not be read
//	To       *int32    the count after, or the count that was withheld or deferred
//	Reason   string    the reason of the Ready condition, such as "DataLossWithheld"
//	Fix      string    a next command, if there is one, quoted for a POSIX shell
//	Warnings []string  what may happen later
//	Err      error     the cause when something went wrong
type Result = plan.Result

// Change is what was or would be done to one workload. Its text comes from the
// cluster unescaped, so clean it before it reaches a terminal.
type Change struct {
	metav1.TypeMeta `json:",inline"`
	inspect.Subject `json:",inline"`
	Result          `json:",inline"`

	// Message says what happened, and ends with the text of Err.
	Message string           `json:"message"`
	Intents []inspect.Intent `json:"intents"`
	// Bounds is set if an autoscaler targets the workload. Its Current are those from before the change.
	Bounds *inspect.Bounds `json:"bounds,omitempty"`

	// Generation is the ServiceScale's generation that WorkflowStatus describes.
	Generation     int64                   `json:"generation,omitempty"`
	WorkflowStatus v1alpha1.WorkflowStatus `json:"workflowStatus,omitempty"`
	// Overwrote is whoever had set the count that this change replaced, if it
	// was not a reconciler.
	Overwrote *inspect.Writer `json:"overwrote,omitempty"`
	// Repair is the drift repair that followed the write, if one was needed.
	Repair *heal.Repair `json:"repair,omitempty"`
	// Fit says how many pods will find a node, if the change adds any. Only the plugin's commands set it.
	Fit *inspect.Fit `json:"fit,omitempty"`
	// OtherPods is set by NameOtherPods, after a wait for a count of 0.
	OtherPods *OtherPods `json:"otherPods,omitempty"`

	// Internal is for this module's own commands. It may change in any release.
	Internal changeRecord `json:"-"`
}

// changeRecord is what a Change remembers for the controller's metrics and for Wait.
type changeRecord struct {
	// StaleReads counts the views that proved out of date and were read again.
	StaleReads int

	// edit has the intents that Wait expects: those that the caller set or unset, and any that Wait was told to follow.
	edit intent.Edit
	// serviceScale identifies the ServiceScale that the caller last read or wrote. Its UID is empty if there was none.
	serviceScale workload.Meta
	// isManifest marks an edit from a manifest, whose autoscaler intent is only a first number for the autoscaler.
	isManifest bool
	// isAwaitedStop marks the result of a wait for the pods of a count of 0 to go.
	isAwaitedStop bool
	// isDirect marks a write with no intent, which Wait follows on the workload alone.
	isDirect bool
}

// NewChange returns the Change that shows a result for a workload of the snapshot.
// It sends no request. A failover uses it to show the steps that it has planned.
func NewChange(snap *snapshot.Snapshot, target snapshot.Ref, result Result) Change {
	change := Change{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleChange"},
		Subject:  snap.Subject(target),
		Result:   result,
		Intents:  []inspect.Intent{},
	}
	change.deriveFromResult(target)
	return change
}

// deriveFromResult sets the fields that follow from the Result: the message and,
// if the Result has a view, the intents, bounds and generation in that view.
func (c *Change) deriveFromResult(target workload.Ref) {
	c.Message = c.Summary()
	view := c.View
	if view == nil {
		return
	}
	// Callers keep a Change for each of thousands of workloads, and need none of the views.
	c.View = nil

	report := inspect.Workload(view, target)
	c.Intents = report.Intents
	c.Generation = view.ServiceScale(target).Generation
	// Bounds that were recorded at the write show what the autoscaler had before it, so they stay while they apply.
	recordedBoundsApply := c.Bounds != nil && report.Bounds != nil && c.Bounds.Desired == report.Bounds.Desired
	if !recordedBoundsApply {
		c.Bounds = report.Bounds
	}
}
