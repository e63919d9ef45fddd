package workload

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// unknownField is a field of a pod template that the Kubernetes types built into
// this release lack, and so drop. Each release of Kubernetes adds some.
type unknownField struct {
	place
	value string
}

// place is where a field is: its path, and its index in each list on the way.
type place struct{ path, indexes string }

func (p place) child(name string) place {
	return place{strings.Trim(p.path+"."+name, "."), p.indexes}
}

func (p place) item(index int) place {
	return place{p.path, p.indexes + "/" + strconv.Itoa(index)}
}

// UnknownChanges names the fields unknown to this release in which two templates
// differ. Protobuf has no names, so there a field goes by its number.
func (t *Template) UnknownChanges(other *Template) []string {
	// Indexes are left out, or one new container would change all that follow it.
	values := map[string][2]string{}
	for side, template := range []*Template{t, other} {
		for _, field := range template.unknownFields() {
			both := values[field.path]
			both[side] += strconv.Quote(field.value)
			values[field.path] = both
		}
	}
	maps.DeleteFunc(values, func(_ string, both [2]string) bool { return both[0] == both[1] })
	return slices.Sorted(maps.Keys(values))
}

// unknownFields is for a template that Decode can read.
func (t *Template) unknownFields() []unknownField {
	if !t.isKept() {
		return nil
	}
	find := unknownInJSON
	if t.protobuf {
		find = unknownInProtobuf
	}
	return slices.Concat(
		find(t.metadata, reflect.TypeFor[metav1.ObjectMeta](), place{path: "metadata"}),
		find([]byte(t.sharedSpec.Value()), reflect.TypeFor[corev1.PodSpec](), place{path: "spec"}),
		find([]byte(t.rest), reflect.TypeFor[struct{}](), place{}))
}

// messageType returns the struct that a field holds, or holds a list of. It is nil
// for scalars, for maps, whose values are scalars here, and for the likes of Quantity.
func messageType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	return t
}

func jsonName(field *reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func unknownInJSON(data []byte, message reflect.Type, at place) (found []unknownField) {
	var items []jsontext.Value
	if jsontext.Value(data).Kind() == '[' && unmarshalJSON(data, &items) == nil {
		for i, item := range items {
			found = append(found, unknownInJSON(item, message, at.item(i))...)
		}
		return found
	}
	var members map[string]jsontext.Value
	if unmarshalJSON(data, &members) != nil {
		return nil
	}
	known := reflect.VisibleFields(message)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		i := slices.IndexFunc(known, func(field reflect.StructField) bool { return jsonName(&field) == name })
		if i < 0 {
			if value := canonicalJSON(members[name]); value != "" {
				found = append(found, unknownField{at.child(name), value})
			}
		} else if inner := messageType(known[i].Type); inner != nil {
			found = append(found, unknownInJSON(members[name], inner, at.child(name))...)
		}
	}
	return found
}

func unknownInProtobuf(data []byte, message reflect.Type, at place) (found []unknownField) {
	known := map[string]reflect.StructField{}
	for field := range message.Fields() {
		// As in `protobuf:"bytes,2,rep,name=containers"`.
		if tag := strings.Split(field.Tag.Get("protobuf"), ","); len(tag) > 1 {
			known[tag[1]] = field
		}
	}
	repeats := map[int]int{}
	// Decode has read these bytes, so they are well formed.
	_ = protofield.Each(data, func(field protofield.Field) error {
		if declared, ok := known[strconv.Itoa(field.Number)]; !ok {
			found = append(found, unknownField{at.child(fmt.Sprint("#", field.Number)), string(data[field.Start:field.End])})
		} else if inner := messageType(declared.Type); inner != nil {
			found = append(found, unknownInProtobuf(field.Value, inner, at.child(jsonName(&declared)).item(repeats[field.Number]))...)
			repeats[field.Number]++
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b unknownField) int { return cmp.Compare(a.path, b.path) })
	return found
}

// canonicalJSON spells a value one way, and is empty for one that says nothing.
// Only null and an empty list do: false, 0, "" and {} can each differ from a
// default, as "hostUsers: false" and "emptyDir: {}" show.
func canonicalJSON(data []byte) string {
	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		return string(data)
	}
	if prune(value) {
		return ""
	}
	// What was decoded from JSON always encodes.
	sorted, _ := kjson.Marshal(value)
	return string(sorted)
}

// prune deletes the members that say nothing, and reports whether the value itself does.
func prune(value any) (saysNothing bool) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool { return prune(member) })
	case []any:
		for _, item := range value {
			prune(item)
		}
		return len(value) == 0
	}
	return value == nil
}

// canonicalMembers is canonicalJSON for the members that a struct left over.
func canonicalMembers(members jsontext.Value) string {
	if len(members) == 0 {
		return ""
	}
	if canonical := canonicalJSON(members); canonical != "{}" {
		return canonical
	}
	return ""
}
