package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// describeJSONError rewords an error from decoding data, naming the field as it stands in a manifest.
// It repeats none of the decoder's own words, which have Go types and may quote the value.
// Any other error, and nil, is returned as it is.
func describeJSONError(err error, data []byte) error {
	if syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return describeSyntaxError(syntax)
	}
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	if !isSemantic {
		return err
	}
	if errors.Is(semantic.Err, json.ErrUnknownName) {
		return describeUnknownField(semantic.JSONPointer, data)
	}
	return fmt.Errorf("%s %s", fieldPath(semantic.JSONPointer), describeWantedType(semantic))
}

// describeWantedType says what a field takes, as the rest of a sentence that begins with the field's path.
func describeWantedType(semantic *json.SemanticError) string {
	goType := fmt.Sprint(semantic.GoType)
	switch {
	case strings.HasPrefix(goType, "int"):
		return "must be a whole number up to 2147483647, with no quotes, unit or % sign"
	case goType == "bool":
		return "must be true or false, with no quotes"
	case goType == "string":
		return "must be text; put it in quotes"
	case strings.HasSuffix(goType, ".Time"), strings.HasSuffix(goType, ".MicroTime"):
		return "must be a time such as 2030-01-31T18:00:00Z"
	case strings.HasPrefix(goType, "[]"):
		return "must be a list"
	case strings.HasSuffix(goType, ".Quantity"):
		return "must be a quantity such as 500m or 2Gi"
	case semantic.Err == nil:
		return "must be a map of names to values"
	default:
		return "has a value that it cannot take"
	}
}

func describeSyntaxError(syntax *jsontext.SyntacticError) error {
	path := fieldPath(syntax.JSONPointer)
	if errors.Is(syntax.Err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("duplicate key %q; remove one", path)
	}
	return fmt.Errorf("%s is not valid JSON in UTF-8", path)
}

// describeUnknownField returns the error for a key that the schema lacks. A key with no value is not
// quoted, since it may be part of a value: between braces, YAML ends an unquoted value at a comma,
// and takes the rest for such a key.
func describeUnknownField(field jsontext.Pointer, data []byte) error {
	key, _ := jsontext.AppendQuote(nil, field.LastToken()) // It was decoded, so it is UTF-8.
	hasNoValue := bytes.Contains(data, append(key, ":null"...))
	if hasNoValue {
		const advice = "check its spelling, and put a value that has a comma in quotes"
		return fmt.Errorf("%s has an unknown field with no value; %s", fieldPath(field.Parent()), advice)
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
