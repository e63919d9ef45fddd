package workload

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The names under which a snapshot of files lists what puts its counts in doubt.
const (
	// UndumpedGap names the workloads whose manifest has no dumped object to lie over.
	UndumpedGap = "live state"
	// NextApplyGap names an autoscaler or a ServiceScale whose apply fails, or cannot be predicted.
	NextApplyGap = "next apply"
)

// Manifest is an object that has not been applied yet.
type Manifest struct {
	Object Deployable
	// File is where it was read.
	File string
	// nullFields are the members of its spec that have no value.
	nullFields []string
}

// NewManifest takes an object with the JSON that it was decoded from.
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
// renders that for a value that is not set. It resets the field, which leaving it out may not.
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

// Overlay is what a stored workload keeps of a manifest that is laid over it.
type Overlay struct {
	Count StatedCount
	// File is where the manifest was read.
	File string

	storedTemplate Template
}

// WithOverlay returns a stored workload with the template, labels and annotations of its
// manifest. The count, the status and the rollout stay as they are stored. Package
// nextapply says what an apply does to the count.
func (w *Workload) WithOverlay(manifest Manifest) *Workload {
	next := manifest.Object.(*Workload)
	isNull := manifest.IsNull("replicas")
	count := StatedCount{Replicas: next.Replicas, IsOmitted: next.OmitsReplicas && !isNull, IsNull: isNull}

	merged := *w
	merged.Overlay = &Overlay{Count: count, File: manifest.File, storedTemplate: w.Template}
	merged.Labels = labels.Merge(w.Labels, next.Labels)
	merged.Annotations = labels.Merge(w.Annotations, nil)
	for key, value := range next.Annotations {
		// A manifest that was once exported may have a copy of the reconciler's annotations.
		if !strings.HasPrefix(key, v1alpha1.Group+"/") {
			merged.Annotations[key] = value
		}
	}
	if next.Template.isKept() || next.TemplateFrom != "" {
		merged.Template = next.Template
		merged.TemplateFrom = next.TemplateFrom
		merged.ScaleDown = next.ScaleDown
	}
	// A resize may come before the apply or after it.
	merged.DeletesClaims = w.DeletesClaims || next.DeletesClaims
	merged.PodSelector = cmp.Or(w.PodSelector, next.PodSelector)
	return &merged
}

// StoredTemplate returns the template that the workload's controller has seen. A
// manifest's lacks the server's defaults, and so matches no ReplicaSet.
func (w *Workload) StoredTemplate() *Template {
	if w.Overlay != nil {
		return &w.Overlay.storedTemplate
	}
	return &w.Template
}

// AutoscalerSpec is the part of an autoscaler's spec and annotations that decides a count.
type AutoscalerSpec struct {
	Target Ref
	Bounds Bounds
	// Paused and PausedAt are as in KEDA.
	Paused   bool
	PausedAt *int32
}

// WithSpec returns a copy with another spec, and with as much of its status as still holds.
func (a *Autoscaler) WithSpec(spec AutoscalerSpec) *Autoscaler {
	changed := *a
	if spec.Target != a.Target {
		// The status is about the old target.
		changed = Autoscaler{Meta: a.Meta, Ownership: a.Ownership, ScaledObject: a.ScaledObject, Target: spec.Target}
	}
	changed.Bounds = spec.Bounds
	changed.Min, changed.Max = spec.Bounds.Range(KindOf(a.Ref))
	changed.KEDA.IdleAt = spec.Bounds.Idle
	changed.KEDA.Paused = spec.Paused
	changed.KEDA.PausedAt = spec.PausedAt
	if changed.Limited == TooManyReplicas && changed.Max > a.Max {
		changed.Limited = ""
	}
	return &changed
}
