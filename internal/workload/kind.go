package workload

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Kind describes a kind that is read without asking the cluster's discovery.
type Kind struct {
	Group string
	// Versions are tried in order until the cluster serves one.
	Versions   []string
	Name       string
	Resource   string
	ShortNames []string
	// Protobuf marks the built-in kinds, which every cluster serves.
	Protobuf bool
	// HasReplicaSets marks workloads that run their pods through ReplicaSets.
	HasReplicaSets bool
	// MayDrift marks those whose ReplicaSets carry the sizing annotations that can go stale.
	MayDrift bool
	// HasClaimTemplates marks workloads whose scale-down may delete PersistentVolumeClaims.
	HasClaimTemplates bool

	decode func(Encoded) (Object, error)
}

// The workload kinds. To add one, describe it here, list it in Kinds, and write
// its decode function.
var (
	Deployment = &Kind{
		Group: "apps", Versions: []string{"v1"}, Name: "Deployment", Resource: "deployments",
		ShortNames: []string{"deploy"}, Protobuf: true, HasReplicaSets: true, MayDrift: true, decode: decodeDeployment,
	}
	StatefulSet = &Kind{
		Group: "apps", Versions: []string{"v1"}, Name: "StatefulSet", Resource: "statefulsets",
		ShortNames: []string{"sts"}, Protobuf: true, HasClaimTemplates: true, decode: decodeStatefulSet,
	}
	ReplicaSet = &Kind{
		Group: "apps", Versions: []string{"v1"}, Name: "ReplicaSet", Resource: "replicasets",
		ShortNames: []string{"rs"}, Protobuf: true, decode: decodeReplicaSet,
	}
	ReplicationController = &Kind{
		Versions: []string{"v1"}, Name: "ReplicationController", Resource: "replicationcontrollers",
		ShortNames: []string{"rc"}, Protobuf: true, decode: decodeReplicationController,
	}
	CloneSet = &Kind{
		Group: "apps.kruise.io", Versions: []string{"v1alpha1", "v1beta1"}, Name: "CloneSet", Resource: "clonesets",
		ShortNames: []string{"clone"}, HasClaimTemplates: true, decode: decodeCloneSet,
	}
	Rollout = &Kind{
		Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Rollout", Resource: "rollouts",
		ShortNames: []string{"ro"}, HasReplicaSets: true, decode: decodeRollout,
	}
)

// Kinds returns the workload kinds that are listed and can be adopted.
func Kinds() []*Kind {
	return []*Kind{Deployment, StatefulSet, ReplicaSet, ReplicationController, CloneSet, Rollout}
}

// The kinds that say something about a workload.
var (
	ServiceScaleKind = &Kind{
		Group: v1alpha1.Group, Versions: []string{v1alpha1.Version}, Name: v1alpha1.Kind, Resource: v1alpha1.Resource,
		decode: decodeServiceScale,
	}
	HPAKind = &Kind{
		Group: "autoscaling", Versions: []string{"v2"}, Name: "HorizontalPodAutoscaler", Resource: "horizontalpodautoscalers",
		ShortNames: []string{"hpa"}, Protobuf: true, decode: decodeHPA,
	}
	ScaledObjectKind = &Kind{
		Group: "keda.sh", Versions: []string{"v1alpha1"}, Name: "ScaledObject", Resource: "scaledobjects",
		decode: decodeScaledObject,
	}
	PodKind = &Kind{
		Versions: []string{"v1"}, Name: "Pod", Resource: "pods", Protobuf: true, decode: decodePod,
	}
	EventKind = &Kind{
		Versions: []string{"v1"}, Name: "Event", Resource: "events", Protobuf: true, decode: decodeEvent,
	}
)

// RelatedKinds returns the kinds that have a say in a workload's count.
func RelatedKinds() []*Kind {
	return []*Kind{ServiceScaleKind, HPAKind, ScaledObjectKind}
}

// KindOf returns the description of an object's kind, or nil for an unknown one.
func KindOf(ref Ref) *Kind {
	for _, kinds := range [][]*Kind{Kinds(), RelatedKinds(), {PodKind, EventKind, QuotaKind, BudgetKind}} {
		if i := slices.IndexFunc(kinds, ref.Is); i >= 0 {
			return kinds[i]
		}
	}
	return nil
}

// MayDrift reports whether the object's kind has ReplicaSet drift.
func MayDrift(ref Ref) bool {
	kind := KindOf(ref)
	return kind != nil && kind.MayDrift
}

// IsListed reports whether the object is of one of Kinds.
func IsListed(ref Ref) bool {
	return slices.ContainsFunc(Kinds(), ref.Is)
}

// KindCalled returns the workload kind, or ServiceScaleKind, that a command
// line names, or nil.
func KindCalled(word string) *Kind {
	for _, kind := range append(Kinds(), ServiceScaleKind) {
		if kind.IsCalled(word) {
			return kind
		}
	}
	return nil
}

// IsCalled accepts what kubectl does: "deploy", "Deployment", "deployments.v1.apps".
func (k *Kind) IsCalled(word string) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(word), ".")
	if name != k.Resource && name != strings.ToLower(k.Name) && !slices.Contains(k.ShortNames, name) {
		return false
	}
	version, group, _ := strings.Cut(qualifier, ".")
	return qualifier == "" || qualifier == k.Group || group == k.Group && slices.Contains(k.Versions, version)
}

// Ref returns a reference to an object of this kind.
func (k *Kind) Ref(namespace, name string) Ref {
	return Ref{Group: k.Group, Kind: k.Name, Namespace: namespace, Name: name}
}

// APIVersion joins the kind's group and a version.
func (k *Kind) APIVersion(version string) string {
	return strings.TrimPrefix(k.Group+"/"+version, "/")
}
