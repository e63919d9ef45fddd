package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
	return errors.New("the group apps has no such kind; a workload there is a Deployment, a ReplicaSet or a StatefulSet")
}

// Decode summarizes one object.
func Decode(in Encoded) (Object, error) {
	decode, called := decodeOtherKind, "object"
	if kind := KindOf(NewRef(in.APIVersion, in.Kind, "", "")); kind != nil {
		decode, called = kind.decode, kind.Name
	} else if err := cmp.Or(checkKindOfApps(in), CheckNotMisspelt(in)); err != nil {
		return nil, err
	}
	object, err := decode(in)
	if err != nil {
		return nil, fmt.Errorf("cannot read this %s: %w", called, describeJSONError(err, in.Data))
	}
	if object.Metadata().Name == "" {
		return nil, fmt.Errorf("this %s has no metadata.name", called)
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

// describeJSONError names the field as it stands in a manifest. It keeps none of the
// decoder's own words, which have Go types and may quote the value.
func describeJSONError(err error, data []byte) error {
	if syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return describeSyntaxError(syntax)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	path := fieldPath(semantic.JSONPointer)
	goType := fmt.Sprint(semantic.GoType)
	switch {
	case errors.Is(semantic.Err, json.ErrUnknownName):
		return describeUnknownField(semantic.JSONPointer, data)
	case strings.HasPrefix(goType, "int"):
		return fmt.Errorf("%s must be a whole number up to 2147483647, with no quotes, unit or %% sign", path)
	case goType == "bool":
		return fmt.Errorf("%s must be true or false, with no quotes", path)
	case goType == "string":
		return fmt.Errorf("%s must be text; put it in quotes", path)
	case strings.HasSuffix(goType, ".Time"), strings.HasSuffix(goType, ".MicroTime"):
		return fmt.Errorf("%s must be a time such as 2030-01-31T18:00:00Z", path)
	case strings.HasPrefix(goType, "[]"):
		return fmt.Errorf("%s must be a list", path)
	case strings.HasSuffix(goType, ".Quantity"):
		return fmt.Errorf("%s must be a quantity such as 500m or 2Gi", path)
	case semantic.Err == nil:
		return fmt.Errorf("%s must be a map of names to values", path)
	}
	return fmt.Errorf("%s has a value that it cannot take", path)
}

func describeSyntaxError(syntax *jsontext.SyntacticError) error {
	path := fieldPath(syntax.JSONPointer)
	if errors.Is(syntax.Err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("duplicate key %q; remove one", path)
	}
	return fmt.Errorf("%s is not valid JSON in UTF-8", path)
}

// describeUnknownField names a key only if it has a value. Between braces, YAML
// takes whatever follows a comma in an unquoted value for a key that has none.
func describeUnknownField(field jsontext.Pointer, data []byte) error {
	key, _ := jsontext.AppendQuote(nil, field.LastToken()) // It was decoded, so it is UTF-8.
	if bytes.Contains(data, append(key, ":null"...)) {
		return fmt.Errorf("%s has an unknown field with no value; check its spelling, and put a value that has a comma in quotes", fieldPath(field.Parent()))
	}
	return fmt.Errorf("unknown field %q; check its spelling and indentation", fieldPath(field))
}

// fieldPath returns a path such as "spec.tiers.0.percent".
func fieldPath(pointer jsontext.Pointer) string {
	var keys []string
	for key := range pointer.Tokens() {
		keys = append(keys, text.Field(key))
	}
	return cmp.Or(strings.Join(keys, "."), "the top level")
}

// UnmarshalStrict reads a file that a person wrote, where a field that is not
// known is a misspelling. Its errors name the field and the fix.
func UnmarshalStrict[T any](data []byte, into *T) error {
	return describeJSONError(json.Unmarshal(data, into, json.RejectUnknownMembers(true)), data)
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
