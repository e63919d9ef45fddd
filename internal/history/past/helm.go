package past

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// mergeRevisions names the Helm revision in the writer of each known change that one made.
// It returns the changes that the other revisions suggest.
func mergeRevisions(inv *inventory.Inventory, w *workload.Workload, known []*history.Entry) []*history.Entry {
	release := writer.ReleaseOf(inv, w)
	if len(release) == 0 {
		return nil
	}
	changes := make([]writer.Change, len(known))
	for i, e := range known {
		changes[i] = e.Change()
	}
	attributed, unmatched := release.Attribute(changes)
	for i, change := range attributed {
		known[i].Writer = new(change.Writer)
	}

	var suggested []*history.Entry
	for _, revision := range unmatched {
		if e := changeInRevision(inv, w, revision); e != nil {
			suggested = append(suggested, e)
		}
	}
	return suggested
}

// changeInRevision returns the creation or the scale that a revision suggests, or nil. A scale
// is only possible, since someone may have scaled the workload to that count first.
func changeInRevision(inv *inventory.Inventory, w *workload.Workload, revision *writer.Revision) *history.Entry {
	e := history.NewEntry(history.TypeScaled, inv.Subject(w.Ref), revision.Time)
	e.Source = history.SourceHelm
	e.To = new(revision.Count())
	e.Writer = new(revision.Writer())
	switch {
	case revision.Created(w):
		e.Type = history.TypeCreated
	case revision.HasNewCount() && !revision.Time.Before(w.Created):
		e.Possible = true
	default:
		return nil
	}
	return e
}
