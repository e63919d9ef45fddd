package history

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestOracleGivesTheDocumentedCounts(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for intents, want := range map[string]int32{
		`"failover": {"percent": 150}`:                                               15,
		`"shed": {"percent": 25}`:                                                    3,
		`"a": {"percent": 25}, "b": {"percent": 150}`:                                5,
		`"a": {"add": -20}, "b": {"add": 12}`:                                        2,
		`"a": {"add": -20}`:                                                          0,
		`"tie": {"replicas": 11}`:                                                    11,
		`"event": {"atLeast": 30}, "budget": {"atMost": 12}`:                         12,
		`"event": {"atLeast": 30, "priority": 5}, "budget": {"atMost": 12}`:          30,
		`"failover": {"percent": 200}, "oncall": {"replicas": 3, "priority": 100}`:   3,
		`"pin": {"replicas": 3, "priority": 9, "expiresAt": "2030-01-01T00:00:00Z"}`: 10,
		`"pin": {"replicas": 3, "priority": 9, "expiresAt": "2030-01-01T00:00:01Z"}`: 3,
	} {
		var spec v1alpha1.ServiceScaleSpec
		if err := json.Unmarshal([]byte(`{"intents": {"steady": {"replicas": 10}, `+intents+`}}`), &spec); err != nil {
			t.Fatal(err)
		}
		if got, ok := countAt(spec, now); got != want || !ok {
			t.Errorf("steady 10 and %s: got %d, %t; want %d", intents, got, ok, want)
		}
	}
	if _, ok := countAt(v1alpha1.ServiceScaleSpec{}, now); ok {
		t.Error("got a count without a baseline")
	}
}
