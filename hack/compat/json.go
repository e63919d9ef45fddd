package main

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/internal/version"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// entryPath is the name of a line of "watch" in the baseline.
const entryPath = "watch"

// jsonLines returns a line for each field of everything that the plugin prints as JSON.
func jsonLines() ([]string, error) {
	printed := map[string]reflect.Type{
		"ScaleReport": reflect.TypeFor[render.Explained](),
		"Repair":      reflect.TypeFor[heal.Repair](),
		"ScaleIntent": reflect.TypeFor[override.Override](),
		"ScaleChange": reflect.TypeFor[apply.Change](),
		entryPath:     reflect.TypeFor[history.Entry](),
		"ScaleDiff":   reflect.TypeFor[diff.Diff](),
		"Summary":     reflect.TypeFor[history.Summary](),
		"version":     reflect.TypeFor[version.Info](),
	}
	var lines []string
	for name, t := range printed {
		lines = append(lines, fieldLines(name, t, "")...)
	}
	return lines, nil
}

// fieldLines returns the path and the JSON type of a value, and of all that is inside it.
// presence is " optional", " nullable" or empty.
func fieldLines(path string, t reflect.Type, presence string) []string {
	line := func(jsonType string) []string { return []string{path + " " + jsonType + presence} }
	isNestedEntry := t == reflect.TypeFor[history.Entry]() && path != entryPath
	encodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
	switch kind := t.Kind(); {
	case isNestedEntry:
		// The fields of an entry are listed only once.
		return line(entryPath)
	case kind == reflect.Pointer:
		return fieldLines(path, t.Elem(), cmp.Or(presence, " nullable"))
	case encodesItself:
		return line(strings.ToLower(t.Name()))
	case kind == reflect.Struct:
		return append(line("object"), memberLines(path, t)...)
	case kind == reflect.Slice:
		return append(line("array"), fieldLines(path+"[]", t.Elem(), "")...)
	case kind == reflect.Map:
		return append(line("object"), fieldLines(path+".*", t.Elem(), "")...)
	case reflect.Zero(t).CanInt():
		return line("integer")
	default:
		return line(kind.String())
	}
}

// memberLines returns the lines of a struct's fields, by the rules of encoding/json.
func memberLines(path string, t reflect.Type) []string {
	var lines []string
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		presence := ""
		if strings.Contains(options, "omit") {
			presence = " optional"
		}
		isInline := field.Anonymous && name == ""
		switch {
		case isInline && field.Type.Kind() == reflect.Struct:
			lines = append(lines, memberLines(path, field.Type)...)
		case isInline:
			// An inline field that is no struct is a pointer to one.
			lines = append(lines, fieldLines(path, field.Type.Elem(), "")...)
		case field.IsExported() && name != "-":
			lines = append(lines, fieldLines(path+"."+cmp.Or(name, field.Name), field.Type, presence)...)
		}
	}
	return lines
}
