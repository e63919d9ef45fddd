package intent

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Edit changes parts of a ServiceScale's spec and leaves the rest alone.
type Edit struct {
	// Set holds the intents to add or replace, and Unset names the intents to remove.
	Set   map[string]v1alpha1.Intent
	Unset []string
	// MinReplicas, MaxReplicas and Suspend replace those fields of the spec, unless they are nil.
	MinReplicas, MaxReplicas *int32
	Suspend                  *bool
	// IfUnchanged lets the edit be stored only while the ServiceScale is as it was read.
	// An edit that was worked out from the other intents needs that.
	IfUnchanged bool
	// IfSameAuthors lets the edit replace only the intents that were read, and no newer author's.
	IfSameAuthors bool
	// Annotations are added to the object's own, and an empty one removes its key.
	// They make the edit conditional, as IfUnchanged does.
	Annotations map[string]string
}

// Set returns the edit that replaces one intent.
func Set(name string, in v1alpha1.Intent) Edit {
	return Edit{Set: map[string]v1alpha1.Intent{name: in}}
}

// Unset returns the edit that removes intents.
func Unset(names ...string) Edit { return Edit{Unset: names} }

// Annotate adds an annotation to the edit.
func (e *Edit) Annotate(key, value string) {
	e.Annotations = labels.Merge(e.Annotations, labels.Set{key: value})
}

// ApplyAnnotations returns a copy of an object's annotations with the edit made.
func (e Edit) ApplyAnnotations(stored map[string]string) map[string]string {
	annotations := labels.Merge(stored, e.Annotations)
	for key, value := range e.Annotations {
		if value == "" {
			delete(annotations, key)
		}
	}
	return annotations
}

// Apply returns a copy of the spec with the edit made.
func (e Edit) Apply(spec v1alpha1.ServiceScaleSpec) v1alpha1.ServiceScaleSpec {
	spec = Merge(spec, v1alpha1.ServiceScaleSpec{MinReplicas: e.MinReplicas, MaxReplicas: e.MaxReplicas})
	maps.Copy(spec.Intents, e.Set)
	for _, name := range e.Unset {
		delete(spec.Intents, name)
	}
	if e.Suspend != nil {
		spec.Suspend = *e.Suspend
	}
	return spec
}

// Changes reports whether storing the edit changes the spec, and so makes a new generation.
// An intent that differs only in its author is no change, because Signed keeps the stored author.
func (e Edit) Changes(spec v1alpha1.ServiceScaleSpec) bool {
	e.Set = maps.Clone(e.Set)
	maps.DeleteFunc(e.Set, func(name string, in v1alpha1.Intent) bool {
		return isAlreadyStored(name, in, spec.Intents)
	})
	return !equality.Semantic.DeepEqual(e.Apply(spec), spec)
}

// isAlreadyStored reports whether the stored intents have this one, by whichever author.
func isAlreadyStored(name string, in v1alpha1.Intent, stored map[string]v1alpha1.Intent) bool {
	old, exists := stored[name]
	return exists && Equal(AsStored(in), old)
}

// Merge returns a stored spec with a manifest laid over it. It removes nothing, because what
// the manifest leaves out may be another orchestrator's. It takes the manifest's autoscaler
// intent only if none is stored, because a number from a file would undo the autoscaler's.
func Merge(stored, manifest v1alpha1.ServiceScaleSpec) v1alpha1.ServiceScaleSpec {
	merged := *stored.DeepCopy()
	if manifest.MinReplicas != nil {
		merged.MinReplicas = manifest.MinReplicas
	}
	if manifest.MaxReplicas != nil {
		merged.MaxReplicas = manifest.MaxReplicas
	}
	merged.Suspend = merged.Suspend || manifest.Suspend
	if merged.Intents == nil {
		merged.Intents = map[string]v1alpha1.Intent{}
	}
	for name, in := range manifest.Intents {
		_, isStored := stored.Intents[name]
		if isStored && name == v1alpha1.IntentAutoscaler {
			continue
		}
		merged.Intents[name] = in
	}
	return merged
}
