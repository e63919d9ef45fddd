package dump

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// place is where a value stands: at the top of a document, or in a list.
type place struct {
	inherited typeMeta
	depth     int
	inList    bool // in a list's items, where only objects belong
}

func (p place) inside(list typeMeta) place {
	return place{inherited: list.itemType(), depth: p.depth + 1, inList: true}
}

// visit hands the visitor the objects in v: itself, or its items.
func (r *reader) visit(v value, p place) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if p.depth > MaxListDepth {
		return at(v.line, errListsTooDeep)
	}
	if v.json[0] == '[' {
		p.depth++
		return r.visitArray(v.json, v.line, p)
	}
	if v.json[0] != '{' {
		return r.visitOther(v, p)
	}
	if v.kind == "" {
		v.kind = p.inherited.kind
	}
	if v.apiVersion == "" && v.kind == p.inherited.kind {
		v.apiVersion = p.inherited.apiVersion
	}
	switch {
	case v.isList():
		return r.visitList(v, p)
	case v.items != nil && (v.apiVersion == "v1" || v.apiVersion != "" && v.kind == "" && !p.inList):
		// No core kind has items of its own, and kubectl prints kind after them.
		return atf(v.line, `this list has no closing "kind: List"; %s`, cutShort)
	case v.kind == "" || v.apiVersion == "":
		return r.visitOther(v, p)
	case v.typeMeta == typeMeta{"v1", "Status"}:
		return serverStatus(v)
	case v.typeMeta == typeMeta{"meta.k8s.io/v1", "Table"}:
		r.noteStray(v.line, "a table from the API server")
		return nil
	case len(v.json) > MaxObjectSize:
		return at(v.line, errTooLarge)
	}
	r.found = true
	if err := r.visitor.Object(Object{APIVersion: v.apiVersion, Kind: v.kind, JSON: v.json, Source: r.name, Line: v.line}); err != nil {
		return at(v.line, err)
	}
	return nil
}

// isList tells a list from a custom resource such as an AllowList, which has a name.
func (v value) isList() bool {
	if v.kind == "List" || !strings.HasSuffix(v.kind, "List") {
		return v.kind == "List"
	}
	var metadata struct {
		Name string `json:"name"`
	}
	return json.Unmarshal(v.metadata, &metadata) != nil || metadata.Name == ""
}

func (r *reader) visitList(v value, p place) error {
	switch {
	case v.hasItemArray():
		if err := r.visitArray(v.items, v.line+countLines(v.json[:v.itemsOffset]), p.inside(v.typeMeta)); err != nil {
			return err
		}
	case v.items == nil:
		return atf(v.line, `this list has no "items"; check the spelling, or whether the file was cut short`)
	case string(v.items) != "null":
		return atf(v.line, `this list's "items" is not an array; start each item with "- " in YAML`)
	}
	r.noteList(v.typeMeta)
	return nil
}

func (r *reader) noteList(list typeMeta) {
	r.found = true
	if item := list.itemType(); item.kind != "" && r.visitor.List != nil {
		r.visitor.List(item.apiVersion, item.kind)
	}
}

func (r *reader) visitArray(array []byte, line int, p place) error {
	return r.eachElement(array, line, func(v value) error { return r.visit(v, p) })
}

// eachElement calls f for the elements of a valid JSON array that starts at line.
func (r *reader) eachElement(array []byte, line int, f func(value) error) error {
	for rest := array[1:]; ; {
		gap := spanOf(rest, whitespace+",")
		line += countLines(rest[:gap])
		if rest = rest[gap:]; rest[0] == ']' {
			return nil
		}
		v, err := r.scanner.scan(rest, line)
		if err == nil {
			err = f(v)
		}
		if err != nil {
			return err
		}
		line += countLines(v.json)
		rest = rest[len(v.json):]
	}
}

// visitOther deals with a value that is neither an object nor a list.
func (r *reader) visitOther(v value, p place) error {
	what := "data without apiVersion and kind"
	switch {
	case string(v.json) == "null" && !p.inList:
		return nil
	case v.json[0] != '{':
		what = fmt.Sprintf("the text %.60q", strings.Trim(string(v.json), `"`))
	case v.kind != "":
		what = fmt.Sprintf(`a %.60q without "apiVersion"`, v.kind)
	case v.apiVersion != "":
		what = `data without "kind"`
	}
	// With metadata and half a type it was meant as an object, so it must not
	// be passed over like a Chart.yaml.
	if p.inList || v.metadata != nil && v.typeMeta != (typeMeta{}) {
		return atf(v.line, "expected a Kubernetes object but found %s; correct or remove it", what)
	}
	r.noteStray(v.line, what)
	return nil
}

// serverStatus reports a saved refusal. It is an error even in a directory,
// where it stands in for objects that are missing.
func serverStatus(v value) error {
	var status struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(v.json, &status) // The message is only a courtesy.
	return atf(v.line, "found the API server's error %.300q in place of objects; %s", status.Message, howToDump)
}
