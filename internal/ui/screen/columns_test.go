package screen

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestANarrowScreenLosesTheLeastUsefulColumns(t *testing.T) {
	shape := tableShape{nameWidth: 30, hasIntents: true, largestCount: 20}
	for width, want := range map[int][]string{
		120: {"NAME", "WANT", "CUR", "RDY", "SIZES", "INTENTS", "LAST WRITER", "FINDING"},
		80:  {"NAME", "WANT", "CUR", "RDY", "SIZES", "LAST WRITER", "FINDING"},
		65:  {"NAME", "WANT", "RDY", "SIZES", "LAST WRITER", "FINDING"},
		58:  {"NAME", "WANT", "RDY", "LAST WRITER", "FINDING"},
		45:  {"NAME", "WANT", "RDY", "FINDING"},
	} {
		columns := shape.columns(width)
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
