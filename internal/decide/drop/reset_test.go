package drop

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
)

func TestAChangeThatIsDatedByALateClock(t *testing.T) {
	upgraded := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	release := writer.Release{{Number: 1, Time: upgraded.Add(-3 * time.Second)}, {Number: 2, Time: upgraded}}
	for lateness, want := range map[time.Duration]int32{0: 2, 900 * time.Millisecond: 2, 2 * time.Second: 1} {
		if got := notSupersededAt(release, upgraded.Add(-lateness))[0].Number; got != want {
			t.Errorf("dated %s before the upgrade, it goes to revision %d", lateness, got)
		}
	}
}
