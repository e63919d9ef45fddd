package apply

import (
	"errors"
	"testing"
)

func TestAWaitIsRepeatedOnlyAfterALateWriteAndNotForEver(t *testing.T) {
	const always = 100
	for name, tc := range map[string]struct {
		lateWrites int
		hasActed   bool
		err        error
		wantWaits  int
	}{
		"a timeout with no write":    {wantWaits: 1},
		"a write that was observed":  {lateWrites: 1, hasActed: true, wantWaits: 1},
		"a write just at the end":    {lateWrites: 1, wantWaits: 2},
		"intents that keep changing": {lateWrites: always, wantWaits: maxWaits},
		"a failure":                  {lateWrites: always, err: errors.New("lost"), wantWaits: 1},
	} {
		t.Run(name, func(t *testing.T) {
			waits := 0
			_, err := repeatWaitAfterLateWrite(func() (*decision, bool, error) {
				waits++
				return &decision{wasWritten: waits <= tc.lateWrites}, tc.hasActed, tc.err
			})
			if waits != tc.wantWaits || !errors.Is(err, tc.err) {
				t.Errorf("got %d waits and %v, want %d and %v", waits, err, tc.wantWaits, tc.err)
			}
		})
	}
}
