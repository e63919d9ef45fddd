package workload

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

// This file is the edge that decodes objects whose schema is unknown. No untyped value leaves it.

// The limits on what is kept of one object.
const (
	maxFieldDepth   = 6
	maxSettings     = 48
	maxNumbers      = 64
	maxSettingValue = 64
)

var (
	// countKey matches the names of the fields that tell of a size. Only a number, a percentage or a boolean is kept of those.
	countKey = regexp.MustCompile(`(?i)replica|instances|^(cluster)?size$|^(node)?count$|^(members|nodes|servers|shards|parallelism)$|` +
		`^(min|max)(imum)?($|pods|scale|size|count|member|runners|available|unavailable|surge)|^(desired|actual|target)(scale|size)|` +
		`^(partition|backofflimit|completions)$`)
	itemName   = regexp.MustCompile(`\[[^\]]*\]`)
	countValue = regexp.MustCompile(`^(-?[\d.]+%?|true|false)$`)
	// wordKey matches the names of the fields that tell of a schedule, a pause or a mode.
	wordKey = regexp.MustCompile(`(?i)schedule($|[^d])|^cron|^(start|end|stop)(time|at)?$|^(sleep|wake)|^(up|down)time|^(week)?days$|` +
		`timezone|^lastscale|pause|suspend|hibernat|managementstate|^(stopped|shutdown|standby|unmanaged|dryrun)$|` +
		`^(operation|mode|action|updatemode|queue|queuename|controlledresources|concurrencypolicy)$`)
	// targetKey matches the names of the fields that refer to a workload without giving its kind.
	targetKey = regexp.MustCompile(`(?i)^(scale)?(target)?(target|workload|deployment|statefulset|hpa)s?(ref|refs|reference|name|names)?$`)
	// madeName matches the paths of the fields that name a Secret or a ConfigMap which an operator makes.
	madeName = regexp.MustCompile(`(?i)(secretname|configmapname|(target|destination|tosecret(ref)?)\.name)$`)
	// selectorKey matches the names of the fields that select pods or workloads by their labels.
	selectorKey = regexp.MustCompile(`(?i)^((pod|label|workload|deployment|target)?selectors?|matchlabels)$`)
	// podSpecKeys name the parts of a pod's spec that custom resources repeat. Nothing in them is about the count.
	podSpecKeys = []string{
		"affinity", "containers", "env", "envFrom", "initContainers", "podTemplate", "resources", "securityContext", "storage",
		"template", "jobTemplate", "tolerations", "topologySpreadConstraints", "volumeClaimTemplates", "volumes", "conditions",
	}
)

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

// noteStorageSize keeps the size of the volumes, unless it is a bare number that could be taken for a count.
func (g *Generic) noteStorageSize(spec map[string]any) {
	storage, _ := spec["storage"].(map[string]any)
	size := stringAt(storage, "size")
	if _, isCount := ParseCount(size); !isCount {
		g.noteSetting(StorageSizePath, "size", size)
	}
}

// noteOwnersOfSize finds the field managers of a size that has another name than replicas.
func (g *Generic) noteOwnersOfSize(meta *metav1.ObjectMeta) {
	size := g.TopLevelSize()
	if size == nil || size.Path == "spec.replicas" {
		return
	}
	for i := range meta.ManagedFields {
		if entry := &meta.ManagedFields[i]; mayOwnSpec(entry) && fieldsOf(entry).has(strings.Split(size.Path, ".")...) {
			g.FieldOwners = append(g.FieldOwners, newFieldOwner(entry))
		}
	}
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

// noteSetting keeps a short value of a field whose name tells of a size, a schedule or a pause.
func (g *Generic) noteSetting(path, key, value string) {
	// The name of an item in a list, such as a container, says nothing of its fields.
	fieldNames := itemName.ReplaceAllString(path, "")
	// A password may be a number, but is never called replicas.
	mayBePassword := passwordName.MatchString(fieldNames) && !slices.Contains(sizeKeys, key)
	isCount := countKey.MatchString(key) && countValue.MatchString(value) && !mayBePassword
	isWord := wordKey.MatchString(key) || path == StorageSizePath || strings.HasSuffix(strings.ToLower(path), "strategy.type")
	isSafeWord := isWord && !MayHoldSecret(fieldNames, value)
	isSafe := isCount || isSafeWord || key == "containerName"
	hasRoom := isTopLevel(path) || len(g.Settings) < maxSettings
	fits := value != "" && len(value) <= maxSettingValue && hasRoom
	if isSafe && fits {
		g.Settings = append(g.Settings, Setting{Path: path, Value: value})
	}
}

// isTopLevel reports whether a path is that of a field directly in the spec or the status.
func isTopLevel(path string) bool {
	return strings.Count(path, ".") == 1 && !strings.Contains(path, "[")
}

var (
	// secretName matches the names of fields and annotations that may hold a credential.
	secretName   = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|auth|user(name)?$|key$|dsn|conn|ur[il]$|webhook|env$`)
	passwordName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|key$|\bpin\b`)
	// secretValue matches a value that may have one within it.
	secretValue = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|key|://`)
)

