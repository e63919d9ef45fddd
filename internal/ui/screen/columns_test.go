package screen

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestANarrowScreenLosesTheLeastUsefulColumns(t *testing.T) {
	shape := tableShape{hasIntents: true, largestCount: 20}
	var names places
	names.learn(&Frame{Rows: []*Row{{Key: history.Key{Ref: workload.Deployment.Ref("shop", strings.Repeat("x", 30))}}}}, "")
	for width, want := range map[int][]string{
		120: {"NAME", "WANT", "CUR", "RDY", "SIZES", "INTENTS", "LAST WRITER", "FINDING"},
		80:  {"NAME", "WANT", "CUR", "RDY", "SIZES", "LAST WRITER", "FINDING"},
		66:  {"NAME", "WANT", "RDY", "SIZES", "LAST WRITER", "FINDING"},
		58:  {"NAME", "WANT", "RDY", "LAST WRITER", "FINDING"},
		45:  {"NAME", "WANT", "RDY", "FINDING"},
	} {
		columns := shape.columns(&names, width)
		var titles []string
		for _, c := range columns {
			titles = append(titles, c.title)
		}
		if diff := cmp.Diff(want, titles); diff != "" {
			t.Errorf("at a width of %d: %s", width, diff)
		}
		lastGap := columns[len(columns)-1].gap
		if used := gutter + widthOfColumns(columns) - lastGap; used != width {
			t.Errorf("the columns take %d of %d cells", used, width)
		}
	}
}
