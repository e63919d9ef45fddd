package fit

import (
	"testing"
)

func TestLotsThatDecideOnPreemption(t *testing.T) {
	const together = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + zoneLabel + ", labelSelector: {matchLabels: {app: web}}}]}}"
	crowding := func(on string) example {
		return example{
			parts: parts{nodes{1, "a1 a2 b1 b2"}, web(together, "priority: 1"), pod{name: "feed", node: on, spec: cpu("1")}},
			to:    2, verdict: FitsByPreempting, fits: 2, preempts: 1, says: []string{"how many pods it preempts depends on", "from 0 to 1"},
		}
	}
	checkExamples(t, map[string]example{"in zone a": crowding("a2"), "in zone b": crowding("b2")})
}
