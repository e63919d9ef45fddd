package render

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// evidence lists the first few items that are relevant, to keep "explain" to one screen, or in a wide style all of them.
func (s Style) evidence(all []inspect.Evidence) string {
	const most = 5
	var out strings.Builder
	shown := 0
	for _, item := range all {
		if !s.Wide && (!item.Relevant || shown == most) {
			break
		}
		words := item.Message
		if !item.Time.IsZero() {
			words = s.Relative(item.Time) + ": " + words
		}
		out.WriteString(s.wrap(indent, indent+indent, words))
		shown++
	}
	if more := len(all) - shown; more > 0 && shown > 0 {
		out.WriteString(indent + s.paint(palette.Faint, "-o wide shows "+text.Count(more, "more line")+".") + "\n")
	}
	return out.String()
}
