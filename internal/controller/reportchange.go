package controller

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

const unknownWriter = "an unknown writer"

// reportChange puts the result of a reconcile in the log and the metrics.
func (t *term) reportChange(serviceScale *workload.ServiceScale, change *apply.Change) {
	target := serviceScale.Target()
	log := t.logAbout(target).With("serviceScale", serviceScale.Name, "generation", change.Generation)
	t.metrics.countChange(change)
	t.reportWrite(log, target, change)
	if change.Repair != nil {
		t.reportRepair(target, change.Repair)
	}
	for _, warning := range change.Warnings {
		log.Warn("Reconciled with a warning", "warning", warning)
	}

	if change.GoesAhead() {
		t.reported.forget(target)
		return
	}
	if !t.reported.recordIfNew(target, serviceScale.Name+change.Message) {
		return
	}
	if change.Outcome == apply.Skipped {
		log.Warn("Left as it is", "reason", change.Reason, "message", change.Message)
	} else {
		log.Error("Cannot reconcile", "err", change.Message)
	}
}

// reportWrite logs what a reconcile wrote, if anything. A write that reverted
// another writer also counts as a round in a possible fight with that writer.
func (t *term) reportWrite(log *slog.Logger, target workload.Ref, change *apply.Change) {
	bounds := change.Bounds
	switch {
	case revertsBounds(change):
		writer := cmp.Or(bounds.ChangedBy.Name, unknownWriter)
		log.Warn("Applied the intents over bounds that something else wrote",
			"writer", writer, "autoscaler", bounds.Autoscaler, "min", bounds.Desired.Min, "max", bounds.Desired.Max)
		theirs, ours := contestedBound(bounds)
		t.conflictBackoffs.recordRevert(target, writer, theirs, ours, time.Now())
	case revertsCount(change):
		writer := cmp.Or(change.Overwrote.Name, change.Overwrote.Manager, unknownWriter)
		log.Warn("Reverted a count that something else wrote", "writer", writer, "from", *change.From, "to", *change.To)
		t.conflictBackoffs.recordRevert(target, writer, *change.From, *change.To, time.Now())
	case change.Outcome == apply.Scaled:
		log.Info("Scaled", logAttributesOf(change)...)
	case change.Outcome == apply.Unchanged && bounds != nil && bounds.Current != bounds.Desired:
		log.Info("Changed bounds", "autoscaler", bounds.Autoscaler, "min", bounds.Desired.Min, "max", bounds.Desired.Max)
	}
}

// revertsBounds reports whether a change wrote over bounds that something else had changed.
func revertsBounds(change *apply.Change) bool {
	wasWritten := change.Outcome != apply.Skipped && change.Err == nil
	return wasWritten && change.Bounds != nil && change.Bounds.ChangedBy != nil
}

// revertsCount reports whether a change wrote over a count that something else had set.
func revertsCount(change *apply.Change) bool {
	return change.Overwrote != nil && change.From != nil && change.To != nil
}

// contestedBound returns the other writer's value and the controller's for the bound on which they differ.
func contestedBound(bounds *inspect.Bounds) (theirs, ours int32) {
	switch {
	case bounds.Current.Min != bounds.Desired.Min:
		return bounds.Current.Min, bounds.Desired.Min
	case bounds.Current.Max != bounds.Desired.Max:
		return bounds.Current.Max, bounds.Desired.Max
	}
	// Only the idle count was put back. Any two numbers that differ will do to detect a fight.
	return 0, bounds.Desired.Max
}

// logAttributesOf returns a change's counts and message, where it has them, as keys and values for the log.
func logAttributesOf(change *apply.Change) []any {
	var attributes []any
	if change.From != nil && change.To != nil {
		attributes = append(attributes, "from", *change.From, "to", *change.To)
	}
	if change.Message != "" {
		attributes = append(attributes, "message", change.Message)
	}
	return attributes
}

// logAbout returns a logger whose lines name a workload.
func (t *term) logAbout(target workload.Ref) *slog.Logger {
	return t.Log.With("namespace", target.Namespace, "workload", target.String())
}
