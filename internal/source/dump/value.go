package dump

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type typeMeta struct{ apiVersion, kind string }

// The types that the API server may answer with in place of objects.
var (
	tableType  = typeMeta{apiVersion: "meta.k8s.io/v1", kind: "Table"}
	statusType = typeMeta{apiVersion: "v1", kind: "Status"}
)

func (t typeMeta) isComplete() bool { return t.apiVersion != "" && t.kind != "" }

// place is where a value stands: at the top of a document, or in a list.
type place struct {
	// inherited is the item type of a typed list, such as Pod in a PodList.
	inherited typeMeta
	// depth counts the lists and arrays around the value.
	depth int
	// inList reports that the value is among a list's items, where only objects belong.
	inList bool
}

// inside returns the place of the items of a list that stands at p.
func (p place) inside(list typeMeta) place {
	items := place{depth: p.depth + 1, inList: true}
	if itemKind, ok := strings.CutSuffix(list.kind, "List"); ok && itemKind != "" {
		items.inherited = typeMeta{apiVersion: list.apiVersion, kind: itemKind}
	}
	return items
}

// value is valid JSON, with what its top level says about it.
type value struct {
	typeMeta
	json        []byte
	line        int
	hasMetadata bool
	// list took the elements of "items", if that is an array.
	list *list
	// itemsKind is the JSON kind of an "items" that is not an array, and otherwise KindInvalid.
	itemsKind jsontext.Kind
}

// noteMember records what one of an object's top-level members says about it.
func (v *value) noteMember(key string, member jsontext.Value) {
	switch key {
	case "apiVersion":
		v.apiVersion = unquote(member)
	case "kind":
		v.kind = unquote(member)
	case "metadata":
		v.hasMetadata = true
	case "items":
		v.itemsKind = member.Kind()
	}
}

// unquote returns the text of a JSON string, and "" for any other value.
func unquote(member jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, member)
	return string(text)
}

// inheritType fills in a missing kind or apiVersion from a typed list's item type.
func (v *value) inheritType(itemType typeMeta) {
	if v.kind == "" {
		v.kind = itemType.kind
	}
	if v.apiVersion == "" && v.kind == itemType.kind {
		v.apiVersion = itemType.apiVersion
	}
}

func (v *value) hasItems() bool { return v.list != nil || v.itemsKind != jsontext.KindInvalid }

// isList reports whether the value is a List or a typed list. A custom resource
// such as an AllowList is neither, and is told by its having a name.
func (v *value) isList() bool {
	if v.kind == "List" {
		return true
	}
	return strings.HasSuffix(v.kind, "List") && v.name() == ""
}

// isCutShortList reports whether a value has items and has lost the kind of a list, which kubectl prints
// after the items. The value must not be a whole list.
func (v *value) isCutShortList(where place) bool {
	if !v.hasItems() {
		return false
	}
	// No core kind has items of its own.
	isCore := v.apiVersion == "v1"
	lacksOnlyKind := v.apiVersion != "" && v.kind == ""
	return isCore || (lacksOnlyKind && !where.inList)
}

// name decodes metadata.name. It is "" if that is missing or malformed.
func (v *value) name() string {
	var object struct {
		Metadata struct {
			Name string `json:"name"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(v.json, &object, lenient)
	return object.Metadata.Name
}

// statusCode decodes the HTTP code of a Status. It is 0 if that is missing or malformed.
func (v *value) statusCode() int {
	var status struct {
		Code int `json:"code"`
	}
	_ = json.Unmarshal(v.json, &status, lenient)
	return status.Code
}
