package workload

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

var (
	// targetKey matches the names of the fields that refer to a workload without giving its kind.
	targetKey = regexp.MustCompile(`(?i)^(scale)?(target)?(target|workload|deployment|statefulset|hpa)s?(ref|refs|reference|name|names)?$`)
	// madeName matches the paths of the fields that name a Secret or a ConfigMap which an operator makes.
	madeName = regexp.MustCompile(`(?i)(secretname|configmapname|(target|destination|tosecret(ref)?)\.name)$`)
	// selectorKey matches the names of the fields that select pods or workloads by their labels.
	selectorKey = regexp.MustCompile(`(?i)^((pod|label|workload|deployment|target)?selectors?|matchlabels)$`)
)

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
