package snapshot_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const fleet = `
apiVersion: v1
kind: List
items:
- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: a, name: web, labels: {tier: "1"}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: b, name: web}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: a, name: db}}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: a, name: db}}
- {apiVersion: example.com/v1, kind: Cache, metadata: {namespace: a, name: hot}, spec: {replicas: 2}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    namespace: a
    name: web-1
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
`

func TestSelection(t *testing.T) {
	type names = []snapshot.Name
	for name, test := range map[string]struct {
		opts            snapshot.Options
		want, unmatched string
	}{
		"everything but what is owned or unlisted": {want: "[deployment/db statefulset/db deployment/web deployment/web]"},
		"a namespace":               {opts: snapshot.Options{Namespace: "b"}, want: "[deployment/web]"},
		"a label":                   {opts: snapshot.Options{Selector: "tier=1"}, want: "[deployment/web]"},
		"a type":                    {opts: snapshot.Options{Names: names{{Type: "sts"}}}, want: "[statefulset/db]"},
		"an owned ReplicaSet":       {opts: snapshot.Options{Names: names{{Type: "rs", Name: "web-1"}}}, want: "[replicaset/web-1]"},
		"a kind that is not listed": {opts: snapshot.Options{Names: names{{Type: "caches.example.com", Name: "hot"}}}, want: "[cache/hot]"},
		"a bare name, for heal":     {opts: snapshot.Options{Names: names{{Name: "db"}}, Depth: snapshot.DepthDrift}, want: "[deployment/db]"},
		"a name of two kinds":       {opts: snapshot.Options{Names: names{{Name: "db"}}}, want: "[]", unmatched: "deployment/db and statefulset/db"},
		"a name in two namespaces":  {opts: snapshot.Options{Names: names{{Name: "web"}}}, want: "[]", unmatched: "deployment/web -n a and deployment/web -n b"},
		"one missing, one repeated": {
			opts: snapshot.Options{Namespace: "a", Names: names{{Name: "web"}, {Name: "api"}, {Type: "deploy", Name: "web"}}},
			want: "[deployment/web]", unmatched: `"api" not found`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(fleet), test.opts)
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(s.Workloads()); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
			err = errors.Join(s.Unmatched()...)
			if (err != nil) != (test.unmatched != "") || !strings.Contains(fmt.Sprint(err), test.unmatched) {
				t.Errorf("unmatched: %v, want %q", err, test.unmatched)
			}
			if errors.Is(err, inventory.ErrNameNotFound) != strings.Contains(test.unmatched, "not found") {
				t.Errorf("%v is wrong about ErrNameNotFound", err)
			}
		})
	}
}
