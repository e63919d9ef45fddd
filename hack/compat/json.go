package main

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/internal/version"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

func jsonLines() (lines []string, _ error) {
	for name, printed := range map[string]reflect.Type{
		"ScaleReport": reflect.TypeFor[render.Explained](),
		"Repair":      reflect.TypeFor[heal.Repair](),
		"ScaleChange": reflect.TypeFor[apply.Change](),
		"watch":       reflect.TypeFor[history.Entry](),
		"ScaleDiff":   reflect.TypeFor[diff.Diff](),
		"Summary":     reflect.TypeFor[history.Summary](),
		"version":     reflect.TypeFor[version.Info](),
	} {
		lines = append(lines, fieldLines(name, printed, "")...)
	}
	return lines, nil
}

// fieldLines gives the path and JSON type of a value and of all inside it.
func fieldLines(path string, t reflect.Type, presence string) []string {
	line := func(kind string) []string { return []string{path + " " + kind + presence} }
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[history.Entry]() && path != "watch":
		return line("watch")
	case kind == reflect.Pointer:
		return fieldLines(path, t.Elem(), cmp.Or(presence, " nullable"))
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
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

func memberLines(path string, t reflect.Type) (lines []string) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		presence := ""
		if strings.Contains(options, "omit") {
			presence = " optional"
		}
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			lines = append(lines, memberLines(path, field.Type)...)
		case field.Anonymous && name == "":
			lines = append(lines, fieldLines(path, field.Type.Elem(), "")...)
		case field.IsExported() && name != "-":
			lines = append(lines, fieldLines(path+"."+cmp.Or(name, field.Name), field.Type, presence)...)
		}
	}
	return lines
}
