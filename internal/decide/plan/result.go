package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Outcome is what became of a change. pkg/apply documents the values.
type Outcome string

// The values of Outcome.
const (
	OutcomePlanned   Outcome = "Planned"
	OutcomeScaled    Outcome = "Scaled"
	OutcomeUnchanged Outcome = "Unchanged"
	OutcomeDeferred  Outcome = "Deferred"
	OutcomeSkipped   Outcome = "Skipped"
	OutcomeFailed    Outcome = "Failed"
)

// Result is what there is to say about one workload, of a plan or of a run.
type Result struct {
	Outcome  Outcome
	From, To *int32
	Reason   string
	// Notes are about this change, and Warnings about what may happen later.
	Notes, Warnings []string
	Fix             string
	Err             error
	// Intents is the view to list the intents from; nil if they are not to be listed.
	Intents *inventory.Inventory
}

// NewResult says that nothing changes.
func NewResult(view *inventory.Inventory, target workload.Ref) Result {
	r := Result{Outcome: OutcomeUnchanged}
	if w := view.Workload(target); w != nil {
		r.From, r.To = new(w.Replicas), new(w.Replicas)
	}
	return r
}

// Note adds a sentence, once.
func (r *Result) Note(sentence string) { r.Notes = appendNew(r.Notes, sentence) }

// Warn adds a warning, once.
func (r *Result) Warn(warning string) { r.Warnings = appendNew(r.Warnings, warning) }

func appendNew(list []string, s string) []string {
	if s == "" || slices.Contains(list, s) {
		return list
	}
	return append(slices.Clip(list), s)
}

// Fail records an error, if there is one.
func (r *Result) Fail(err error) {
	if err != nil {
		r.Outcome, r.Err = OutcomeFailed, err
	}
}

// Skip records why a write is withheld.
func (r *Result) Skip(blocker *Progress) {
	r.Outcome, r.Reason, r.Fix = OutcomeSkipped, blocker.Reason, blocker.Fix
	r.Note(blocker.Message)
}

// Detail joins the notes.
func (r *Result) Detail() string { return strings.Join(r.Notes, "; ") }

// Message is Detail followed by the error.
func (r *Result) Message() string {
	if r.Err == nil {
		return r.Detail()
	}
	return strings.Join(appendNew(r.Notes, r.Err.Error()), "; ")
}

// Describe gives the result the plan's count and intents.
func (p *Plan) Describe(r *Result) {
	// What an autoscaler or an owner does between two looks is not this change's doing.
	isLeftToOthers := p.BoundsPlan != nil || p.AtRest
	if p.Target != nil && (r.From == nil || isLeftToOthers && ptr.Equal(r.From, r.To)) {
		r.From = new(p.Target.Replicas)
	}
	r.To, r.Intents = r.From, nil
	// A duplicate's view would list the other ServiceScale's intents.
	if p.Blocker == nil || p.Blocker.Reason != ReasonDuplicateTarget {
		if r.Intents = p.View; p.Unread != nil {
			r.To = nil
		} else if p.Resolution.Err == nil {
			r.To = new(p.Count())
		}
	}
}

// DescribeBlocker gives the result the blocker's outcome, if there is a blocker.
func (p *Plan) DescribeBlocker(r *Result) bool {
	switch {
	case p.Blocker == nil:
		return false
	case p.Blocker.Reason == ReasonCountRefused:
		r.Reason = p.Blocker.Reason
		r.Fail(p.Resolution.Err)
	default:
		r.Skip(p.Blocker)
	}
	return true
}

// Preview gives the result of not carrying the plan out.
func (p *Plan) Preview(r *Result) {
	p.Describe(r)
	if p.DescribeSeed(r); p.BoundsWrite() != nil {
		p.DescribeBounds(r)
	}
	if p.DescribeBlocker(r) {
		return
	}
	if p.IsOutOfSync(p.Target) || p.InitialAutoscalerCount != nil {
		r.Outcome = OutcomePlanned
	}
	if p.Resizes() {
		p.DescribeResize(r)
	}
	if p.returnsToRaisedCount() {
		r.To = new(p.Resolution.Count)
		r.Skip(p.withheld(scaledTo(p.Resolution.Count), Harms{{Reason: ReasonOverwrite, Flag: flagOverwrite, Description: raisedByPerson(*p.RaisedTo)}}))
	}
}

// DescribeResize says what else the resize does.
func (p *Plan) DescribeResize(r *Result) {
	if p.Diagnosis.Blocked {
		r.Note("the resize " + p.opts.tense("released", "would release") + " its stuck rollout: " + p.Diagnosis.Waiting)
	}
	if p.Target.DeletesClaims && p.Count() < p.Target.Replicas {
		r.Note(dataLoss(p.Target.Replicas, p.Count()))
	}
	if p.returnsToRaisedCount() {
		r.Note(fmt.Sprintf("it %s to %d", p.opts.tense("returned", "would return"), p.Count()))
	}
	// A manifest that only agrees with the reconciler's count leaves that its last writer.
	if p.WasSetByOther() && !p.wasSetByReconciler() {
		r.Note(fmt.Sprintf("this %s the count of %d that %s had set", p.opts.tense("replaced", "would replace"), p.Target.Replicas, p.lastWriter()))
	}
	warnOfNeighbours(r, p.Target)
	warnOfHelmCount(r, p.Target)
	if why := drift.WhyResizeIsHalted(p.View, p.Target); why != "" {
		r.Warn("its pods stay as they are: " + why)
	}
	if p.lacksRolloutReplicaSets() {
		r.Warn("without the right to list replicasets, drift that the resize leaves is not repaired, and readiness goes by the Rollout's status")
	}
}

// warnOfNeighbours names the tools that will revert a write.
func warnOfNeighbours(r *Result, w *workload.Workload) {
	if w != nil {
		r.Warn(tools.WhyReverted(w))
	}
}
