// Package undo reverses the last change of a workload's size that was not an autoscaler following its metrics.
//
// It finds that change in the workload's history (change.go, find.go), works out the size before it
// (earlier.go), and decides by who made it (decide.go).
//
// A person's change is written back. A manifest's is covered by the intent undo, since the
// next deploy would repeat it. An intent's is left for unset or failback. Only this file does I/O.
package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Request is what the user asks of an undo. The zero value reverses the last change as the history has it.
type Request struct {
	// To is the count to go back to, in place of the one on record.
	To *int32
	// CoversDrop says to go back to the count before a drop, even if it fell in several steps.
	// Such an undo lowers nothing, and leaves a workload alone once it is out of the drop.
	CoversDrop bool
	// DroppedFrom is for CoversDrop. It is the count before a drop that the caller saw, in case the cluster has lost its record.
	DroppedFrom *int32
	// Reason and Lifetime are for the intent, if one is set.
	Reason   string
	Lifetime time.Duration
	// IsOneOfSeveral says that the command covers several clusters. Their last changes
	// may be unrelated, so a shrink then takes permission.
	IsOneOfSeveral bool
}

// Op returns the action.Op that undoes a workload's last change. It reads the past once for each
// snapshot, so that a run reverses the change that its preview showed.
func Op(request Request) action.Op {
	pastOf := action.OncePerSnapshot(readPast)
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		w := snap.Workload(ref)
		if w == nil {
			return failed(snap, ref, errors.New("it could not be read, so its last change is not known"))
		}
		read := pastOf(ctx, c, snap)
		if read.err != nil {
			return failed(snap, ref, fmt.Errorf("cannot read its history: %w", read.err))
		}
		permissions := plan.Options{Overwrite: opts.Overwrite, Defer: opts.Defer}
		d := decide(snap, w, read.of(ref), request, permissions)
		change := d.carryOut(ctx, c, snap, ref, opts)
		return d.explain(change, snap.Origin().Command("", "servicescale", "install"))
	}
}

// pastOfSnapshot is the history of each workload in a snapshot, or why it could not be read.
type pastOfSnapshot struct {
	entries map[workload.Ref][]*history.Entry
	drops   map[workload.Ref]drop.Drop
	err     error
}

func (p pastOfSnapshot) of(ref workload.Ref) record {
	r := record{entries: p.entries[ref]}
	if found, hasDropped := p.drops[ref]; hasDropped {
		r.drop = &found
	}
	return r
}

func readPast(ctx context.Context, c *cluster.Client, snap *inventory.Inventory) pastOfSnapshot {
	found, err := past.OfSelection(ctx, c, snap)
	if err != nil {
		return pastOfSnapshot{err: err}
	}
	entries := map[workload.Ref][]*history.Entry{}
	for _, e := range found.Changes() {
		entries[e.Key().Ref] = append(entries[e.Key().Ref], e)
	}
	return pastOfSnapshot{entries: entries, drops: found.Falls().Drops()}
}

func failed(snap *inventory.Inventory, ref workload.Ref, err error) apply.Change {
	result := plan.NewResult(snap, ref)
	result.Fail(err)
	return apply.NewChange(snap, ref, result)
}

// carryOut makes the decision's write, or previews it in a dry run.
func (d *decision) carryOut(
	ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options,
) apply.Change {
	switch d.method {
	case writesBack:
		return apply.WriteBack(ctx, c, snap, ref, d.size, opts)
	case setsIntent:
		opts.Internal.Repairs = &d.repair
		return apply.Set(ctx, c, snap, ref, v1alpha1.IntentUndo, d.intent, opts)
	case reconciles:
		// To undo a person's count is to overwrite it.
		opts.Overwrite = true
		return apply.Reconcile(ctx, c, snap, ref, opts)
	case writesNothing:
		if d.refusal == nil {
			return apply.WriteBack(ctx, c, snap, ref, plan.Size{Replicas: snap.Workload(ref).Replicas}, opts)
		}
	}
	result := plan.NewResult(snap, ref)
	result.Skip(d.refusal)
	return apply.NewChange(snap, ref, result)
}

// explain puts what had happened before a change's notes and, if the change goes ahead, what is left to do after them.
// install is the command that installs the CRD.
func (d *decision) explain(change apply.Change, install string) apply.Change {
	if d.happened != "" {
		change.Notes = slices.Concat([]string{d.happened}, change.Notes)
	}
	if errors.Is(change.Err, apply.ErrNotInstalled) {
		change.Note("the next deploy would repeat that, so it takes an intent, and the cluster lacks the CRD")
		change.Fix = install
	}
	if change.GoesAhead() {
		change.Note(d.advice)
		change.Fix = d.fix
	}
	change.Message = change.Summary()
	return change
}
