package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file is the edge that decodes objects whose schema is unknown, with generic_references.go and
// generic_status.go. No untyped value is kept.

// The limits on what is kept of one object.
const (
	maxFieldDepth   = 6
	maxSettings     = 48
	maxNumbers      = 64
	maxSettingValue = 64
)

// podSpecKeys name the parts of a pod's spec that custom resources repeat. Nothing in them is about the count.
var podSpecKeys = []string{
	"affinity", "containers", "env", "envFrom", "initContainers", "podTemplate", "resources", "securityContext", "storage",
	"template", "jobTemplate", "tolerations", "topologySpreadConstraints", "volumeClaimTemplates", "volumes", "conditions",
}

// DecodeGeneric summarizes an object of any kind in JSON. It returns ErrIrrelevant if that is no object with a name.
// An object without a namespace keeps none, since its kind may be cluster-scoped.
func DecodeGeneric(in Encoded) (*Generic, error) {
	object, err := unpack[any, any](in)
	if err != nil || object.Metadata.Name == "" {
		return nil, ErrIrrelevant
	}
	in.DefaultNamespace = ""
	g := &Generic{
		Meta:        newMeta(in, &object.Metadata),
		Ownership:   newOwnership(&object.Metadata),
		Finalizers:  finalizersIfDeleting(&object.Metadata),
		SpecChanged: lastWriteOfSpec(&object.Metadata),
		Numbers:     map[string]int32{},
	}
	spec, _ := object.Spec.(map[string]any)
	status, _ := object.Status.(map[string]any)
	g.readFields("spec", spec, 1)
	g.readFields("status", status, 1)
	g.readStatus(status)
	g.noteStorageSize(spec)
	if service, hasService := spec["service"].(map[string]any); hasService && g.Is(APIServiceKind) {
		g.Settings = append(g.Settings, Setting{Path: ServicePath, Value: stringAt(service, "namespace") + "/" + stringAt(service, "name")})
	}
	g.noteOwnersOfSize(&object.Metadata)
	g.PodSelector = ownPodSelector(spec, status)
	if spec["template"] != nil && g.PodSelector != nil {
		g.Template = podTemplateIn(in)
	}
	return g, nil
}

// podTemplateIn returns an object's spec.template, or no template if that has another shape.
func podTemplateIn(in Encoded) Template {
	object, err := unpack[commonSpec, any](in)
	if err != nil {
		return Template{}
	}
	return object.Spec.Template.detached()
}

func finalizersIfDeleting(meta *metav1.ObjectMeta) []string {
	if meta.DeletionTimestamp == nil {
		return nil
	}
	return meta.Finalizers
}

// lastWriteOfSpec returns the latest time at which a field manager wrote the spec, or zero if that is not known.
func lastWriteOfSpec(meta *metav1.ObjectMeta) (latest time.Time) {
	for i := range meta.ManagedFields {
		entry := &meta.ManagedFields[i]
		if !mayOwnSpec(entry) || !fieldsOf(entry).mentions("spec") {
			continue
		}
		if entry.Time != nil && entry.Time.After(latest) {
			latest = entry.Time.Time
		}
	}
	return latest
}

// readFields keeps the settings, numbers, targets and selectors among the fields of an object at a path.
func (g *Generic) readFields(path string, fields map[string]any, depth int) {
	if depth > maxFieldDepth {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(podSpecKeys, key) {
			g.readValue(path+"."+key, key, fields[key], depth)
		}
	}
}

// readValue keeps what one field holds. The items of a list are read as values of the list's own key.
func (g *Generic) readValue(path, key string, value any, depth int) {
	isInSpec := strings.HasPrefix(path, "spec.")
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			g.readValue(path+"["+nameOfItem(item, i)+"]", key, item, depth+1)
		}
	case map[string]any:
		if isInSpec {
			g.noteTarget(key, value)
			g.noteSelector(key, value)
		} else if kind := KindCalled(stringAt(value, "kind")); kind != nil {
			g.Managed = append(g.Managed, kind.Ref(cmp.Or(stringAt(value, "namespace"), g.Namespace), stringAt(value, "name")))
		}
		g.readFields(path, value, depth+1)
	case string:
		if isInSpec && targetKey.MatchString(key) {
			g.Targets = append(g.Targets, g.targetNamed(value))
		}
		if isInSpec && madeName.MatchString(path) {
			g.Makes = append(g.Makes, value)
		}
		g.noteSetting(path, key, value)
	case bool:
		g.noteSetting(path, key, strconv.FormatBool(value))
	case float64:
		g.noteNumber(path, value)
		g.noteSetting(path, key, strconv.FormatFloat(value, 'f', -1, 64))
	}
}

// nameOfItem returns the name of an item of a list, or else its index.
func nameOfItem(item any, index int) string {
	fields, _ := item.(map[string]any)
	name := firstStringAt(fields, "name", "component", "groupName", "containerName")
	if name == "" || strings.Contains(name, ".") {
		return strconv.Itoa(index)
	}
	return name
}

func stringAt(fields map[string]any, key string) string {
	value, _ := fields[key].(string)
	return value
}

func firstStringAt(fields map[string]any, keys ...string) string {
	for _, key := range keys {
		if value := stringAt(fields, key); value != "" {
			return value
		}
	}
	return ""
}
