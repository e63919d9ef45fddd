package workload

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ScaledObjectKind is KEDA's autoscaler.
var ScaledObjectKind = &Kind{
	Group: "keda.sh", Versions: []string{"v1alpha1"}, Name: "ScaledObject", Resource: "scaledobjects",
	decode: decodeScaledObject,
}

type scaledObjectSpec struct {
	ScaleTargetRef  v1alpha1.TargetRef `json:"scaleTargetRef"`
	MinReplicaCount int32              `json:"minReplicaCount"`
	MaxReplicaCount *int32             `json:"maxReplicaCount"`
}

func decodeScaledObject(in Encoded) (Object, error) {
	const kedaDefaultMax = 100
	e, err := unpack[scaledObjectSpec, struct{}](in)
	if err != nil {
		return nil, err
	}
	a := &Autoscaler{
		Meta: newMeta(in, &e.Metadata),
		Min:  e.Spec.MinReplicaCount,
		Max:  ptr.Deref(e.Spec.MaxReplicaCount, kedaDefaultMax),
	}
	a.ScaledObject = a.Name
	target := e.Spec.ScaleTargetRef
	a.Target = NewRef(cmp.Or(target.APIVersion, "apps/v1"), cmp.Or(target.Kind, Deployment.Name), a.Namespace, target.Name)
	if n, ok := ParseCount(e.Metadata.Annotations["autoscaling.keda.sh/paused-replicas"]); ok {
		a.PausedAt = &n
	}
	return a, nil
}

// scaledObjectBehind names the ScaledObject that runs an HPA, if one does.
func scaledObjectBehind(hpa *Meta) string {
	if hpa.Controller != nil && ScaledObjectKind.Matches(hpa.Controller.Ref) {
		return hpa.Controller.Name
	}
	return hpa.Labels["scaledobject.keda.sh/name"]
}
