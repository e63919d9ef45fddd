package diff

import (
	"fmt"
	"strconv"
	"strings"

	"encoding/json"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// fields are those of a spec that bear on a count, by a path such as "intents.steady.replicas".
// An apply merges each by itself.
type fields map[string]string

const (
	targetField  = "scaleTargetRef"
	intentsField = "intents"
	// These two stand for KEDA's annotations, whose keys have dots.
	pausedField   = "paused"
	pausedAtField = "paused-replicas"
)

func isPause(path string) bool { return path == pausedField || path == pausedAtField }

func ownersOf(object workload.Object, path string) []workload.FieldOwner {
	switch applied := appliedOf(object); path {
	case pausedField:
		return applied.OwnersOfAnnotation(workload.PausedAnnotation)
	case pausedAtField:
		return applied.OwnersOfAnnotation(workload.PausedReplicasAnnotation)
	default:
		return applied.OwnersOf(strings.Split(atomicOf(path), ".")...)
	}
}

// atomicOf is the field that a server-side apply merges whole, as it does an intent.
func atomicOf(path string) string {
	parts := strings.Split(path, ".")
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

// isDefault is true of a value whose removal changes nothing.
func isDefault(ref workload.Ref, path, value string) bool {
	return value == "false" || workload.HPAKind.Matches(ref) && path == "minReplicas" && value == "1"
}

// fieldsOf takes an autoscaler, a ServiceScale or nil.
func fieldsOf(object workload.Object) fields {
	f := fields{}
	switch o := object.(type) {
	case *workload.Autoscaler:
		minimum, maximum, idle := o.BoundFields()
		f.setCount(minimum, o.Bounds.Min)
		f.setCount(maximum, o.Bounds.Max)
		f.setCount(idle, o.Bounds.Idle)
		f[targetField] = workload.QualifiedName(o.Target)
		f.setCount(pausedAtField, o.KEDA.PausedAt)
		if _, isStated := o.Annotations[workload.PausedAnnotation]; isStated && o.Is(workload.ScaledObjectKind) {
			f[pausedField] = strconv.FormatBool(o.KEDA.Paused)
		}
	case *workload.ServiceScale:
		f.setCount("minReplicas", o.Spec.MinReplicas)
		f.setCount("maxReplicas", o.Spec.MaxReplicas)
		if f["targetRef"] = workload.QualifiedName(o.Target()); o.StatesSuspend {
			f["suspend"] = strconv.FormatBool(o.Spec.Suspend)
		}
		if o.Spec.Intents != nil {
			f[intentsField] = "{}"
		}
		for name, in := range o.Spec.Intents {
			var members map[string]json.RawMessage
			data, _ := json.Marshal(in) // Numbers, text and a time always encode and decode.
			_ = json.Unmarshal(data, &members)
			f["intents."+name] = string(data)
			for member, value := range members {
				f["intents."+name+"."+member] = string(value)
			}
		}
	}
	return f
}

func (f fields) setCount(path string, n *int32) {
	if n != nil {
		f[path] = strconv.Itoa(int(*n))
	}
}

func (f fields) count(path string) *int32 {
	if n, ok := workload.ParseCount(f[path]); ok {
		return &n
	}
	return nil
}

// autoscaler undoes fieldsOf, with the target of whichever of the two it has.
func (f fields) autoscaler(live, next *workload.Autoscaler) *workload.Autoscaler {
	a := *next
	if f[targetField] == workload.QualifiedName(live.Target) {
		a.Target = live.Target
	}
	minimum, maximum, idle := a.BoundFields()
	a.Bounds = workload.Bounds{Min: f.count(minimum), Max: f.count(maximum), Idle: f.count(idle)}
	a.Min, a.Max = a.Bounds.Range(workload.KindOf(a.Ref))
	a.KEDA.IdleAt, a.KEDA.PausedAt, a.KEDA.Paused = a.Bounds.Idle, f.count(pausedAtField), f[pausedField] == "true"
	return &a
}

// spec undoes fieldsOf. It fails for one that the API server would reject.
func (f fields) spec(live v1alpha1.ServiceScaleSpec) (v1alpha1.ServiceScaleSpec, error) {
	spec := v1alpha1.ServiceScaleSpec{
		TargetRef: live.TargetRef, MinReplicas: f.count("minReplicas"), MaxReplicas: f.count("maxReplicas"), Suspend: f["suspend"] == "true", Intents: map[string]v1alpha1.Intent{},
	}
	for path, value := range f {
		if parts := strings.Split(path, "."); len(parts) == 3 {
			in := spec.Intents[parts[1]]
			if err := json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", parts[2], value), &in); err != nil {
				return spec, err
			}
			spec.Intents[parts[1]] = in
		}
	}
	return spec, intent.ValidateSpec(spec)
}
