package parallel

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on the clock of synctest, so their durations are exact and cost nothing.

func TestEachRunsAtMostLimitAtATime(t *testing.T) {
	for name, test := range map[string]struct {
		limit, items int
		wantRounds   int
	}{
		"no items":              {limit: 3, items: 0, wantRounds: 0},
		"fewer than the limit":  {limit: 3, items: 2, wantRounds: 1},
		"one more than allowed": {limit: 3, items: 4, wantRounds: 2},
		"one at a time":         {limit: 1, items: 5, wantRounds: 5},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var finished atomic.Int64
				start := time.Now()
				Each(test.limit, make([]struct{}, test.items), func(struct{}) {
					time.Sleep(time.Second)
					finished.Add(1)
				})
				if rounds := int(time.Since(start) / time.Second); rounds != test.wantRounds {
					t.Errorf("took %d rounds, want %d", rounds, test.wantRounds)
				}
				if got := int(finished.Load()); got != test.items {
					t.Errorf("%d of %d items were done", got, test.items)
				}
			})
		})
	}
}

func TestMapKeepsTheOrderOfTheItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		firstEndsLast := []time.Duration{3 * time.Second, 2 * time.Second, time.Second}
		got := Map(3, firstEndsLast, func(duration time.Duration) string {
			time.Sleep(duration)
			return duration.String()
		})
		if want := []string{"3s", "2s", "1s"}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestDoRunsFunctionsThatWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		channel := make(chan string)
		var received string
		Do(
			func() { received = <-channel },
			func() { channel <- "hello" },
		)
		if received != "hello" {
			t.Errorf("received %q", received)
		}
	})
}
