package audit

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// body is what matters of an object, a patch or the options of a deletion.
type body struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name              string `json:"name"`
		UID               string `json:"uid"`
		ResourceVersion   string `json:"resourceVersion"`
		Generation        int64  `json:"generation"`
		DeletionTimestamp string `json:"deletionTimestamp"`
		OwnerReferences   []struct {
			Kind string `json:"kind"`
		} `json:"ownerReferences"`
	} `json:"metadata"`
	Spec   spec `json:"spec"`
	Status struct {
		ReadyReplicas int32 `json:"readyReplicas"`
	} `json:"status"`
	DryRun []string `json:"dryRun"`

	// isLogged is false at level Metadata, and for a body that makes no sense.
	isLogged bool
}

type spec struct {
	// Replicas is raw, since null and no value mean different things in a patch.
	Replicas  jsontext.Value              `json:"replicas"`
	TargetRef v1alpha1.TargetRef          `json:"targetRef"`
	Intents   map[string]*v1alpha1.Intent `json:"intents"`
}

type patchOperation struct {
	Op    string         `json:"op"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value"`
}

func bodyOf(raw jsontext.Value) (b body) {
	var operations []patchOperation
	switch {
	case raw.Kind() == '{' && json.Unmarshal(raw, &b, lenient) == nil:
	case raw.Kind() == '[' && json.Unmarshal(raw, &operations, lenient) == nil:
		for _, operation := range operations {
			if b.Spec.apply(operation) != nil {
				return body{}
			}
		}
	default:
		return body{}
	}
	b.isLogged = true
	return b
}

// apply leaves what a merge patch with the same effect would hold.
func (s *spec) apply(operation patchOperation) error {
	value := operation.Value
	if operation.Op == "remove" {
		value = jsontext.Value("null")
	}
	switch name, isIntent := strings.CutPrefix(operation.Path, "/spec/intents/"); {
	case operation.Op == "test":
	case operation.Path == "/spec":
		s.Replicas = jsontext.Value("null")
		return json.Unmarshal(value, s, lenient)
	case operation.Path == "/spec/replicas":
		// A move or a copy has no value.
		s.Replicas = append(jsontext.Value{}, value...)
	case operation.Path == "/spec/intents":
		return json.Unmarshal(value, &s.Intents, lenient)
	case isIntent:
		name, _, isField := strings.Cut(name, "/")
		in := &v1alpha1.Intent{}
		if s.Intents == nil {
			s.Intents = map[string]*v1alpha1.Intent{}
		}
		if !isField {
			if err := json.Unmarshal(value, &in, lenient); err != nil {
				return err
			}
		}
		s.Intents[name] = in
	}
	return nil
}

// isObject is false for a patch that is no manifest, and for a Status.
func (b *body) isObject() bool { return b.Kind != "" && b.Metadata.Name != "" }

func (b *body) isRevision() bool {
	return len(b.Metadata.OwnerReferences) > 0 && slices.ContainsFunc(workload.Kinds(), func(kind *workload.Kind) bool {
		return kind.HasReplicaSets && kind.Name == b.Metadata.OwnerReferences[0].Kind
	})
}

// count is nil for what is no count.
func (b *body) count(omitted int32) *int32 {
	if b.Spec.Replicas == nil || b.Spec.Replicas.Kind() == 'n' {
		return &omitted
	} else if n, ok := workload.ParseCount(string(b.Spec.Replicas)); ok {
		return &n
	}
	return nil
}
