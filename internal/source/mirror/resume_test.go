package mirror

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

func deployment(name, version string, generation int64, replicas int32) *workload.Workload {
	meta := workload.Meta{Ref: workload.Deployment.Ref("shop", name), UID: types.UID(name), ResourceVersion: version, Generation: generation}
	return &workload.Workload{Meta: meta, Replicas: replicas}
}

func listAt(version string, objects ...workload.Object) cluster.List {
	return cluster.List{ResourceVersion: version, Objects: objects}
}

func TestWhetherAWatchCanResume(t *testing.T) {
	web := deployment("web", "40", 3, 5)
	recreated := deployment("web", "55", 1, 2)
	recreated.UID = "another"
	for name, test := range map[string]struct {
		list cluster.List
		want bool
	}{
		"nothing was written":             {listAt("50", web), true},
		"others were written":             {listAt("60", web), true},
		"changed since":                   {listAt("60", deployment("web", "55", 4, 6)), true},
		"created since":                   {listAt("60", web, deployment("new", "51", 1, 1)), true},
		"created again since":             {listAt("60", recreated), true},
		"the revision went back":          {listAt("45", web), false},
		"the object went back":            {listAt("60", deployment("web", "30", 3, 5)), false},
		"its version was used again":      {listAt("60", deployment("web", "40", 3, 9)), false},
		"it went back and was written":    {listAt("60", deployment("web", "55", 2, 9)), false},
		"a deleted object is back":        {listAt("60", web, deployment("old", "50", 1, 1)), false},
		"it is gone":                      {listAt("60"), false},
		"the versions cannot be compared": {listAt("opaque", web), false},
	} {
		inv := inventory.New(inventory.Origin{}, time.Time{})
		elsewhere := deployment("web", "41", 1, 1)
		elsewhere.Namespace = "other"
		inv.Put(deployment("web", "40", 3, 5), elsewhere)
		query := cluster.Query{Kind: workload.Deployment, Namespace: "shop"}
		if got := canResumeWatch(inv, query, "50", test.list); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestReplaceGoesByContents(t *testing.T) {
	inv := inventory.New(inventory.Origin{}, time.Time{})
	inv.Put(deployment("same", "39", 1, 1), deployment("web", "40", 3, 5))
	restored := deployment("web", "40", 3, 9)

	changes := replaceObjects(inv, cluster.Query{Kind: workload.Deployment}, []workload.Object{deployment("same", "39", 1, 1), restored})

	if len(changes) != 1 || changes[0].After != restored {
		t.Errorf("want one change, of web: %+v", changes)
	}
	if got := inv.Workload(restored.Ref).Replicas; got != 9 {
		t.Errorf("web has %d replicas, want 9", got)
	}
}
