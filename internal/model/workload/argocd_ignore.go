package workload

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// argoCDConfigMap names the ConfigMap with Argo CD's settings.
const argoCDConfigMap = "argocd-cm"

// ArgoCDSettings are the ignore rules in argocd-cm, which hold for every Application.
// The rest of that ConfigMap is dropped, since it may be secret.
type ArgoCDSettings struct {
	Meta
	ignored []ignoreRule
}

// NoArgoCDSettings stands for an argocd-cm that is known not to exist.
func NoArgoCDSettings(namespace string) *ArgoCDSettings {
	return &ArgoCDSettings{Meta: Meta{Ref: Ref{Kind: "ConfigMap", Namespace: namespace, Name: argoCDConfigMap}}}
}

// newArgoCDSettings reads both forms of a rule: a key for each kind, and the older key for all kinds.
// As in Argo CD, the first form replaces the second. A rule that cannot be parsed is left out.
func newArgoCDSettings(meta Meta, data map[string]string) *ArgoCDSettings {
	var customizations map[string]struct {
		IgnoreDifferences string `json:"ignoreDifferences"`
	}
	_ = yaml.Unmarshal([]byte(data["resource.customizations"]), &customizations)
	byGroupKind := map[string]string{}
	for groupKind, customization := range customizations {
		byGroupKind[groupKind] = customization.IgnoreDifferences
	}
	for key, value := range data {
		groupKind, isRule := strings.CutPrefix(key, "resource.customizations.ignoreDifferences.")
		switch {
		case !isRule:
		case groupKind == "all":
			byGroupKind["*/*"] = value
		default:
			byGroupKind[strings.Replace(groupKind, "_", "/", 1)] = value
		}
	}

	settings := &ArgoCDSettings{Meta: meta}
	for groupKind, text := range byGroupKind {
		var rule argoIgnoreRule
		if yaml.Unmarshal([]byte(text), &rule) != nil {
			continue
		}
		group, kind := path.Split(groupKind)
		rule.argoResource = argoResource{Group: strings.TrimSuffix(group, "/"), Kind: kind}
		settings.ignored = append(settings.ignored, rule.toIgnoreRule())
	}
	return settings
}

type argoIgnoreRule struct {
	argoResource
	JSONPointers      []string `json:"jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions"`
	Managers          []string `json:"managedFieldsManagers"`
}

// toIgnoreRule converts the rule. Its group and kind are patterns, so one with no group is for
// the core group. Its namespace and name are literal, and match anything if they are left out.
func (r argoIgnoreRule) toIgnoreRule() ignoreRule {
	return ignoreRule{
		group:     compileGlob(r.Group),
		kind:      compileGlob(r.Kind),
		namespace: compileAnchored(regexp.QuoteMeta(r.Namespace)),
		name:      compileAnchored(regexp.QuoteMeta(r.Name)),
		selects:   r.selects,
	}
}

// selects reports whether the rule ignores a field, by its path or by one of its managers.
// Of jq it understands plain paths, alone or in a list.
func (r argoIgnoreRule) selects(field SpecField) bool {
	pointers := slices.Clone(r.JSONPointers)
	for _, expression := range r.JQPathExpressions {
		for jqPath := range strings.SplitSeq(expression, ",") {
			pointers = append(pointers, jqToPointer.Replace(strings.TrimSpace(jqPath)))
		}
	}
	isPathIgnored := slices.ContainsFunc(pointers, func(pointer string) bool { return pointer != "" && pointsAt(pointer, field) })
	isIgnoredManager := func(owner FieldOwner) bool { return slices.Contains(r.Managers, owner.Manager) }
	return isPathIgnored || slices.ContainsFunc(field.Owners, isIgnoredManager)
}

// jqToPointer turns .spec.replicas, .spec.replicas? and .spec["replicas"] into a JSON pointer.
var jqToPointer = strings.NewReplacer(`.["`, "/", `["`, "/", ".", "/", `"]`, "", `"`, "", "?", "")

// globToRegexp turns the wildcards of a quoted pattern back into operators.
var globToRegexp = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[`, "[", `\]`, "]", `\{`, "(?:", ",", "|", `\}`, ")")

// compileGlob compiles a pattern with the wildcards that Argo CD knows: *, ?, [a-z] and {a,b}.
func compileGlob(pattern string) *regexp.Regexp {
	return compileAnchored("(?:" + globToRegexp.Replace(regexp.QuoteMeta(pattern)) + ")")
}