// MayHoldSecret reports whether the name or the value of a field or an annotation suggests a credential.
func MayHoldSecret(name, value string) bool {
	return secretName.MatchString(name) || secretValue.MatchString(value)
}

func (g *Generic) noteNumber(path string, value float64) {
	isCount := value >= 0 && value <= math.MaxInt32 && value == math.Trunc(value)
	hasRoom := isTopLevel(path) || len(g.Numbers) < maxNumbers
	if isCount && hasRoom && !strings.Contains(path, "[") {
		g.Numbers[path] = int32(value)
	}
}

// noteTarget keeps an object reference: one that has a kind, or whose field is named like a reference to a workload.
func (g *Generic) noteTarget(key string, fields map[string]any) {
	name := stringAt(fields, "name")
	kind := stringAt(fields, "kind")
	isReference := kind != "" || targetKey.MatchString(key)
	isExclusion := strings.HasPrefix(strings.ToLower(key), "exclude")
	if name != "" && isReference && !isExclusion {
		g.Targets = append(g.Targets, Ref{Kind: kind, Namespace: cmp.Or(stringAt(fields, "namespace"), g.Namespace), Name: name})
	}
}

// targetNamed reads a reference of the form NAME or KIND/NAME.
func (g *Generic) targetNamed(value string) Ref {
	first, name, hasKind := strings.Cut(value, "/")
	if !hasKind {
		return Ref{Namespace: g.Namespace, Name: value}
	}
	if kind := KindCalled(first); kind != nil {
		return Ref{Kind: kind.Name, Namespace: g.Namespace, Name: name}
	}
	// The other common form is NAMESPACE/NAME.
	return Ref{Namespace: first, Name: name}
}

func (g *Generic) noteSelector(key string, fields map[string]any) {
	// The labels of a whole selector are read with it, since alone they would select more.
	if key == "matchLabels" || !selectorKey.MatchString(key) {
		return
	}
	stated := labelSelectorIn(fields)
	if stated == nil {
		return
	}
	if selector, err := metav1.LabelSelectorAsSelector(stated); err == nil {
		g.Selectors = append(g.Selectors, selector)
	}
}

// labelSelectorIn reads a label selector, or a plain set of labels. It returns nil for anything else, and for an empty one.
func labelSelectorIn(fields map[string]any) *metav1.LabelSelector {
	var selector metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return nil
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		return &selector
	}
	set := labels.Set{}
	for key, value := range fields {
		label, isString := value.(string)
		if !isString {
			return nil
		}
		set[key] = label
	}
	if len(set) == 0 {
		return nil
	}
	return &metav1.LabelSelector{MatchLabels: set}
}

// ownPodSelector returns the selector that a status gives for the scale subresource, or the one beside a pod template.
func ownPodSelector(spec, status map[string]any) *metav1.LabelSelector {
	if stated := cmp.Or(stringAt(status, "selector"), stringAt(status, "labelSelector")); stated != "" {
		return parseSelector(stated)
	}
	selector, _ := spec["selector"].(map[string]any)
	if spec["template"] == nil {
		return nil
	}
	return labelSelectorIn(selector)
}

// readStatus keeps the phase, the conditions and the observed generation.
func (g *Generic) readStatus(status map[string]any) {
	g.HasStatus = len(status) > 0
	g.Phase = firstStringAt(status, "phase", "state", "status", "updateStatus", "clusterStatus", "PostgresClusterStatus")
	g.Message = firstStringAt(status, "message", "phaseReason", "errorMessage", "failureMessage", "error", "reason")
	g.ObservedGeneration = generationIn(status)
	hasOwnGeneration := g.ObservedGeneration > 0
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		fields, _ := item.(map[string]any)
		c := conditionIn(fields)
		if c.Type == "" {
			continue
		}
		g.noteTime(c.Since)
		// Some operators append to their conditions. The last of a type is the one that holds.
		g.Conditions = slices.DeleteFunc(g.Conditions, func(earlier Condition) bool { return earlier.Type == c.Type })
		g.Conditions = append(g.Conditions, c)
		if !hasOwnGeneration {
			g.ObservedGeneration = max(g.ObservedGeneration, generationIn(fields))
		}
	}
}

func firstStringAt(fields map[string]any, keys ...string) string {
	for _, key := range keys {
		if value := stringAt(fields, key); value != "" {
			return value
		}
	}
	return ""
}

// generationIn returns the observedGeneration of a status or a condition, or 0.
func generationIn(fields map[string]any) int64 {
	generation, _ := fields["observedGeneration"].(float64)
	return int64(generation)
}

func conditionIn(fields map[string]any) Condition {
	// A time that does not parse is zero.
	since, _ := time.Parse(time.RFC3339, firstStringAt(fields, "lastTransitionTime", "lastUpdateTime"))
	return Condition{
		Type:            firstStringAt(fields, "type", "name"),
		Status:          stringAt(fields, "status"),
		Reason:          firstStringAt(fields, "reason", "state"),
		Message:         strings.TrimSpace(stringAt(fields, "message")),
		IsInformational: stringAt(fields, "severity") == "Info",
		Since:           since,
	}
}
