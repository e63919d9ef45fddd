package hold

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// TestAFloorTakesReplicasOut follows docs/recipes.md, with a deploy between every two steps.
func TestAFloorTakesReplicasOut(t *testing.T) {
	t.Parallel()
	// A replace of a manifest with no count sets 1 every time, so no recipe helps it.
	for _, tool := range []deployTool{clientSide, serverSide, forced, helm3, helm4} {
		t.Run(tool.name, func(t *testing.T) {
			f := newFixture(t)
			tool.deploy(f, plain(3, "app:v1"))
			recorder := rig.Record[appsv1.Deployment](f.Namespace, web)

			f.must("set web --intent handover --at-least 3 --adopt")
			tool.deploy(f, plain(3, "app:v2"))
			tool.deploy(f, deployment("web", "app:v3"))
			tool.deploy(f, deployment("web", "app:v4"))
			f.must("unset web --intent handover")
			tool.deploy(f, deployment("web", "app:v5"))

			for _, version := range recorder.Versions() {
				rig.WantEqual(t, "a count of web", *version.Object.Spec.Replicas, 3)
			}
			f.wantNoMarks(web)
		})
	}
}
