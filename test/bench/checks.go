package main

import (
	"fmt"
	"slices"
	"strings"
)

// outputCheck fails if a contender's output shows that it did not do the whole job.
type outputCheck func(output string) error

// marksStuck checks that the rows of the plugin's table which hold a word are the fleet's stuck Deployments.
func (f fleet) marksStuck(word string) outputCheck {
	return func(output string) error {
		var found []string
		for line := range strings.Lines(output) {
			if cells := strings.Fields(line); slices.Contains(cells, word) {
				found = append(found, cells[0]+"/"+strings.TrimPrefix(cells[1], "deployment/"))
			}
		}
		return f.checkStuck(found)
	}
}

// listsStuck checks that the output is NAMESPACE/NAME of each stuck Deployment.
func (f fleet) listsStuck(output string) error { return f.checkStuck(strings.Fields(output)) }

func (f fleet) checkStuck(found []string) error {
	slices.Sort(found)
	if !slices.Equal(found, f.stuck()) {
		return fmt.Errorf("found %d stuck Deployments, not the %d that were seeded: %.200v", len(found), len(f.stuck()), found)
	}
	return nil
}

func anyOutput(string) error { return nil }

func mentions(word string) outputCheck {
	return func(output string) error {
		if !strings.Contains(output, word) {
			return fmt.Errorf("the output lacks %q", word)
		}
		return nil
	}
}

func occurs(word string, times int) outputCheck {
	return func(output string) error {
		if n := strings.Count(output, word); n != times {
			return fmt.Errorf("the output has %q %d times, not %d", word, n, times)
		}
		return nil
	}
}

func allOf(checks ...outputCheck) outputCheck {
	return func(output string) error {
		for _, check := range checks {
			if err := check(output); err != nil {
				return err
			}
		}
		return nil
	}
}
