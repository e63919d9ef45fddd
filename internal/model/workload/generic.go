package workload

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
)

// Generic is an object of a kind that has no summary of its own, such as an operator's resource or a Job.
// It holds what the API conventions let one read from any object.
type Generic struct {
	Meta
	Ownership
	// Finalizers are set only while it is being deleted.
	Finalizers []string
	// SpecChanged is when its spec was last written; zero if that is not known.
	SpecChanged time.Time

	// Settings are the fields that tell of a size, a schedule or a pause, sorted by path. No other field
	// is kept, since a spec may hold secrets.
	Settings []Setting
	// Numbers has the whole numbers of the spec and the status by path, as in "spec.instances", outside of lists.
	Numbers map[string]int32
	// Targets are the objects that its spec refers to. Their Group is empty, and their Kind or Namespace may be.
	Targets []Ref
	// Managed are the objects that its status lists, as a deploy tool's does with all that it has applied.
	Managed []Ref
	// Makes names the Secrets and ConfigMaps that its operator may make from it.
	Makes []string
	// Selectors are the label selectors in its spec.
	Selectors []labels.Selector
	// PodSelector finds its own pods, if it says how.
	PodSelector *metav1.LabelSelector
	// Template is spec.template, if it has that.
	Template Template

	Conditions []Condition
	// Phase is the status in a word or a few, and Message is what the status adds to that.
	Phase, Message string
	// ObservedGeneration is 0 if the status has none.
	ObservedGeneration int64
	HasStatus          bool
}

// StorageSizePath is where many operators keep the size of their volumes.
const StorageSizePath = "spec.storage.size"

// ServicePath is that of the setting which has an APIService's Service, as NAMESPACE/NAME.
const ServicePath = "spec.service"

// Setting is a field of a Generic.
type Setting struct {
	// Path is as in "spec.nodeSets[data].count". An item of a list goes by its name, or else by its index.
	Path  string
	Value string
}

// Key returns the last name in the setting's path.
func (s Setting) Key() string {
	key, _, _ := strings.Cut(s.Path[strings.LastIndex(s.Path, ".")+1:], "[")
	return key
}

// IsOfSpec reports whether the setting is in the spec, as opposed to the status.
func (s Setting) IsOfSpec() bool { return strings.HasPrefix(s.Path, "spec.") }

// Condition is one of a Generic's status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	// IsInformational marks a condition whose severity is Info, which by Knative's convention is never a failure.
	IsInformational bool
	// Since is zero if the condition has no time.
	Since time.Time
}

// Setting returns the value of the setting at a path, or "".
func (g *Generic) Setting(path string) string {
	i := slices.IndexFunc(g.Settings, func(s Setting) bool { return s.Path == path })
	if i < 0 {
		return ""
	}
	return g.Settings[i].Value
}

// Number returns the whole number at the first of the paths that has one, or nil.
func (g *Generic) Number(paths ...string) *int32 {
	for _, path := range paths {
		if number, isThere := g.Numbers[path]; isThere {
			return &number
		}
	}
	return nil
}

// RefersTo reports whether an object is among the Targets.
func (g *Generic) RefersTo(ref Ref) bool {
	return slices.ContainsFunc(g.Targets, func(target Ref) bool {
		isOfKind := target.Kind == "" || strings.EqualFold(target.Kind, ref.Kind)
		isInNamespace := target.Namespace == "" || target.Namespace == ref.Namespace
		return target.Name == ref.Name && isOfKind && isInNamespace
	})
}

// HasPendingChange reports whether the status is about an earlier generation of the spec.
func (g *Generic) HasPendingChange() bool {
	return g.ObservedGeneration > 0 && g.ObservedGeneration < g.Generation
}

// IsCustomGroup reports whether an API group is not one of Kubernetes' own.
func IsCustomGroup(group string) bool {
	// client-go has no types for the groups that extend the API, or for metrics.
	extendsAPI := group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io" || strings.HasSuffix(group, "metrics.k8s.io")
	return strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group) && !extendsAPI
}

// MayRunPods reports whether an object of a kind with no summary of its own may own pods or workloads:
// it is a custom resource, a DaemonSet, a Job or a CronJob.
func MayRunPods(ref Ref) bool {
	isOfKubernetes := DaemonSetKind.Matches(ref) || ref.Group == JobKind.Group
	return KindOf(ref) == nil && (IsCustomGroup(ref.Group) || isOfKubernetes)
}

// PodOwnerKinds returns the kinds of Kubernetes that run pods and have no replica count.
func PodOwnerKinds() []*Kind { return []*Kind{DaemonSetKind, JobKind, CronJobKind} }

// The kinds of Kubernetes that are read as a Generic, beside JobKind.
var (
	DaemonSetKind  = &Kind{Group: "apps", Versions: []string{"v1"}, Name: "DaemonSet", Resource: "daemonsets", ShortNames: []string{"ds"}}
	CronJobKind    = &Kind{Group: "batch", Versions: []string{"v1"}, Name: "CronJob", Resource: "cronjobs", ShortNames: []string{"cj"}}
	APIServiceKind = &Kind{
		Group: "apiregistration.k8s.io", Versions: []string{"v1"}, Name: "APIService", Resource: "apiservices", ClusterScoped: true,
	}
	NamespaceKind = &Kind{Versions: []string{"v1"}, Name: "Namespace", Resource: "namespaces", ClusterScoped: true}
)
