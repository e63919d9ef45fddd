package live

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// A hold is how long a finding must be present, or absent, before it is reported as appeared or cleared.
const (
	// holdFor is the usual hold. Each kind has its own watch, so the kinds often disagree for a moment.
	holdFor = time.Second
	// noHold confirms at once.
	noHold time.Duration = 0
	// frozen confirms nothing, and makes the waiting start over.
	frozen time.Duration = -1
)

// heldFindings keeps a workload's findings from flickering.
type heldFindings []heldFinding

type heldFinding struct {
	inspect.Finding
	// isPresent is set if the latest report has the finding.
	isPresent bool
	// isConfirmed is set if the finding is shown.
	isConfirmed bool
	// doubtedSince is when isPresent began to differ from isConfirmed; zero while they agree.
	doubtedSince time.Time
}

// findingNews is what one report has changed.
type findingNews struct {
	appeared, cleared []inspect.Finding
	// undecidedUntil is when to examine the workload again; zero if no finding is waiting for its hold to end.
	undecidedUntil time.Time
}

// examineAgainBy sets undecidedUntil to a time, unless it is already sooner.
func (n *findingNews) examineAgainBy(at time.Time) {
	if n.undecidedUntil.IsZero() || at.Before(n.undecidedUntil) {
		n.undecidedUntil = at
	}
}

// update takes the findings of the latest report, and returns those that have now appeared or cleared.
func (h *heldFindings) update(found []inspect.Finding, now time.Time, hold time.Duration) findingNews {
	h.markPresent(found)
	var news findingNews
	for i := range *h {
		(*h)[i].decide(now, hold, &news)
	}
	*h = slices.DeleteFunc(*h, func(held heldFinding) bool { return !held.isPresent && !held.isConfirmed })
	return news
}

// decide marks the finding as appeared or cleared, once it has been present or absent for as long as hold, and
// adds it to news. Until then it notes in news when to examine the workload again.
func (f *heldFinding) decide(now time.Time, hold time.Duration, news *findingNews) {
	if f.isPresent == f.isConfirmed {
		f.doubtedSince = time.Time{}
		return
	}
	if hold == frozen {
		f.doubtedSince = time.Time{}
		news.examineAgainBy(now)
		return
	}
	if f.doubtedSince.IsZero() {
		f.doubtedSince = now
	}
	if decidedAt := f.doubtedSince.Add(hold); now.Before(decidedAt) {
		news.examineAgainBy(decidedAt)
		return
	}
	f.isConfirmed = f.isPresent
	f.doubtedSince = time.Time{}
	if f.isPresent {
		news.appeared = append(news.appeared, f.Finding)
	} else {
		news.cleared = append(news.cleared, f.Finding)
	}
}

// markPresent marks the held findings that were found again, and adds the new ones. A finding stays the same
// while the numbers in its message move, so a code and a severity match where no whole finding does.
func (h *heldFindings) markPresent(found []inspect.Finding) {
	for i := range *h {
		(*h)[i].isPresent = false
	}
	unmatched := slices.Clone(found)
	unmatched = h.match(unmatched, func(a, b inspect.Finding) bool { return a == b })
	unmatched = h.match(unmatched, func(a, b inspect.Finding) bool { return a.Code == b.Code && a.Severity == b.Severity })
	for _, finding := range unmatched {
		*h = append(*h, heldFinding{Finding: finding, isPresent: true})
	}
}

// match pairs each held finding that is not yet present with a finding of the report, whose
// wording it takes over. It returns the findings of the report that are left unpaired.
func (h *heldFindings) match(found []inspect.Finding, isSame func(a, b inspect.Finding) bool) []inspect.Finding {
	for i := range *h {
		held := &(*h)[i]
		if held.isPresent {
			continue
		}
		same := slices.IndexFunc(found, func(finding inspect.Finding) bool { return isSame(held.Finding, finding) })
		if same >= 0 {
			held.Finding = found[same]
			held.isPresent = true
			found = slices.Delete(found, same, same+1)
		}
	}
	return found
}

// confirmed returns the findings to show, worst first.
func (h *heldFindings) confirmed() []inspect.Finding {
	findings := []inspect.Finding{}
	for _, held := range *h {
		if held.isConfirmed {
			findings = append(findings, held.Finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b inspect.Finding) int { return b.Severity.Compare(a.Severity) })
	return findings
}
