package past

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestOldVersionsGiveALifeFromCreationToDeletion(t *testing.T) {
	present := inventory.New(inventory.Origin{Live: true}, second(100))
	all, err := scope.OfSnapshot(present, snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	versions := dateVersions(versionsOf(
		write{event: watch.Added, replicas: 1, manager: "ci"},
		write{replicas: 1, ready: 1, updated: 5},
		write{replicas: 4, ready: 1, updated: 20, manager: "oncall"},
		write{replicas: 4, ready: 1, updated: 30},
		write{event: watch.Deleted, replicas: 4, updated: 30},
	), second(100))

	replayed := replayVersions(present, &all, versions)

	var got []string
	for _, e := range replayed.entries {
		line := fmt.Sprintf("%s %s", e.Type, history.Count(e.To))
		if e.IsWrite() {
			line += " " + e.Writer.Label()
		}
		got = append(got, line)
	}
	want := []string{"Created 1 ci", "Counts 1", "Counts 1", "Scaled 4 oncall", "Counts 4", "Deleted ? an unknown writer"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if created := seenFromCreation(versions, replayed.knownSince); len(created) != 1 {
		t.Errorf("seen from their creation: %v", created)
	}
}
