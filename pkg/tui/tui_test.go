package tui

import (
	"io"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestOptionsNeedExactlyOneSource(t *testing.T) {
	dump := &snapshot.Snapshot{}
	recording := strings.NewReader("")
	for name, test := range map[string]struct {
		opts    Options
		isValid bool
	}{
		"a dump that is recorded":   {Options{Snapshot: dump, Record: io.Discard}, true},
		"a replay":                  {Options{Replay: recording}, true},
		"no source":                 {Options{}, false},
		"two sources":               {Options{Snapshot: dump, Replay: recording}, false},
		"a replay that is recorded": {Options{Replay: recording, Record: io.Discard}, false},
	} {
		if err := test.opts.check(); (err == nil) != test.isValid {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
