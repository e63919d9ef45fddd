package workload

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// UndumpedGap is the name under which a snapshot lists the workloads whose manifest
// has no dump to lie over.
const UndumpedGap = "live state"

// Overlay is a manifest that has not been applied yet, laid over a stored workload.
type Overlay struct {
	Manifest *Workload
	// File is where the manifest was read.
	File string

	storedTemplate Template
}

// WithManifest returns a stored workload with the template, labels and annotations
// of a manifest. The count, the status and the rollout stay as they are stored:
// what an apply does to those depends on who applies it.
func (w *Workload) WithManifest(manifest *Workload, file string) *Workload {
	merged := *w
	merged.Overlay = &Overlay{Manifest: manifest, File: file, storedTemplate: w.Template}
	merged.Labels = labels.Merge(w.Labels, manifest.Labels)
	merged.Annotations = labels.Merge(w.Annotations, nil)
	for key, value := range manifest.Annotations {
		// A manifest that was once exported may have a copy of the reconciler's.
		if !strings.HasPrefix(key, v1alpha1.Group+"/") {
			merged.Annotations[key] = value
		}
	}
	if manifest.Template.isKept() || manifest.TemplateFrom != "" {
		merged.Template, merged.TemplateFrom = manifest.Template, manifest.TemplateFrom
		merged.ScaleDown = manifest.ScaleDown
	}
	// The resize may come before the apply or after it.
	merged.DeletesClaims = w.DeletesClaims || manifest.DeletesClaims
	merged.PodSelector = cmp.Or(w.PodSelector, manifest.PodSelector)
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

// WithManifest returns a stored autoscaler with the target, bounds and labels of
// a manifest, and as much of its status as still holds.
func (a *Autoscaler) WithManifest(manifest *Autoscaler) *Autoscaler {
	merged := *a
	if manifest.Target != a.Target {
		merged = Autoscaler{Meta: a.Meta, Ownership: a.Ownership, Target: manifest.Target}
	}
	merged.Bounds = manifest.Bounds
	merged.Labels = labels.Merge(a.Labels, manifest.Labels)
	merged.Min, merged.Max, merged.ScaledObject = manifest.Min, manifest.Max, cmp.Or(a.ScaledObject, manifest.ScaledObject)
	if merged.Limited == TooManyReplicas && manifest.Max > a.Max {
		merged.Limited = ""
	}
	// An apply leaves a pause that someone else set.
	merged.KEDA.PausedAt, merged.KEDA.Paused = cmp.Or(manifest.KEDA.PausedAt, a.KEDA.PausedAt), manifest.KEDA.Paused || a.KEDA.Paused
	merged.KEDA.IdleAt = manifest.KEDA.IdleAt
	return &merged
}
