package plan

import (
	"testing"
)

func TestSetRefusesAnIntentThatCannotDoWhatIsMeant(t *testing.T) {
	const (
		steady  = "steady: {replicas: 4}"
		expires = ", expiresAt: '2031-01-01T00:00:00Z'"
	)
	for name, c := range map[string]struct {
		stored, name, in string
		wantError        string
	}{
		"a percentage of a baseline":     {steady, "a", "percent: 200", ""},
		"a percentage of nothing":        {"", "a", "percent: 200", "--replicas"},
		"a percentage of an autoscaler":  {"autoscaler: {replicas: 4}", "a", "percent: 200", "--at-least 8"},
		"taking from an autoscaler":      {"autoscaler: {replicas: 4}", "a", "add: -1", "--at-most 3"},
		"a floor for the only baseline":  {steady, "steady", "atLeast: 4", "only baseline"},
		"the only baseline would expire": {steady, "steady", "replicas: 6" + expires, "--for"},
		"a pin that expires":             {steady, "a", "replicas: 6, priority: 1000" + expires, ""},
		"a second baseline":              {steady, "a", "replicas: 6", "--pin 6"},
		"a second pin":                   {"pin: {replicas: 4, priority: 1000}", "a", "replicas: 6, priority: 1000", "--priority 1001"},
		"beside an expired baseline":     {"old: {replicas: 4, expiresAt: '2020-01-01T00:00:00Z'}", "a", "replicas: 6", ""},
		"too large a count":              {steady, "a", "add: 150000", "nothing was written"},
		"less, and still too large":      {"steady: {replicas: 200000}", "a", "add: -1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.setIntents(t, c.stored)
			_, err := Set(w.view(), w.serviceScale, c.name, parseIntent(t, c.in), Options{})
			checkError(t, err, c.wantError)
		})
	}
}
