package screen

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLongLinesAreFolded(t *testing.T) {
	const width = 20
	for name, tc := range map[string]struct {
		block string
		want  []string
	}{
		"nothing":          {block: ""},
		"lines that fit":   {block: "one\ntwo\n", want: []string{"one", "two"}},
		"at a comma first": {block: "alpha bravo, cd ef ghijk", want: []string{"alpha bravo, ", "      cd ef ghijk"}},
		"else at a space":  {block: "a, alpha bravo charlie", want: []string{"a, alpha bravo ", "      charlie"}},
		"else in a word":   {block: "a bcdefghijklmnopqrstuvw", want: []string{"a bcdefghijklmnopqrs", "      tuvw"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, linesOf(tc.block, width)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
