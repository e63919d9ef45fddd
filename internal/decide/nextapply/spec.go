package nextapply

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// flatSpec holds the fields of an autoscaler or a ServiceScale that bear on a count, so that an apply
// can merge each by itself. A key is a path within the spec, such as "intents.steady.replicas".
type flatSpec map[string]string

// Paths in a flatSpec. Those of an autoscaler's bounds depend on its kind.
const (
	scaleTargetPath = "scaleTargetRef"
	targetPath      = "targetRef"
	minReplicasPath = "minReplicas"
	maxReplicasPath = "maxReplicas"
	suspendPath     = "suspend"
	intentsPath     = "intents"
	// These two stand for KEDA's annotations, whose keys have dots.
	pausedPath   = "paused"
	pausedAtPath = "paused-replicas"
)

// flatten returns the flatSpec of an autoscaler or a ServiceScale, and an empty flatSpec for nil.
func flatten(object workload.Object) flatSpec {
	switch object := object.(type) {
	case *workload.Autoscaler:
		return flattenAutoscaler(object)
	case *workload.ServiceScale:
		return flattenServiceScale(object)
	}
	return flatSpec{}
}

func flattenAutoscaler(autoscaler *workload.Autoscaler) flatSpec {
	spec := flatSpec{scaleTargetPath: workload.QualifiedName(autoscaler.Target)}
	minPath, maxPath, idlePath := autoscaler.BoundFields()
	spec.setCount(minPath, autoscaler.Bounds.Min)
	spec.setCount(maxPath, autoscaler.Bounds.Max)
	spec.setCount(idlePath, autoscaler.Bounds.Idle)
	spec.setCount(pausedAtPath, autoscaler.KEDA.PausedAt)
	_, statesPaused := autoscaler.Annotations[workload.PausedAnnotation]
	if statesPaused && autoscaler.Is(workload.ScaledObjectKind) {
		spec[pausedPath] = strconv.FormatBool(autoscaler.KEDA.Paused)
	}
	return spec
}

// flattenServiceScale gives each intent a path of its own, and another for each of its members.
func flattenServiceScale(serviceScale *workload.ServiceScale) flatSpec {
	spec := flatSpec{targetPath: workload.QualifiedName(serviceScale.Target())}
	spec.setCount(minReplicasPath, serviceScale.Spec.MinReplicas)
	spec.setCount(maxReplicasPath, serviceScale.Spec.MaxReplicas)
	if serviceScale.StatesSuspend {
		spec[suspendPath] = strconv.FormatBool(serviceScale.Spec.Suspend)
	}
	if serviceScale.Spec.Intents != nil {
		spec[intentsPath] = "{}"
	}
	for name, stated := range serviceScale.Spec.Intents {
		// Numbers, text and a time always encode and decode.
		encoded, _ := json.Marshal(stated)
		var members map[string]json.RawMessage
		_ = json.Unmarshal(encoded, &members)

		path := intentsPath + "." + name
		spec[path] = string(encoded)
		for member, value := range members {
			spec[path+"."+member] = string(value)
		}
	}
	return spec
}

func (s flatSpec) setCount(path string, count *int32) {
	if count != nil {
		s[path] = strconv.Itoa(int(*count))
	}
}

func (s flatSpec) count(path string) *int32 {
	if count, ok := workload.ParseCount(s[path]); ok {
		return &count
	}
	return nil
}

// remove deletes a field with all that is within it.
func (s flatSpec) remove(path string) {
	maps.DeleteFunc(s, func(key, _ string) bool { return key == path || strings.HasPrefix(key, path+".") })
}

// autoscalerSpec converts the merged fields of two autoscalers back to a spec.
func (s flatSpec) autoscalerSpec(live, next *workload.Autoscaler) workload.AutoscalerSpec {
	target := next.Target
	if s[scaleTargetPath] == workload.QualifiedName(live.Target) {
		target = live.Target
	}
	minPath, maxPath, idlePath := live.BoundFields()
	return workload.AutoscalerSpec{
		Target:   target,
		Bounds:   workload.Bounds{Min: s.count(minPath), Max: s.count(maxPath), Idle: s.count(idlePath)},
		Paused:   s[pausedPath] == "true",
		PausedAt: s.count(pausedAtPath),
	}
}

// serviceScaleSpec converts the fields back to a ServiceScale's spec. It fails for a spec that the API server would
// reject.
func (s flatSpec) serviceScaleSpec(target v1alpha1.TargetRef) (v1alpha1.ServiceScaleSpec, error) {
	spec := v1alpha1.ServiceScaleSpec{
		TargetRef:   target,
		MinReplicas: s.count(minReplicasPath),
		MaxReplicas: s.count(maxReplicasPath),
		Suspend:     s[suspendPath] == "true",
		Intents:     map[string]v1alpha1.Intent{},
	}
	for path, value := range s {
		parts := strings.Split(path, ".")
		isMemberOfIntent := len(parts) == 3
		if !isMemberOfIntent {
			continue
		}
		name, member := parts[1], parts[2]
		merged := spec.Intents[name]
		if err := json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", member, value), &merged); err != nil {
			return spec, err
		}
		spec.Intents[name] = merged
	}
	return spec, intent.ValidateSpec(spec)
}

// atomicPath returns the path that a server-side apply merges whole: an intent for a member of one, and else the path itself.
func atomicPath(path string) string {
	parts := strings.Split(path, ".")
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

// isOftenSetByOthers reports whether a path is a pause or within an intent. Unlike
// the rest of a spec, those are as often set by hand as by a manifest.
func isOftenSetByOthers(path string) bool {
	return path == pausedPath || path == pausedAtPath || strings.HasPrefix(path, intentsPath+".")
}

// isDefault reports whether a field has the value that its removal would give it.
func isDefault(ref workload.Ref, path, value string) bool {
	isMinimumOfHPA := workload.HPAKind.Matches(ref) && path == minReplicasPath
	return value == "false" || isMinimumOfHPA && value == "1"
}

// applyRecordOf returns the managedFields and last-applied record of an object, which must be an autoscaler or a
// ServiceScale.
func applyRecordOf(object workload.Object) workload.ApplyRecord {
	if autoscaler, ok := object.(*workload.Autoscaler); ok {
		return autoscaler.ApplyRecord
	}
	return object.(*workload.ServiceScale).ApplyRecord
}

// ownersOf returns the managers that own a path of an autoscaler or a ServiceScale.
func ownersOf(object workload.Object, path string) []workload.FieldOwner {
	record := applyRecordOf(object)
	switch path {
	case pausedPath:
		return record.OwnersOfAnnotation(workload.PausedAnnotation)
	case pausedAtPath:
		return record.OwnersOfAnnotation(workload.PausedReplicasAnnotation)
	}
	return record.OwnersOf(strings.Split(atomicPath(path), ".")...)
}
