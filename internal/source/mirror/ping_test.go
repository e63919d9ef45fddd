package mirror

import (
	"errors"
	"testing"
	"time"
)

func TestWhatAPingDoesToAnOpenWatch(t *testing.T) {
	sent := time.Unix(100, 0)
	silence := errors.New("timed out")
	for name, test := range map[string]struct {
		err       error
		lastEvent time.Time
		isLost    bool
	}{
		"answered":                      {},
		"unanswered":                    {err: silence, lastEvent: sent.Add(-time.Second), isLost: true},
		"unanswered, but an event came": {err: silence, lastEvent: sent.Add(time.Second)},
	} {
		wasEnded := false
		watching := &stream{cancelWatch: func() { wasEnded = true }}
		waiting := &stream{}
		m := &Mirror{streams: []*stream{watching, waiting}, lastEvent: test.lastEvent}

		m.recordPing(sent, test.err)

		if isLost := m.Lost() != nil; isLost != test.isLost || wasEnded != test.isLost {
			t.Errorf("%s: lost is %t, and ended is %t", name, isLost, wasEnded)
		}
		if isUpToDate := watching.lastSync.Equal(sent); isUpToDate == test.isLost {
			t.Errorf("%s: up to date is %t", name, isUpToDate)
		}
		if !waiting.lastSync.IsZero() {
			t.Errorf("%s: a stream with no watch counts as up to date", name)
		}
	}
}
