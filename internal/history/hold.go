package history

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// frozen is a hold under which nothing is confirmed, and the waiting starts over.
const frozen time.Duration = -1

// heldFindings keeps a workload's findings from flickering.
type heldFindings []heldFinding

type heldFinding struct {
	inspect.Finding
	confirmed bool
	// doubted is since when the reports have disagreed with confirmed.
	doubted time.Time
}

type findingNews struct {
	appeared, cleared []inspect.Finding
	// undecidedUntil is when to look again; zero if nothing is in doubt.
	undecidedUntil time.Time
}

// update takes the findings of the latest report.
func (h *heldFindings) update(found []inspect.Finding, now time.Time, hold time.Duration) (news findingNews) {
	present := h.match(found)
	var kept heldFindings
	for i, f := range *h {
		if present[i] == f.confirmed || hold == frozen {
			f.doubted = time.Time{}
		} else if f.doubted.IsZero() {
			f.doubted = now
		}
		switch decided := f.doubted.Add(hold); {
		case present[i] == f.confirmed:
		case hold == frozen:
			news.undecidedUntil = now
		case now.Before(decided):
			if news.undecidedUntil.IsZero() || decided.Before(news.undecidedUntil) {
				news.undecidedUntil = decided
			}
		case present[i]:
			f.confirmed, f.doubted, news.appeared = true, time.Time{}, append(news.appeared, f.Finding)
		default:
			f.confirmed, news.cleared = false, append(news.cleared, f.Finding)
		}
		if present[i] || f.confirmed {
			kept = append(kept, f)
		}
	}
	*h = kept
	return news
}

// match takes in each finding's latest wording, adds the new ones, and says
// which are present. A finding stays the same while the numbers in it move.
func (h *heldFindings) match(found []inspect.Finding) map[int]bool {
	present := map[int]bool{}
	found = slices.Clone(found)
	for _, isSame := range []func(a, b inspect.Finding) bool{
		func(a, b inspect.Finding) bool { return a == b },
		func(a, b inspect.Finding) bool { return a.Code == b.Code && a.Severity == b.Severity },
	} {
		for i := range *h {
			held := &(*h)[i]
			if j := slices.IndexFunc(found, func(f inspect.Finding) bool { return isSame(held.Finding, f) }); j >= 0 && !present[i] {
				held.Finding, present[i] = found[j], true
				found = slices.Delete(found, j, j+1)
			}
		}
	}
	for _, f := range found {
		present[len(*h)] = true
		*h = append(*h, heldFinding{Finding: f})
	}
	return present
}

// confirmedFindings returns the findings to show, worst first.
func (h *heldFindings) confirmedFindings() []inspect.Finding {
	findings := []inspect.Finding{}
	for _, f := range *h {
		if f.confirmed {
			findings = append(findings, f.Finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b inspect.Finding) int { return b.Severity.Compare(a.Severity) })
	return findings
}
