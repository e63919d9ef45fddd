package mirror

import (
	"strconv"
	"testing"
)

func TestWhereAReplayStartsAgain(t *testing.T) {
	for name, test := range map[string]struct {
		refused, oldest uint64
		earlierWatches  int
		want            uint64
	}{
		"the first refusal":       {refused: 1, oldest: 100, want: 100},
		"the cache moved":         {refused: 100, oldest: 110, earlierWatches: 1, want: 120},
		"the cache keeps moving":  {refused: 100, oldest: 110, earlierWatches: 3, want: 150},
		"another server's is old": {refused: 100, oldest: 90, earlierWatches: 2, want: 90},
	} {
		if got := restartVersion(test.refused, test.oldest, test.earlierWatches); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAFullReplayDropsItsOldestAndStaysComplete(t *testing.T) {
	var replay Replay
	for i := range maxReplayed + 1 {
		replay.add(Version{Object: deployment("web", strconv.Itoa(i+1), 1, 1)})
	}
	if len(replay.Versions) > maxReplayed {
		t.Errorf("it kept %d versions", len(replay.Versions))
	}
	if first := replay.Versions[0].Metadata().ResourceVersionNumber(); first != replay.From+1 {
		t.Errorf("it claims all versions after %d, but starts at %d", replay.From, first)
	}
}
