package render

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
)

func TestAlign(t *testing.T) {
	for name, tc := range map[string]struct {
		rows [][]string
		want []string
	}{
		"no rows":         {nil, []string{}},
		"ragged rows":     {[][]string{{"a", "b", "c"}, {"long"}, {"d", "e"}}, []string{"> a     b  c\n", "> long\n", "> d     e\n"}},
		"an empty column": {[][]string{{"a", "", "b"}, {"c", "", "d"}}, []string{"> a  b\n", "> c  d\n"}},
		"an empty row":    {[][]string{{"a", "b"}, {"", ""}, {"c", "d"}}, []string{"> a  b\n", ">\n", "> c  d\n"}},
		"cells stay whole": {
			[][]string{{"UP-TO-DATE", " two  spaces"}, {"12", "3"}}, []string{"> UP-TO-DATE   two  spaces\n", "> 12          3\n"},
		},
		"colour takes no room": {[][]string{{"\x1b[31mab\x1b[0m", "c"}, {"abc", "d"}}, []string{"> ab   c\n", "> abc  d\n"}},
		"wide characters":      {[][]string{{"東京", "a"}, {"b", "c"}}, []string{"> 東京  a\n", "> b     c\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			lines := Align("> ", 2, tc.rows)
			for i := range lines {
				lines[i] = ansi.Strip(lines[i])
			}
			if diff := cmp.Diff(tc.want, lines); diff != "" {
				t.Error(diff)
			}
		})
	}
}
