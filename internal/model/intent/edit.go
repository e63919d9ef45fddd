package intent

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Edit changes parts of a ServiceScale's spec and leaves the rest alone.
type Edit struct {
	Set                      map[string]v1alpha1.Intent
	Unset                    []string
	MinReplicas, MaxReplicas *int32
	Suspend                  *bool
	// IfUnchanged is for an edit that was worked out from the other intents.
	IfUnchanged bool
	// IfSameAuthors is for one that may replace only the intents that were read, and no newer author's.
	IfSameAuthors bool
	// Annotations are added to the object's own. They make the edit conditional, as IfUnchanged does.
	Annotations map[string]string
}

// Apply returns the spec that the edit would leave.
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

// Changes reports whether storing the edit makes a new generation. An intent that is stored already keeps its author.
func (e Edit) Changes(spec v1alpha1.ServiceScaleSpec) bool {
	e.Set = maps.Clone(e.Set)
	maps.DeleteFunc(e.Set, func(name string, in v1alpha1.Intent) bool {
		stored, exists := spec.Intents[name]
		return exists && Equal(AsStored(in), stored)
	})
	return !equality.Semantic.DeepEqual(e.Apply(spec), spec)
}

// Annotate adds an annotation to the edit.
func (e *Edit) Annotate(key, value string) {
	e.Annotations = labels.Merge(e.Annotations, labels.Set{key: value})
}

// Set returns the edit that replaces one intent.
func Set(name string, in v1alpha1.Intent) Edit {
	return Edit{Set: map[string]v1alpha1.Intent{name: in}}
}

// Unset returns the edit that removes intents.
func Unset(names ...string) Edit { return Edit{Unset: names} }

// Signed returns the intents with an author. One that is stored already keeps its own, since
// a new value would take the field from Helm or a GitOps tool. An autoscaler rewrites its intent, so that has none.
func Signed(intents, stored map[string]v1alpha1.Intent, author func() string) map[string]v1alpha1.Intent {
	signed := maps.Clone(intents)
	for name, in := range signed {
		switch old, exists := stored[name]; {
		case exists && Equal(AsStored(in), old):
			in.Author = old.Author
		case name == v1alpha1.IntentAutoscaler:
			in.Author = ""
		default:
			in.Author = author()
		}
		signed[name] = in
	}
	return signed
}
