package workload

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Kind describes a kind that the plugin knows, and so can read without a discovery request.
type Kind struct {
	Group string
	// Versions are tried in order until the cluster serves one.
	Versions   []string
	Name       string
	Resource   string
	ShortNames []string
	// BuiltIn marks the kinds that every cluster serves, and in protobuf.
	BuiltIn bool
	// ClusterScoped marks a kind whose objects have no namespace.
	ClusterScoped bool
	// HasReplicaSets marks workloads that run their pods through ReplicaSets.
	HasReplicaSets bool
	// MayDrift marks workloads whose ReplicaSets carry the sizing annotations that can go stale.
	MayDrift bool
	// RanksPods marks workloads that choose which pods to remove as the ReplicaSet controller does.
	RanksPods bool
	// FailsInEvents marks workloads that report a failure to create a pod only in an Event.
	FailsInEvents bool
	// HoldsState marks workloads whose pods are a quorum or shards, rather than spare capacity.
	HoldsState bool
	// HasClaimTemplates marks workloads whose scale-down may delete PersistentVolumeClaims.
	HasClaimTemplates bool

	decode func(Encoded) (Object, error)
}

// Kinds returns the known workload kinds. Only these are found without being named, and can be
// adopted. Each is described in a file of its own, beside its decode function.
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
		ShortNames: []string{"hpa"}, BuiltIn: true, decode: decodeHPA,
	}
	PodKind = &Kind{
		Versions: []string{"v1"}, Name: "Pod", Resource: "pods", ShortNames: []string{"po"}, BuiltIn: true, decode: decodePod,
	}
	EventKind = &Kind{
		Versions: []string{"v1"}, Name: "Event", Resource: "events", BuiltIn: true, decode: decodeEvent,
	}
)

// JobKind describes Kubernetes' Job. A Job has no summary of its own, so KindOf does not know it.
var JobKind = &Kind{Group: "batch", Versions: []string{"v1"}, Name: "Job", Resource: "jobs"}

// RelatedKinds returns the kinds that have a say in a workload's count.
func RelatedKinds() []*Kind {
	return []*Kind{ServiceScaleKind, HPAKind, ScaledObjectKind}
}

// contextKinds returns the kinds that only help to explain a workload.
func contextKinds() []*Kind {
	return []*Kind{
		PodKind, EventKind, QuotaKind, BudgetKind, LimitRangeKind, ClaimKind, VolumeKind, NodeKind, HelmRevisionKind, ConfigMapKind,
		ApplicationKind, AppProjectKind, KustomizationKind, HelmReleaseKind,
	}
}

// KindOf returns the description of an object's kind, or nil for an unknown one.
func KindOf(ref Ref) *Kind {
	for _, kinds := range [][]*Kind{Kinds(), RelatedKinds(), contextKinds()} {
		for _, kind := range kinds {
			if kind.Matches(ref) {
				return kind
			}
		}
	}
	return nil
}

// MayDrift reports whether the object's kind has ReplicaSet drift.
func MayDrift(ref Ref) bool {
	kind := KindOf(ref)
	return kind != nil && kind.MayDrift
}

// IsKnownWorkloadKind reports whether an object is of a known workload kind, such as a Deployment or a Rollout.
// It is false for an operator's own kind, and for known kinds that are not workloads, such as an HPA.
func IsKnownWorkloadKind(ref Ref) bool {
	return slices.ContainsFunc(Kinds(), func(kind *Kind) bool { return kind.Matches(ref) })
}

// scalableKinds returns the known kinds that have a scale subresource: the workloads, and ServiceScale.
func scalableKinds() []*Kind {
	return append(Kinds(), ServiceScaleKind)
}

// KindCalled returns the workload kind, or ServiceScaleKind, that a word on a command line names, or nil.
func KindCalled(word string) *Kind {
	return firstCalled(scalableKinds(), word)
}

// KindLeadingToWorkload returns the kind of autoscaler, or PodKind, that a word on a command line names, or nil.
func KindLeadingToWorkload(word string) *Kind {
	return firstCalled([]*Kind{HPAKind, ScaledObjectKind, PodKind}, word)
}

func firstCalled(kinds []*Kind, word string) *Kind {
	for _, kind := range kinds {
		if kind.IsCalled(word) {
			return kind
		}
	}
	return nil
}

// IsCalled reports whether a word names the kind in any way that kubectl
// accepts, such as "deploy", "Deployment" or "deployments.v1.apps".
func (k *Kind) IsCalled(word string) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(word), ".")
	hasName := name == k.Resource || name == strings.ToLower(k.Name) || slices.Contains(k.ShortNames, name)
	if !hasName {
		return false
	}
	if qualifier == "" || qualifier == k.Group {
		return true
	}
	version, group, _ := strings.Cut(qualifier, ".")
	return group == k.Group && slices.Contains(k.Versions, version)
}

// Matches reports whether an object is of this kind.
func (k *Kind) Matches(ref Ref) bool { return ref.Kind == k.Name && ref.Group == k.Group }

// Ref returns a reference to an object of this kind.
func (k *Kind) Ref(namespace, name string) Ref {
	return Ref{Group: k.Group, Kind: k.Name, Namespace: namespace, Name: name}
}

// APIVersion joins the kind's group and a version, as in "apps/v1". The core group has only the version.
func (k *Kind) APIVersion(version string) string {
	return strings.TrimPrefix(k.Group+"/"+version, "/")
}
