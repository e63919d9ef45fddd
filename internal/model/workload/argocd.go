package workload

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// ApplicationKind describes Argo CD's Application.
var ApplicationKind = &Kind{
	Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Application", Resource: "applications",
	decode: decodeApplication,
}

type argoResource struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type applicationSpec struct {
	SyncPolicy struct {
		Automated *struct {
			Enabled  *bool `json:"enabled"`
			SelfHeal bool  `json:"selfHeal"`
		} `json:"automated"`
		SyncOptions []string `json:"syncOptions"`
	} `json:"syncPolicy"`
	IgnoreDifferences []argoIgnoreRule `json:"ignoreDifferences"`
}

type argoIgnoreRule struct {
	argoResource
	JSONPointers      []string `json:"jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions"`
	Managers          []string `json:"managedFieldsManagers"`
}

type applicationStatus struct {
	Resources []argoResource `json:"resources"`
	History   []struct {
		DeployedAt lenientTime `json:"deployedAt"`
	} `json:"history"`
}

func decodeApplication(in Encoded) (Object, error) {
	object, err := unpack[applicationSpec, applicationStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	policy := object.Spec.SyncPolicy
	isAutomated := policy.Automated != nil && ptr.Deref(policy.Automated.Enabled, true)
	respectsIgnoreRules := slices.Contains(policy.SyncOptions, "RespectIgnoreDifferences=true")
	g := &GitOps{
		Meta:          newMeta(in, &object.Metadata),
		Automated:     isAutomated,
		CorrectsDrift: isAutomated && policy.Automated.SelfHeal,
		KeepsIgnored:  respectsIgnoreRules,
		HasOtherRules: respectsIgnoreRules,
	}
	for _, rule := range object.Spec.IgnoreDifferences {
		g.ignored = append(g.ignored, rule.toIgnoreRule())
	}
	for _, resource := range object.Status.Resources {
		if ref := Ref(resource); IsKnownWorkloadKind(ref) {
			g.Workloads = append(g.Workloads, ref)
		}
	}
	if history := object.Status.History; len(history) > 0 {
		latest := history[len(history)-1]
		g.LastRun = latest.DeployedAt.Time
	}
	return g, nil
}

func (r argoIgnoreRule) toIgnoreRule() ignoreRule {
	return ignoreRule{
		group:     compileGlob(r.Group),
		kind:      compileGlob(r.Kind),
		namespace: compileGlob(r.Namespace),
		name:      compileGlob(r.Name),
		selects:   r.coversCountOf,
	}
}

// coversCountOf reports whether the rule ignores a workload's count, by its path or by one of its field managers.
func (r argoIgnoreRule) coversCountOf(w *Workload) bool {
	// A rule with no group is for the core group, whereas a rule with no name is for any name.
	if r.Group == "" && w.Group != "" {
		return false
	}
	byPath := slices.ContainsFunc(r.JSONPointers, coversReplicas) || slices.Contains(r.JQPathExpressions, ".spec.replicas")
	isIgnoredManager := func(owner FieldOwner) bool { return slices.Contains(r.Managers, owner.Manager) }
	return byPath || slices.ContainsFunc(w.FieldOwners, isIgnoredManager)
}

// compileGlob compiles a pattern in which "*" stands for any text. It returns nil for an empty pattern.
func compileGlob(pattern string) *regexp.Regexp {
	return compileAnchored(strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
}
