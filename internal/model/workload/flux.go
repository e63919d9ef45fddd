package workload

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// The kinds with which Flux applies manifests and charts.
var (
	KustomizationKind = &Kind{
		Group: "kustomize.toolkit.fluxcd.io", Versions: []string{"v1"}, Name: "Kustomization", Resource: "kustomizations",
		decode: decodeKustomization,
	}
	HelmReleaseKind = &Kind{
		Group: "helm.toolkit.fluxcd.io", Versions: []string{"v2"}, Name: "HelmRelease", Resource: "helmreleases",
		decode: decodeHelmRelease,
	}
)

type fluxIgnoreRule struct {
	Paths  []string `json:"paths"`
	Target struct {
		Group              string `json:"group"`
		Kind               string `json:"kind"`
		Namespace          string `json:"namespace"`
		Name               string `json:"name"`
		LabelSelector      string `json:"labelSelector"`
		AnnotationSelector string `json:"annotationSelector"`
	} `json:"target"`
}

// fluxSpec is the spec of either kind. Ignore belongs to a Kustomization, and DriftDetection to a HelmRelease.
type fluxSpec struct {
	Suspend        bool             `json:"suspend"`
	Interval       string           `json:"interval"`
	Ignore         []fluxIgnoreRule `json:"ignore"`
	DriftDetection struct {
		Mode   string           `json:"mode"`
		Ignore []fluxIgnoreRule `json:"ignore"`
	} `json:"driftDetection"`
}

type fluxStatus struct {
	History []struct {
		LastReconciled lenientTime `json:"lastReconciled"`
		LastDeployed   lenientTime `json:"lastDeployed"`
	} `json:"history"`
}

func decodeKustomization(in Encoded) (Object, error) {
	object, err := unpack[fluxSpec, fluxStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	g := newFluxGitOps(in, object)
	g.CorrectsDrift = g.Automated
	g.KeepsIgnored = true
	g.ignored = fluxRulesForCount(object.Spec.Ignore)
	return g, nil
}

func decodeHelmRelease(in Encoded) (Object, error) {
	object, err := unpack[fluxSpec, fluxStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	detection := object.Spec.DriftDetection
	g := newFluxGitOps(in, object)
	g.CorrectsDrift = g.Automated && detection.Mode == "enabled"
	// The rules cover only the correction of drift. An upgrade applies the whole chart.
	g.KeepsIgnored = false
	g.ignored = fluxRulesForCount(detection.Ignore)
	return g, nil
}

// newFluxGitOps returns a GitOps with only what Kustomizations and HelmReleases share.
func newFluxGitOps(in Encoded, object *envelope[fluxSpec, fluxStatus]) *GitOps {
	g := &GitOps{Meta: newMeta(in, &object.Metadata), Automated: !object.Spec.Suspend}
	g.Interval, _ = time.ParseDuration(object.Spec.Interval)
	if history := object.Status.History; len(history) > 0 {
		latest := history[0]
		g.LastRun = cmp.Or(latest.LastReconciled.Time, latest.LastDeployed.Time)
	}
	return g
}

// fluxRulesForCount converts those of Flux's ignore rules that cover spec.replicas.
func fluxRulesForCount(rules []fluxIgnoreRule) []ignoreRule {
	var converted []ignoreRule
	for _, rule := range rules {
		if !slices.ContainsFunc(rule.Paths, coversReplicas) {
			continue
		}
		converted = append(converted, ignoreRule{
			group:     compileAnchored(rule.Target.Group),
			kind:      compileAnchored(rule.Target.Kind),
			namespace: compileAnchored(rule.Target.Namespace),
			name:      compileAnchored(rule.Target.Name),
			selects:   rule.selects,
		})
	}
	return converted
}

// selects reports whether a workload matches both the label and the annotation selector of the rule.
func (r fluxIgnoreRule) selects(w *Workload) bool {
	return matchesSelector(r.Target.LabelSelector, w.Labels) && matchesSelector(r.Target.AnnotationSelector, w.Annotations)
}

// matchesSelector reports whether a selector matches. An empty one matches anything, and an invalid one nothing.
func matchesSelector(selector string, set labels.Set) bool {
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(set)
}
