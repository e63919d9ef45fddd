package evidence

import (
	"strings"
	"testing"
)

func TestWhichPathAccountsForAName(t *testing.T) {
	for _, test := range []struct {
		path, name string
		want       bool
	}{
		{"spec.kafka.replicas", "kafka", true},
		{"spec.kafka.replicas", "kafka-exporter", false},
		{"spec.server.replicas", "repo-server", false},
		{"spec.repoServer.replicas", "repo-server", true},
		{"spec.nodeSets[cold].count", "es-cold", true},
		{"spec.nodeSets[hot].count", "es-cold", false},
		{"spec.db.size", "db", true},
		{"spec.replicas", "replicas", false},
		{"spec.store.size", "a", false},
	} {
		if got := accountsFor(test.path, strings.Split(test.name, "-")); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
