package history

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// A revision is dated by Helm's own clock, before its hooks run.
const helmEarly, helmLate = 5 * time.Second, time.Minute

// release is the revisions that may have written a workload, oldest first.
type release struct {
	*workload.Workload
	revisions []*workload.HelmRevision
}

func releaseOf(inv *inventory.Inventory, w *workload.Workload) release {
	name, _ := tools.HelmRelease(w)
	revisions := slices.DeleteFunc(inv.HelmRevisions(w.Ref), func(r *workload.HelmRevision) bool {
		return r.Release != name || r.Workloads[w.Ref].Conflict != ""
	})
	slices.Reverse(revisions)
	return release{w, revisions}
}

func (r release) count(i int) *int32 { return r.revisions[i].Workloads[r.Ref].Replicas }

// follows is false if the revision before was not read.
func (r release) follows(i int) bool {
	return i > 0 && r.revisions[i-1].Number == r.revisions[i].Number-1
}

func (r release) writer(i int, basis inspect.Basis) *Writer {
	return &Writer{Basis: basis, Name: tools.Helm.Title(r.Workload), Revision: r.revisions[i].Number}
}

// name gives each change that a revision made its number, and returns the others' indexes.
func (r release) name(changes []*Entry) (unused []int) {
	for i, revision := range r.revisions {
		// With no count, a revision that takes it out leaves the default.
		count, takesOut := r.count(i), i == 0 || r.count(i-1) != nil
		found := slices.IndexFunc(changes, func(e *Entry) bool {
			after := e.Time.Sub(revision.Time)
			// Of two with one count that are seconds apart, the first made the change.
			isNext := after > helmEarly && i+1 < len(r.revisions) && !e.Time.Before(r.revisions[i+1].Time.Truncate(time.Second)) && ptr.Equal(r.count(i+1), count)
			tool := tools.ByManager(e.Writer.Manager)
			switch {
			case e.To == nil || e.Writer.Revision > 0 || *e.To != ptr.Deref(count, 1) || after < -helmEarly || isNext:
				return false
			case tool != nil && tool.RunsHelm():
				return i+1 == len(r.revisions) || e.Time.Before(r.revisions[i+1].Time.Add(helmEarly))
			}
			return e.Writer.Basis == inspect.BasisUnknown && after <= helmLate && (count != nil || takesOut && i > 0)
		})
		switch {
		case found < 0:
			unused = append(unused, i)
		case changes[found].Writer.Basis == inspect.BasisUnknown:
			changes[found].Writer = r.writer(i, inspect.BasisInferred)
			changes[found].Writer.Why = fmt.Sprintf("revision %d was deployed then, and gives this count", revision.Number)
		default:
			changes[found].Writer.Revision = revision.Number
		}
	}
	return unused
}

// changes are the revisions whose count is not that of the one before. They are only
// possible, since someone may have scaled the workload to it first.
func (r release) changes(inv *inventory.Inventory, indexes []int) (changes []*Entry) {
	subject := inv.Subject(r.Ref)
	for _, i := range indexes {
		revision := r.revisions[i]
		e := about(&subject, TypeScaled, revision.Time)
		e.Source, e.To, e.Writer = SourceHelm, new(ptr.Deref(r.count(i), 1)), r.writer(i, inspect.BasisRecorded)
		e.Writer.Manager = tools.Helm.Managers[0]
		switch age := revision.Time.Sub(r.Created); {
		case revision.Number == 1 && age <= helmEarly && age >= -helmLate:
			e.Type = TypeCreated
		case !r.follows(i) || ptr.Equal(r.count(i), r.count(i-1)) || age < 0:
			continue
		default:
			e.Possible = true
		}
		changes = append(changes, e)
	}
	return changes
}
