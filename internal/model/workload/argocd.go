package workload

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// ApplicationKind is Argo CD's.
var ApplicationKind = &Kind{Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Application", Resource: "applications", decode: decodeApplication}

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
	IgnoreDifferences []struct {
		argoResource
		JSONPointers      []string `json:"jsonPointers"`
		JQPathExpressions []string `json:"jqPathExpressions"`
		Managers          []string `json:"managedFieldsManagers"`
	} `json:"ignoreDifferences"`
}

type applicationStatus struct {
	Resources []argoResource `json:"resources"`
	History   []struct {
		DeployedAt lenientTime `json:"deployedAt"`
	} `json:"history"`
}

func decodeApplication(in Encoded) (Object, error) {
	e, err := unpack[applicationSpec, applicationStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	policy := e.Spec.SyncPolicy
	g := &GitOps{Meta: newMeta(in, &e.Metadata), KeepsIgnored: slices.Contains(policy.SyncOptions, "RespectIgnoreDifferences=true")}
	g.HasOtherRules = g.KeepsIgnored
	g.Automated = policy.Automated != nil && ptr.Deref(policy.Automated.Enabled, true)
	g.CorrectsDrift = g.Automated && policy.Automated.SelfHeal
	glob := func(pattern string) *regexp.Regexp {
		return wholeMatch(strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	}
	for _, rule := range e.Spec.IgnoreDifferences {
		byPath := slices.ContainsFunc(rule.JSONPointers, coversReplicas) || slices.Contains(rule.JQPathExpressions, ".spec.replicas")
		g.ignored = append(g.ignored, ignoreRule{glob(rule.Group), glob(rule.Kind), glob(rule.Namespace), glob(rule.Name), func(w *Workload) bool {
			// No group is the core group.
			return (rule.Group != "" || w.Group == "") &&
				(byPath || slices.ContainsFunc(w.FieldOwners, func(owner FieldOwner) bool { return slices.Contains(rule.Managers, owner.Manager) }))
		}})
	}
	for _, resource := range e.Status.Resources {
		if ref := Ref(resource); IsListed(ref) {
			g.Workloads = append(g.Workloads, ref)
		}
	}
	for _, sync := range e.Status.History {
		g.LastRun = sync.DeployedAt.Time
	}
	return g, nil
}
