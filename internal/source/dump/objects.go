package dump

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/validation"
)

type typeMeta struct{ apiVersion, kind string }

func (t typeMeta) isComplete() bool { return t.apiVersion != "" && t.kind != "" }

// place is where a value stands: at the top of a document, or in a list.
type place struct {
	inherited typeMeta // from a typed list
	depth     int
	inList    bool // in a list's items, where only objects belong
}

func (p place) inside(list typeMeta) place {
	inside := place{depth: p.depth + 1, inList: true}
	if kind, ok := strings.CutSuffix(list.kind, "List"); ok && kind != "" {
		inside.inherited = typeMeta{list.apiVersion, kind}
	}
	return inside
}

// value is valid JSON, with what its top level says about it.
type value struct {
	typeMeta
	json        []byte
	line        int
	hasMetadata bool
	// If "items" is an array, list took its elements. If not, itemsKind says what it is.
	list      *list
	itemsKind jsontext.Kind
}

func (v *value) note(key string, member jsontext.Value) {
	switch key {
	case "apiVersion":
		v.apiVersion = stringIn(member)
	case "kind":
		v.kind = stringIn(member)
	case "metadata":
		v.hasMetadata = true
	case "items":
		v.itemsKind = member.Kind()
	}
}

func stringIn(member jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, member) // Anything else counts as missing.
	return string(text)
}

// details decodes the fields that few objects are asked for.
func (v value) details() (name string, code int) {
	var object struct {
		Metadata struct {
			Name string `json:"name"`
		} `json:"metadata"`
		Code int `json:"code"`
	}
	_ = json.Unmarshal(v.json, &object, lenient) // What is malformed counts as missing.
	return object.Metadata.Name, object.Code
}

// isList tells a list from a custom resource such as an AllowList, which has a name.
func (v value) isList() bool {
	if v.kind == "List" || !strings.HasSuffix(v.kind, "List") {
		return v.kind == "List"
	}
	name, _ := v.details()
	return name == ""
}

// visit hands the visitor an object, or what is left of a list.
func (r *reader) visit(v value, p place) error {
	if err := r.ctx.Err(); err != nil {
		return err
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
	hasItems := v.list != nil || v.itemsKind != jsontext.KindInvalid
	switch {
	case v.isList():
		return r.finishList(v, p.inside(v.typeMeta))
	case hasItems && (v.apiVersion == "v1" || v.apiVersion != "" && v.kind == "" && !p.inList):
		// No core kind has items of its own, and kubectl prints kind after them.
		return atf(v.line, `this list has no closing "kind: List"; %s`, cutShort)
	case v.list != nil && v.list.certain:
		return at(v.line, errRepeatedListKey)
	case !v.isComplete(), v.typeMeta == typeMeta{"meta.k8s.io/v1", "Table"}:
		return r.visitOther(v, p)
	case v.typeMeta == typeMeta{"v1", "Status"}:
		// An error even in a directory, where it stands in for objects that are missing.
		_, code := v.details()
		return atf(v.line, "found an error of the API server (%s) in place of objects; %s", cmp.Or(http.StatusText(code), "kind: Status"), howToDump)
	case len(v.json) > MaxObjectSize:
		return at(v.line, errTooLarge)
	}
	r.found = true
	err := r.visitor.Object(Object{APIVersion: v.apiVersion, Kind: v.kind, JSON: v.json, Source: r.name, Line: v.line})
	if err == nil {
		return nil
	}
	// Items can share a line.
	name, _ := v.details()
	isName := len(validation.IsDNS1123Subdomain(name)) == 0
	if isName && p.depth > 0 {
		return atf(v.line, "item %q: %w", name, err)
	}
	return at(v.line, err)
}

func (r *reader) finishList(v value, items place) error {
	switch {
	case v.list == nil && v.itemsKind == jsontext.KindInvalid:
		return atf(v.line, `this list has no "items"; check the spelling, or whether the file was cut short`)
	case v.list == nil && v.itemsKind != jsontext.KindNull:
		return atf(v.line, `this list's "items" is not an array; start each item with "- " in YAML`)
	case v.list != nil && v.list.backlog != nil:
		if err := r.visitBacklog(v.list.backlog, items); err != nil {
			return err
		}
	}
	if r.found = true; items.inherited.kind != "" && r.visitor.List != nil {
		r.visitor.List(items.inherited.apiVersion, items.inherited.kind)
	}
	return nil
}

// visitOther deals with a value that is neither an object nor a list.
func (r *reader) visitOther(v value, p place) error {
	what := "data without apiVersion and kind"
	switch {
	case v.json[0] == '[', v.json[0] == 'n' && !p.inList:
		return nil
	case v.isComplete():
		what, v.hasMetadata = "a table from the API server", false
	case v.kind != "":
		what = `data without "apiVersion"`
	case v.apiVersion != "":
		what = `data without "kind"`
	}
	// With metadata and half a type it was meant as an object, so it must not
	// be ignored like a Chart.yaml.
	if p.inList || v.hasMetadata && v.typeMeta != (typeMeta{}) {
		return notAnObject(v.line, what)
	}
	if r.stray == "" {
		r.strayLine, r.stray = v.line, what
	}
	return nil
}
