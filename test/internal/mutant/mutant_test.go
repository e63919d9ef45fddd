package mutant

import "testing"

func TestCheckNeedsTheTextExactlyOnce(t *testing.T) {
	const file = "test/internal/mutant/mutant.go"
	for _, c := range []struct {
		Mutant
		applies bool
	}{
		{Mutant{Name: "once", File: file, Old: "package mutant\n"}, true},
		{Mutant{Name: "gone", File: file, Old: "no such text"}, false},
		{Mutant{Name: "ambiguous", File: file, Old: "return"}, false},
		{Mutant{Name: "moved", File: "absent.go", Old: "return"}, false},
	} {
		if err := c.Check(t.Context()); (err == nil) != c.applies {
			t.Errorf("%s: got %v", c.Name, err)
		}
	}
}
