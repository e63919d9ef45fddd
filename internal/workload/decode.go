package workload

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// Encoded is an object as a server or a file gives it.
type Encoded struct {
	APIVersion string
	Kind       string
	// Data is JSON, or a bare protobuf message if Protobuf is set. Summaries do
	// not refer to it, so its buffer can be used again.
	Data     []byte
	Protobuf bool
	// DefaultNamespace is for objects that name none.
	DefaultNamespace string
}

// ErrIrrelevant is returned for an object that says nothing about replica counts.
var ErrIrrelevant = errors.New("the object has no replica count")

// checkKindOfApps keeps a mistyped Deployment from being read as a custom kind, which that group cannot have.
func checkKindOfApps(in Encoded) error {
	if !strings.HasPrefix(in.APIVersion, "apps/") || in.Kind == "DaemonSet" || in.Kind == "ControllerRevision" {
		return nil
	}
	return fmt.Errorf("%s has no kind %q; a workload there is a Deployment, a ReplicaSet or a StatefulSet", in.APIVersion, in.Kind)
}

// Decode summarizes one object.
func Decode(in Encoded) (Object, error) {
	decode := decodeOtherKind
	if kind := KindOf(NewRef(in.APIVersion, in.Kind, "", "")); kind != nil {
		decode = kind.decode
	} else if err := cmp.Or(checkKindOfApps(in), CheckNotMisspelt(in)); err != nil {
		return nil, err
	}
	object, err := decode(in)
	if err != nil {
		return nil, fmt.Errorf("cannot read this %s: %w", in.Kind, describeJSONError(err))
	}
	if object.Metadata().Name == "" {
		return nil, fmt.Errorf("this %s has no metadata.name", in.Kind)
	}
	return object, nil
}

// envelope is the shape that all objects but Events share, in both encodings.
type envelope[Spec, Status any] struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     Spec              `json:"spec"`
	Status   Status            `json:"status"`
}

type protoMessage interface {
	Unmarshal(data []byte) error
}

func unpack[Spec, Status any](in Encoded) (*envelope[Spec, Status], error) {
	var e envelope[Spec, Status]
	if !in.Protobuf {
		return &e, unmarshalJSON(in.Data, &e)
	}
	spec, specIsProto := any(&e.Spec).(protoMessage)
	status, statusIsProto := any(&e.Status).(protoMessage)
	if !specIsProto || !statusIsProto {
		return nil, errors.New("the kind has no protobuf form")
	}
	fields := [...]protoMessage{1: &e.Metadata, 2: spec, 3: status}
	if _, isReplicaSet := spec.(*replicaSetSpec); isReplicaSet {
		fields[1] = (*replicaSetMeta)(&e.Metadata)
	}
	return &e, protofield.Each(in.Data, func(field protofield.Field) error {
		if field.Number >= len(fields) {
			return nil
		}
		return fields[field.Number].Unmarshal(field.Value)
	})
}

func unmarshalJSON[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// describeJSONError names the field as it stands in a manifest, and no Go type.
func describeJSONError(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.GoType == nil {
		return err
	}
	path := strings.ReplaceAll(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/", ".")
	switch goType := semantic.GoType.String(); {
	case errors.Is(semantic.Err, json.ErrUnknownName):
		return fmt.Errorf("unknown field %q; check its spelling and indentation", path)
	case strings.HasPrefix(goType, "int"):
		return fmt.Errorf("%s must be a whole number up to 2147483647, with no quotes, unit or %% sign", path)
	case goType == "bool":
		return fmt.Errorf("%s must be true or false, with no quotes", path)
	case goType == "string":
		return fmt.Errorf("%s must be text; put it in quotes", path)
	case strings.HasSuffix(goType, ".Time"):
		return fmt.Errorf("%s must be a time such as 2030-01-31T18:00:00Z", path)
	case strings.HasPrefix(goType, "[]"):
		return fmt.Errorf("%s must be a list", path)
	case semantic.Err == nil:
		return fmt.Errorf("%s must be a map of names to values", path)
	}
	return fmt.Errorf("%s: %w", path, semantic.Err)
}

// UnmarshalStrict reads a file that a person wrote, where a field that is not
// known is a misspelling. Its errors name the field and the fix.
func UnmarshalStrict[T any](data []byte, into *T) error {
	return describeJSONError(json.Unmarshal(data, into, json.RejectUnknownMembers(true)))
}

// unmarshalEither is for the kinds that have no spec and status.
func unmarshalEither[T any, Message interface {
	*T
	protoMessage
}](in Encoded, into Message) error {
	if in.Protobuf {
		return into.Unmarshal(in.Data)
	}
	return unmarshalJSON(in.Data, (*T)(into))
}
