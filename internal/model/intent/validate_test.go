package intent

import (
	"fmt"
	"strings"
	"testing"
)

func TestValidateSpec(t *testing.T) {
	for name, c := range map[string]struct {
		spec    string
		isValid bool
	}{
		"no intents":                  {"intents: {}", true},
		"a negative add":              {"intents: {a: {add: -1}}", true},
		"equal bounds":                {"minReplicas: 2, maxReplicas: 2", true},
		"the longest reason":          {"intents: {a: {add: 1, reason: " + strings.Repeat("é", maxReasonLength) + "}}", true},
		"a longer reason":             {"intents: {a: {add: 1, reason: " + strings.Repeat("e", maxReasonLength+1) + "}}", false},
		"a name in upper case":        {"intents: {A: {add: 1}}", false},
		"no number":                   {"intents: {a: {priority: 1}}", false},
		"two numbers":                 {"intents: {a: {atLeast: 1, atMost: 2}}", false},
		"a negative floor":            {"intents: {a: {atLeast: -1}}", false},
		"an add with no opposite":     {"intents: {a: {add: -2147483648}}", false},
		"a priority with no opposite": {"intents: {a: {add: 1, priority: -2147483648}}", false},
		"a negative recorded count":   {"intents: {a: {replicas: 1, recordedReplicas: -1}}", false},
		"a negative base":             {"intents: {a: {atLeast: 1, failover: {percent: 200, base: -1}}}", false},
		"an autoscaler's floor":       {"intents: {autoscaler: {atLeast: 1}}", false},
		"a negative bound":            {"maxReplicas: -1", false},
		"crossed bounds":              {"minReplicas: 3, maxReplicas: 2", false},
		"a target with no name":       {"targetRef: {name: ''}", false},
		"a kind that is too long":     {"targetRef: {kind: " + strings.Repeat("K", maxKindLength+1) + "}", false},
	} {
		t.Run(name, func(t *testing.T) {
			if err := ValidateSpec(parse(t, c.spec)); (err == nil) != c.isValid {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestASpecHoldsOnlySoManyIntents(t *testing.T) {
	spec := parse(t, "intents: {}")
	for count := 1; count <= maxIntents+1; count++ {
		spec.Intents[fmt.Sprint("i", count)] = Recorded(1)
		if err := ValidateSpec(spec); (err == nil) != (count <= maxIntents) {
			t.Errorf("with %d intents: got %v", count, err)
		}
	}
}
