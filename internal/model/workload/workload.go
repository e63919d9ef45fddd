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
	// Replicas is spec.replicas.
	Replicas int32
	// Current, Ready and Available count pods.
	Current, Ready, Available int32
	// Standby counts the pods of Current that are ready but take no traffic, as in a preview. Ready leaves them out.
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
	// DeletesClaims reports whether a scale-down deletes PersistentVolumeClaims.
	DeletesClaims bool
	// UpdatedReplicas counts the pods that are of the current template, for a StatefulSet and a Generic.
	UpdatedReplicas int32
	// Finalizers are set only while it is being deleted.
	Finalizers []string

	PodSelector *metav1.LabelSelector
	Template    Template
	// Scale is the status of the scale subresource. It is nil for a kind that just reports Current and PodSelector there.
	Scale *autoscalingv1.ScaleStatus

	// CreateFailure, DeleteFailure, ReplicaSetFailure and DeadlineExceeded hold the message of a failing condition.
	CreateFailure, DeleteFailure, ReplicaSetFailure, DeadlineExceeded string
	// DeadlineExceededAt is when the progress deadline was exceeded.
	DeadlineExceededAt time.Time
	// UnavailableSince is when the condition Available became false; zero unless it is false.
	UnavailableSince time.Time
	// ProgressDeadline is zero unless the workload states one of its own.
	ProgressDeadline time.Duration
	// MinReady is minReadySeconds.
	MinReady time.Duration
	// Collisions is a Deployment's status.collisionCount.
	Collisions int32

	Ownership
	// ManagedFields are nil unless the reconciler has an entry among them.
	ManagedFields ManagedFields

	// Strategy is set for Deployments.
	Strategy *Strategy
	// Rollout and CloneSet are set for those kinds.
	Rollout  *RolloutState
	CloneSet *CloneSetState
	// Generic is set for a kind that is read by the API conventions, if its pods were looked for.
	Generic *GenericState
	// RevisionAnnotations are set for ReplicaSets.
	RevisionAnnotations RevisionAnnotations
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
	// Hash is the pod template hash of a Rollout's ReplicaSet.
	Hash string
	// HasDeadline reports that a Rollout has scheduled the ReplicaSet's scale-down.
	HasDeadline bool
}

// Annotation returns the value of one of the annotations that size a ReplicaSet:
// MaxAnnotation, DesiredAnnotation or RolloutDesiredAnnotation.
func (r RevisionAnnotations) Annotation(key string) string {
	if key == MaxAnnotation {
		return r.Max
	}
	return r.Desired
}

// Ordinals is how a StatefulSet numbers its pods, and the order that it keeps.
type Ordinals struct {
	Start, Partition int32
	// Ordered reports that podManagementPolicy is OrderedReady.
	Ordered bool
	// OnDelete reports that the update strategy is OnDelete.
	OnDelete bool
	// MaxUnavailable is how many pods a rolling update may take down at once.
	MaxUnavailable                  int32
	CurrentRevision, UpdateRevision string
	// ClaimTemplates names the volumeClaimTemplates.
	ClaimTemplates []string
}

// Active returns the number of pods that are not on standby.
func (w *Workload) Active() int32 { return w.Current - w.Standby }

// IsShort reports whether the status shows that pods are missing or unready, if only for a moment.
func (w *Workload) IsShort() bool {
	if w.ReadinessUnknown || w.Deleting || w.Replicas <= 0 {
		return false
	}
	return w.Ready < max(w.Replicas, w.Active())
}

// MayBeShort reports whether pods are missing or unready, or whether only a list of the pods could rule that out.
func (w *Workload) MayBeShort() bool {
	if w.Deleting {
		return false
	}
	if w.Generic != nil {
		// Its status may count only some of its pods.
		return true
	}
	if w.ReadinessUnknown {
		// The kind may have left out a readyReplicas of 0. Its pods can tell, if it says how to find them.
		return !w.IsManifest && w.Replicas > 0 && w.Selector().String() != ""
	}
	// A Rollout's other counters can freeze, but Available never does.
	rolloutLacksPods := w.Rollout != nil && w.Available < w.Replicas
	return w.IsShort() || rolloutLacksPods
}

// HasOutdatedPods reports whether a StatefulSet or a Generic has pods of an earlier template.
// A StatefulSet does not count a terminating pod as updated, so Updating alone does not say that.
func (w *Workload) HasOutdatedPods() bool {
	if w.Ordinals == nil {
		return w.Generic != nil && w.Updating
	}
	return w.Updating && (w.Ordinals.CurrentRevision != w.Ordinals.UpdateRevision || w.Ready == w.Current)
}

// FromFile classifies a workload that was read from a file. It returns the workload itself if
// that has a status, and otherwise a copy that is marked as a manifest.
func (w *Workload) FromFile() *Workload {
	hasStatus := w.WasObserved || w.Current > 0 || w.Ready > 0
	if hasStatus {
		return w
	}
	manifest := *w
	manifest.IsManifest = true
	manifest.ReadinessUnknown = true
	return &manifest
}

// Selector returns the pod selector. If that is missing, empty or not valid, the result selects nothing.
func (w *Workload) Selector() labels.Selector {
	stated := w.PodSelector
	if stated == nil || len(stated.MatchLabels)+len(stated.MatchExpressions) == 0 {
		return labels.Nothing()
	}
	selector, err := metav1.LabelSelectorAsSelector(stated)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// ScaleStatus returns what an autoscaler of the workload sees.
func (w *Workload) ScaleStatus() autoscalingv1.ScaleStatus {
	if w.Scale != nil {
		return *w.Scale
	}
	return autoscalingv1.ScaleStatus{Replicas: w.Current, Selector: w.Selector().String()}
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

// newWorkload returns a Workload with only what all kinds share. Each kind's decode function adds its pod counts, and the rest.
func newWorkload(in Encoded, meta *metav1.ObjectMeta, spec commonSpec, observedGeneration int64) *Workload {
	// The two sets of labels are usually alike. They then share one map, the costliest part of a summary.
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
		Template:      spec.Template.detached(),
		Finalizers:    finalizersIfDeleting(meta),
		Ownership:     newOwnership(meta),
		ManagedFields: managedFieldsIfReconciled(meta),
	}
}

// progressDeadline converts progressDeadlineSeconds. It returns zero unless someone chose a deadline:
// the field may be missing, hold Kubernetes' default, or hold the value that means "no deadline".
func progressDeadline(seconds *int32) time.Duration {
	const byDefault, noDeadline = 600, math.MaxInt32
	if seconds == nil || *seconds == byDefault || *seconds == noDeadline {
		return 0
	}
	return time.Duration(*seconds) * time.Second
}
