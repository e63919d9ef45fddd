package bounds

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestAStopEndsAtTheEarlierCountWithinTheBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minimum := rapid.Int32Range(0, 5).Draw(t, "minimum")
		maximum := rapid.Int32Range(max(minimum, 1), 12).Draw(t, "maximum")
		before := rapid.Int32Range(1, 15).Draw(t, "before")
		floor := rapid.Int32Range(0, maximum).Draw(t, "floor")
		autoscaler := hpa(t, fmt.Sprintf("minReplicas: %d, maxReplicas: %d", minimum, maximum))
		if rapid.Bool().Draw(t, "KEDA") {
			autoscaler = scaledObject(t, "", fmt.Sprintf("minReplicaCount: %d, maxReplicaCount: %d", minimum, maximum))
		}

		const stop = "a: {atMost: 0}"
		stopped := patched(decide(t, autoscaler, before, stop).BoundsPlan.Start())
		if rapid.Bool().Draw(t, "a deploy starts a pod") {
			if again := decide(t, stopped, 1, stop).BoundsPlan.Start(); again != nil {
				stopped = patched(again)
			}
		}
		want := min(max(before, minimum, floor), maximum)
		if got := decide(t, stopped, 0, fmt.Sprintf("b: {atLeast: %d}", floor)).Resolution.Count; got != want {
			t.Fatalf("it restarts at %d, want %d", got, want)
		}
	})
}
