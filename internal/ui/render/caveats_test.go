package render

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

func TestEachCaveatIsSaidOnceForAllContexts(t *testing.T) {
	reaches := func(reach time.Duration) history.Caveat {
		return history.Caveat{Problem: "There are no older versions.", Reach: reach, Advice: "Read the log."}
	}
	forbidden := history.Caveat{Problem: "Events could not be read.", Advice: "Read the log."}
	got := Caveats([]string{"east", "north", "west"}, map[string][]history.Caveat{
		"east":  {reaches(9 * time.Minute), forbidden},
		"north": {reaches(4 * time.Minute)},
		"west":  {reaches(5 * time.Minute), forbidden},
	})
	want := []string{
		"Changes more than 4m ago may be missing. There are no older versions.",
		"Events could not be read. That is in east and west.",
		"Read the log.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
