package render

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Caveats returns the lines that follow a history: each problem once, and then each piece of advice once. A problem
// that only some of the contexts have names those. The text is not escaped.
func Caveats(contexts []string, caveatsOf map[string][]history.Caveat) []string {
	var problems, advice []string
	affected := map[string][]string{}
	shortestReach := map[string]time.Duration{}
	for _, context := range contexts {
		for _, caveat := range caveatsOf[context] {
			if affected[caveat.Problem] == nil {
				problems = append(problems, caveat.Problem)
				shortestReach[caveat.Problem] = caveat.Reach
			}
			affected[caveat.Problem] = append(affected[caveat.Problem], context)
			shortestReach[caveat.Problem] = min(shortestReach[caveat.Problem], caveat.Reach)
			if caveat.Advice != "" && !slices.Contains(advice, caveat.Advice) {
				advice = append(advice, caveat.Advice)
			}
		}
	}
	var lines []string
	for _, problem := range problems {
		line := problem
		if reach := shortestReach[problem]; reach > 0 {
			line = fmt.Sprintf("Changes more than %s ago may be missing. %s", duration.HumanDuration(reach), problem)
		}
		if len(affected[problem]) < len(contexts) {
			line += " That is in " + text.Few(affected[problem]) + "."
		}
		lines = append(lines, line)
	}
	return append(lines, advice...)
}
