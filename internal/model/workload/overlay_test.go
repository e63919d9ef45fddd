package workload

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestWhichAnnotationsAnOverlayHas(t *testing.T) {
	type annotations = map[string]string
	const mark = v1alpha1.ReplicasAnnotation
	for name, test := range map[string]struct{ live, manifest, want annotations }{
		"none":                  {want: annotations{}},
		"only the manifest's":   {nil, annotations{"a": "new"}, annotations{"a": "new"}},
		"the manifest's win":    {annotations{"a": "old", "b": "old"}, annotations{"a": "new"}, annotations{"a": "new", "b": "old"}},
		"but not over our mark": {annotations{mark: "4"}, annotations{mark: "9"}, annotations{mark: "4"}},
	} {
		t.Run(name, func(t *testing.T) {
			live := &Workload{Ownership: Ownership{Annotations: test.live}}
			next := &Workload{Ownership: Ownership{Annotations: test.manifest}}
			wantEqual(t, live.WithOverlay(Manifest{Object: next}).Annotations, test.want)
		})
	}
}

func TestAnOverlayChangesACopyAndLeavesTheCount(t *testing.T) {
	const liveJSON = `{"metadata":{"name":"a"},"spec":{"replicas":8,"template":{"spec":{"containers":[{"image":"old"}]}}}}`
	const nextJSON = `{"metadata":{"name":"a"},"spec":{"replicas":null,"template":{"spec":{"containers":[{"image":"new"}]}}}}`
	live := decodeAs[*Workload](t, Deployment, liveJSON)
	next := decodeAs[*Workload](t, Deployment, nextJSON)

	merged := live.WithOverlay(NewManifest(next, []byte(nextJSON), "web.yaml"))

	wantEqual(t, merged.Replicas, 8)
	wantEqual(t, merged.Overlay.Count, StatedCount{Replicas: 1, IsNull: true})
	wantEqual(t, merged.Template.Images(), []string{"new"})
	wantEqual(t, merged.LiveTemplate().Images(), []string{"old"})
	wantEqual(t, live.Template.Images(), []string{"old"})
}
