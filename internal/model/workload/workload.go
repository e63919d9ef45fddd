package workload

import (
	"maps"
	"math"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Workload is anything with a replica count, owned ReplicaSets included.
type Workload struct {
	Meta
	// Replicas is spec.replicas; Current, Ready and Available count pods.
	Replicas, Current, Ready, Available int32
	// Standby is those of Current that are ready but take no traffic, as in a preview. Ready leaves them out.
	Standby int32
	// OmitsReplicas marks a manifest with no spec.replicas. Replicas is then the default, 1.
	OmitsReplicas bool
	// ReadinessUnknown marks kinds that do not say how many pods are ready, and manifests.
	ReadinessUnknown bool
	// IsManifest marks a workload from a file that has no status, so that its pods are unknown.
	IsManifest bool
	// WasObserved reports that a controller has written a status at some time.
	WasObserved bool
	// Observed reports whether the workload's own controller has seen this generation.
	Observed bool
	Paused   bool
	// Updating reports whether some pods are not of the current template.
	Updating bool

	PodSelector *metav1.LabelSelector
	Template    Template
	// Scale is the status of the scale subresource, where that is not Current and PodSelector.
	Scale *autoscalingv1.ScaleStatus

	// CreateFailure and DeadlineExceeded hold the message of a failing condition.
	CreateFailure, DeadlineExceeded string
	// DeadlineExceededAt is when that condition began.
	DeadlineExceededAt time.Time
	// UnavailableSince is zero unless the condition Available is false.
	UnavailableSince time.Time
	// ProgressDeadline is zero unless the workload states one of its own.
	ProgressDeadline time.Duration
	// Collisions is a Deployment's status.collisionCount.
	Collisions int32

	Ownership
	// ManagedFields are kept only while the reconciler has an entry among them.
	ManagedFields ManagedFields

	// Strategy is set for Deployments.
	Strategy *Strategy
	// Rollout and CloneSet are set for those kinds.
	Rollout  *RolloutState
	CloneSet *CloneSetState
	// RevisionAnnotations are set for ReplicaSets.
	RevisionAnnotations RevisionAnnotations
	// DeletesClaims reports whether a scale-down deletes PersistentVolumeClaims.
	DeletesClaims bool
	// Ordinals is set for StatefulSets.
	Ordinals *Ordinals
	// TemplateFrom names the Deployment that a Rollout takes its template from.
	TemplateFrom string
	// ScaleDown is that Rollout's workloadRef.scaleDown.
	ScaleDown string
	// Overlay is set in a review of files that hold both the workload and its manifest.
	Overlay *Overlay
}

// Strategy is how a Deployment replaces its pods.
type Strategy struct {
	Recreate                 bool
	MaxSurge, MaxUnavailable intstr.IntOrString
}

// RevisionAnnotations are the annotations that a ReplicaSet's owner keeps on it, as written.
type RevisionAnnotations struct {
	Revision, Desired, Max string
	// Hash and HasDeadline are a Rollout's: the pod template hash, and whether a scale-down is scheduled.
	Hash        string
	HasDeadline bool
}

// Ordinals is how a StatefulSet numbers its pods, and the order that it keeps.
type Ordinals struct {
	Start, Partition int32
	// Ordered is podManagementPolicy OrderedReady, and OnDelete that update strategy.
	Ordered, OnDelete bool
	UpdateRevision    string
}

// Active is Current without the pods on standby.
func (w *Workload) Active() int32 { return w.Current - w.Standby }

// IsShort reports whether pods are missing or unready, if only for a moment.
func (w *Workload) IsShort() bool {
	return !w.ReadinessUnknown && !w.Deleting && w.Replicas > 0 && w.Ready < max(w.Replicas, w.Active())
}

// MayBeShort adds a kind whose pods alone can tell, as when it leaves out a readyReplicas of 0.
func (w *Workload) MayBeShort() bool {
	// Of a Rollout's counters, only Available never freezes.
	return w.IsShort() || w.Rollout != nil && !w.ReadinessUnknown && !w.Deleting && w.Available < w.Replicas || w.ReadinessUnknown && !w.IsManifest && !w.Deleting && w.Replicas > 0 && w.Selector().String() != ""
}

// FromFile returns a workload with no status as the manifest that it is.
func (w *Workload) FromFile() *Workload {
	if w.WasObserved || w.Current > 0 || w.Ready > 0 {
		return w
	}
	manifest := *w
	manifest.IsManifest, manifest.ReadinessUnknown = true, true
	return &manifest
}

// progressDeadline takes Kubernetes' default for none.
func progressDeadline(seconds *int32) time.Duration {
	const byDefault = 600
	if seconds == nil || *seconds == byDefault || *seconds == math.MaxInt32 {
		return 0
	}
	return time.Duration(*seconds) * time.Second
}

// Selector returns the pod selector; one that selects nothing if it is unknown.
func (w *Workload) Selector() labels.Selector {
	if s := w.PodSelector; s != nil && len(s.MatchLabels)+len(s.MatchExpressions) > 0 {
		if selector, err := metav1.LabelSelectorAsSelector(s); err == nil {
			return selector
		}
	}
	return labels.Nothing()
}

// ScaleStatus returns what an autoscaler of the workload sees.
func (w *Workload) ScaleStatus() autoscalingv1.ScaleStatus {
	return ptr.Deref(w.Scale, autoscalingv1.ScaleStatus{Replicas: w.Current, Selector: w.Selector().String()})
}

// TemplateSource returns the workload whose template this one runs; the zero Ref if it has its own.
func (w *Workload) TemplateSource() Ref {
	if w.TemplateFrom == "" {
		return Ref{}
	}
	return Deployment.Ref(w.Namespace, w.TemplateFrom)
}

// IsRevision reports whether this is a ReplicaSet that a Deployment or a
// Rollout runs, as opposed to a workload of its own.
func (w *Workload) IsRevision() bool {
	return w.Kind == "ReplicaSet" && w.Controller != nil && runsReplicaSets(w.Controller.Ref)
}

// HasReplicaSets reports whether the workload runs its pods through ReplicaSets.
func (w *Workload) HasReplicaSets() bool {
	return runsReplicaSets(w.Ref)
}

func runsReplicaSets(ref Ref) bool {
	kind := KindOf(ref)
	return kind != nil && kind.HasReplicaSets
}

// commonSpec is what the specs of all workload kinds have.
type commonSpec struct {
	Replicas *int32                `json:"replicas"`
	Selector *metav1.LabelSelector `json:"selector"`
	Template Template              `json:"template"`
}

func newWorkload(in Encoded, meta *metav1.ObjectMeta, spec commonSpec, observedGeneration int64) *Workload {
	// These are usually alike, and a map is the costliest part of a summary.
	if maps.Equal(spec.Template.Labels, meta.Labels) {
		spec.Template.Labels = meta.Labels
	}
	return &Workload{
		Meta:          newMeta(in, meta),
		Replicas:      ptr.Deref(spec.Replicas, 1),
		OmitsReplicas: spec.Replicas == nil,
		Observed:      observedGeneration >= meta.Generation,
		WasObserved:   observedGeneration > 0,
		PodSelector:   spec.Selector,
		Template:      spec.Template.kept(),
		Ownership:     newOwnership(meta),
		ManagedFields: keptManagedFields(meta),
	}
}
