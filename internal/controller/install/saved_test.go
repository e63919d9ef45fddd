package install

import (
	"strings"
	"testing"
)

func TestServiceScalesSeenBeforeAWatchEndsAreSaved(t *testing.T) {
	const (
		added   = `{"type":"ADDED","object":{"metadata":{"namespace":"shop","name":"web"},"spec":{"later":"first"}}}`
		deleted = `{"type":"DELETED","object":{"metadata":{"namespace":"shop","name":"web"},"spec":{"later":"last"}}}`
		failed  = `{"type":"ERROR","object":{"message":"too old"}}`
	)
	for name, tc := range map[string]struct {
		stream    string
		wantSaved string
		isBroken  bool
	}{
		"nothing was created": {},
		"one came and went":   {stream: added + deleted, wantSaved: `later: "last"`},
		"the watch is cut":    {stream: added + deleted[:20], wantSaved: `later: "first"`, isBroken: true},
		"the watch fails":     {stream: added + failed, wantSaved: `later: "first"`, isBroken: true},
	} {
		lost, err := readUntilEnd(strings.NewReader(tc.stream))
		if (err != nil) != tc.isBroken {
			t.Errorf("%s: the watch gave %v", name, err)
		}
		var saved strings.Builder
		err = reportLost(lost, &saved)
		if (err != nil) != (tc.wantSaved != "") || !strings.Contains(saved.String(), tc.wantSaved) {
			t.Errorf("%s: got %v, and saved:\n%s", name, err, &saved)
		}
	}
}
