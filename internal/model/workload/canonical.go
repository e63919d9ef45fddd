package workload

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// canonicalJSON respells a JSON value so that values of equal meaning have equal text: keys are
// sorted, and unset members are dropped. It returns "" if the value itself is unset.
func canonicalJSON(data []byte) string {
	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		return string(data)
	}
	if isUnset(value) {
		return ""
	}
	dropUnsetMembers(value)
	sorted, _ := kjson.Marshal(value) // What was decoded from JSON always encodes.
	return string(sorted)
}

// canonicalMembers returns the canonical text of the members that decoding a struct left over.
// It returns "" if there are none, or if all are unset.
func canonicalMembers(members jsontext.Value) string {
	if len(members) == 0 {
		return ""
	}
	canonical := canonicalJSON(members)
	if canonical == "{}" {
		return ""
	}
	return canonical
}

// isUnset reports whether a decoded JSON value means the same as leaving its field out. Only null and an empty
// list do: false, 0, "" and {} can each differ from a default, as "hostUsers: false" and "emptyDir: {}" show.
func isUnset(value any) bool {
	if list, isList := value.([]any); isList {
		return len(list) == 0
	}
	return value == nil
}

// dropUnsetMembers deletes the unset members of every object within a decoded JSON value.
func dropUnsetMembers(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool { return isUnset(member) })
		for _, member := range value {
			dropUnsetMembers(member)
		}
	case []any:
		for _, item := range value {
			dropUnsetMembers(item)
		}
	}
}
