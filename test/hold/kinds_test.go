package hold

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestEveryKindIsHeld(t *testing.T) {
	t.Parallel()
	objects := map[string]runtime.Object{
		"statefulset/web":           rig.StatefulSet("web", 1),
		"replicaset/web":            rig.ReplicaSet("web", 1),
		"replicationcontroller/web": rig.ReplicationController("web", 1),
		"cloneset/web":              rig.CloneSet("v1alpha1", "web", 1),
		"rollout/web":               rig.Rollout("web", 1),
	}
	for ref, object := range objects {
		t.Run(ref, func(t *testing.T) {
			f := newFixture(t)
			f.Create(object)
			f.must("set " + ref + " --adopt --pin 3")
			// The hold takes any field manager that it does not know for a deploy tool.
			f.Patch(ref, `{"spec":{"replicas":2}}`)
			f.WantReplicas(ref, 3)

			f.must("unset --intent pin " + ref)
			f.WantReplicas(ref, 2)
			f.wantNoMarks(ref)
		})
	}
}

func TestAScaledObjectIsHeld(t *testing.T) {
	const ref = "scaledobject/api"
	type bounds struct {
		Min  *int32 `json:"minReplicaCount"`
		Max  *int32 `json:"maxReplicaCount"`
		Idle *int32 `json:"idleReplicaCount"`
	}
	type scaledObject struct {
		Spec bounds `json:"spec"`
	}
	manifest := func(fields string) string {
		return deployment("api", "app:v1") + "---\napiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: api}\n" +
			"spec: {scaleTargetRef: {name: api}, " + fields + "}\n"
	}
	f := newFixture(t)
	read := func() bounds { return rig.Get[scaledObject](f.Namespace, ref).Spec }
	serverSide.deploy(f, manifest("minReplicaCount: 1, idleReplicaCount: 0"))
	f.must("set api --adopt --intent sale --at-least 3")

	serverSide.deploy(f, manifest("minReplicaCount: 2, maxReplicaCount: 9, idleReplicaCount: 0"))
	rig.WantEqual(t, "the held bounds", read(), bounds{Min: new(int32(3)), Max: new(int32(9))})
	f.must("unset api --intent sale")
	rig.WantEqual(t, "the own bounds", read(), bounds{Min: new(int32(2)), Max: new(int32(9)), Idle: new(int32(0))})
	f.wantNoMarks(api, ref)
}
