package inspect

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxEvidence bounds a report's Evidence.
const maxEvidence = 50

// evidence returns what the objects around the workload say, the relevant first.
// What the rest of a report has quoted already is not relevant again.
func (e *examination) evidence(report *Report) []Evidence {
	var items []evidence.Item
	for _, w := range append([]*workload.Workload{e.workload}, e.ownedWorkloads()...) {
		items = append(items, evidence.Gather(e.inv, w, report.HasProblem())...)
	}
	said := report.gists()
	var relevant, others []Evidence
	isListed := map[string]bool{}
	for _, item := range items {
		described := Evidence{About: item.About.String(), Message: item.Message, Time: item.Time.UTC()}
		switch {
		case isListed[item.Message]:
		case item.IsRelevant && !repeats(item.Quote, said):
			described.Relevant = true
			relevant = append(relevant, described)
			said = append(said, text.Gist(item.Message))
		default:
			others = append(others, described)
		}
		isListed[item.Message] = true
	}
	return firstOf(slices.Concat(relevant, others), maxEvidence)
}

// gists returns the gist of each finding, party's note and unready pod's detail.
func (r *Report) gists() (gists []string) {
	for _, finding := range r.Findings {
		gists = append(gists, text.Gist(finding.Message))
	}
	for _, party := range r.Parties {
		gists = append(gists, text.Gist(party.Note))
	}
	for _, group := range r.UnreadyPods {
		gists = append(gists, text.Gist(group.Detail))
	}
	return gists
}

// repeats reports whether one of the gists has the end of a quotation. Each component that
// passes an error on puts its own words first, so the end is where the cause is.
func repeats(quote string, gists []string) bool {
	const lengthOfEnd, lengthOfStart = 48, 120
	gist := strings.TrimPrefix(text.Gist(quote), "Error: ")
	gist = strings.TrimPrefix(gist, "Error creating: ")
	end := gist[max(len(gist)-lengthOfEnd, 0):]
	// A long message may have been cut, and then its start must do.
	start := gist[:min(len(gist), lengthOfStart)]
	return gist != "" && slices.ContainsFunc(gists, func(said string) bool {
		return strings.Contains(said, end) || strings.Contains(said, start)
	})
}
