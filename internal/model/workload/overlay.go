package workload

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The resource names of the gaps that a snapshot of files reports when its counts are in doubt.
const (
	// UndumpedGap names the workloads that have a manifest, but no object in the dump.
	UndumpedGap = "live state"
	// NextApplyGap names an autoscaler or a ServiceScale whose apply fails, or cannot be predicted.
	NextApplyGap = "next apply"
)

// Manifest is an object that has not been applied yet.
type Manifest struct {
	Object Deployable
	// File is where the manifest was read.
	File string
	// nullFields are the members of its spec that have no value.
	nullFields []string
}

// NewManifest returns the Manifest of an object. It needs the JSON that the object was decoded
// from, because decoding makes a null field look like one that is left out.
func NewManifest(object Deployable, data []byte, file string) Manifest {
	manifest := Manifest{Object: object, File: file}
	if !bytes.Contains(data, []byte("null")) {
		return manifest
	}
	var raw struct {
		Spec map[string]jsontext.Value `json:"spec"`
	}
	_ = unmarshalJSON(data, &raw) // It has been decoded once.
	for field, value := range raw.Spec {
		if value.Kind() == 'n' {
			manifest.nullFields = append(manifest.nullFields, field)
		}
	}
	return manifest
}

// IsNull reports whether the spec has a field with no value, such as "replicas:". A template
// renders such a field from a value that is not set. An apply resets a null field, but may leave an omitted one alone.
func (m Manifest) IsNull(field string) bool {
	return slices.Contains(m.nullFields, field)
}

// StatedCount is what a manifest says of spec.replicas.
type StatedCount struct {
	// Replicas is the default of 1 if the field is left out or null.
	Replicas  int32
	IsOmitted bool
	IsNull    bool
}

// Overlay marks a live workload that has been merged with its manifest, and holds what the merge left out.
type Overlay struct {
	Count StatedCount
	// File is where the manifest was read.
	File string

	// liveTemplate is the pod template from before the merge.
	liveTemplate Template
}

// WithOverlay returns a copy of a live workload, merged with its manifest, which must hold a *Workload.
// The manifest's labels and annotations are added to the live ones, and win where both have a key.
// The manifest's pod template, if it has one, replaces the live template.
//
// The count, the status and the state of the rollout stay as they are live. The manifest's count
// goes in Overlay, and package nextapply says what an apply does with it.
func (w *Workload) WithOverlay(manifest Manifest) *Workload {
	next := manifest.Object.(*Workload)
	isNull := manifest.IsNull("replicas")
	count := StatedCount{Replicas: next.Replicas, IsOmitted: next.OmitsReplicas && !isNull, IsNull: isNull}

	merged := *w
	merged.Overlay = &Overlay{Count: count, File: manifest.File, liveTemplate: w.Template}
	merged.Labels = labels.Merge(w.Labels, next.Labels)
	merged.Annotations = labels.Merge(w.Annotations, withoutReconcilerAnnotations(next.Annotations))
	if next.Template.hasContents() || next.TemplateFrom != "" {
		merged.Template = next.Template
		merged.TemplateFrom = next.TemplateFrom
		merged.ScaleDown = next.ScaleDown
	}
	// A resize may come before the apply or after it, so it may delete claims if either spec says so.
	merged.DeletesClaims = w.DeletesClaims || next.DeletesClaims
	// The running pods match the live selector. The manifest's is used only if the live one is unknown.
	merged.PodSelector = cmp.Or(w.PodSelector, next.PodSelector)
	return &merged
}

// withoutReconcilerAnnotations returns a copy of a manifest's annotations, less those of this plugin.
// A manifest that was exported from a cluster has old values of them, which must not hide the live ones.
func withoutReconcilerAnnotations(annotations map[string]string) map[string]string {
	others := maps.Clone(annotations)
	maps.DeleteFunc(others, func(key, _ string) bool { return strings.HasPrefix(key, v1alpha1.Group+"/") })
	return others
}

// LiveTemplate returns the pod template as the API server has it, even after WithOverlay. Compare
// ReplicaSets with this template: a manifest's lacks the server's defaults, and so matches none of them.
func (w *Workload) LiveTemplate() *Template {
	if w.Overlay != nil {
		return &w.Overlay.liveTemplate
	}
	return &w.Template
}

// AutoscalerSpec is the part of an autoscaler's spec and annotations that decides a count.
type AutoscalerSpec struct {
	Target Ref
	Bounds Bounds
	// Paused and PausedAt are a ScaledObject's annotations paused and paused-replicas.
	Paused   bool
	PausedAt *int32
}

// WithSpec returns a copy of the autoscaler with another spec, and with as much of its status as still holds.
func (a *Autoscaler) WithSpec(spec AutoscalerSpec) *Autoscaler {
	changed := *a
	if spec.Target != a.Target {
		// The status is about the old target, so none of it is copied.
		changed = Autoscaler{Meta: a.Meta, Ownership: a.Ownership, ScaledObject: a.ScaledObject, Target: spec.Target}
	}
	changed.Bounds = spec.Bounds
	changed.Min, changed.Max = spec.Bounds.Range(KindOf(a.Ref))
	changed.KEDA.IdleAt = spec.Bounds.Idle
	changed.KEDA.Paused = spec.Paused
	changed.KEDA.PausedAt = spec.PausedAt
	changed.IsUnapplied = a.IsUnapplied || !changed.actsAs(a)
	if changed.Limited == TooManyReplicas && changed.Max > a.Max {
		// The condition is about the old maximum, and the higher one may be enough.
		changed.Limited = ""
	}
	return &changed
}

// actsAs reports whether two autoscalers have the same target, bounds and pause.
func (a *Autoscaler) actsAs(other *Autoscaler) bool {
	hasSameBounds := a.Min == other.Min && a.Max == other.Max && ptr.Equal(a.KEDA.IdleAt, other.KEDA.IdleAt)
	hasSamePause := a.KEDA.Paused == other.KEDA.Paused && ptr.Equal(a.KEDA.PausedAt, other.KEDA.PausedAt)
	return a.Target == other.Target && hasSameBounds && hasSamePause
}
