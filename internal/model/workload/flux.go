package workload

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// The kinds with which Flux applies manifests and charts.
var (
	KustomizationKind = &Kind{Group: "kustomize.toolkit.fluxcd.io", Versions: []string{"v1"}, Name: "Kustomization", Resource: "kustomizations", decode: decodeKustomization}
	HelmReleaseKind   = &Kind{Group: "helm.toolkit.fluxcd.io", Versions: []string{"v2"}, Name: "HelmRelease", Resource: "helmreleases", decode: decodeHelmRelease}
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
	return decodeFlux(in, func(g *GitOps, spec *fluxSpec) []fluxIgnoreRule {
		g.CorrectsDrift, g.KeepsIgnored = g.Automated, true
		return spec.Ignore
	})
}

// decodeHelmRelease leaves KeepsIgnored false: its rules cover drift alone, and an upgrade applies the chart.
func decodeHelmRelease(in Encoded) (Object, error) {
	return decodeFlux(in, func(g *GitOps, spec *fluxSpec) []fluxIgnoreRule {
		g.CorrectsDrift = g.Automated && spec.DriftDetection.Mode == "enabled"
		return spec.DriftDetection.Ignore
	})
}

func decodeFlux(in Encoded, complete func(*GitOps, *fluxSpec) []fluxIgnoreRule) (Object, error) {
	e, err := unpack[fluxSpec, fluxStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	g := &GitOps{Meta: newMeta(in, &e.Metadata), Automated: !e.Spec.Suspend}
	g.Interval, _ = time.ParseDuration(e.Spec.Interval)
	if history := e.Status.History; len(history) > 0 {
		g.LastRun = cmp.Or(history[0].LastReconciled.Time, history[0].LastDeployed.Time)
	}
	matches := func(selector string, set labels.Set) bool {
		parsed, err := labels.Parse(selector)
		return err == nil && parsed.Matches(set)
	}
	for _, rule := range complete(g, &e.Spec) {
		if target := rule.Target; slices.ContainsFunc(rule.Paths, coversReplicas) {
			g.ignored = append(g.ignored, ignoreRule{
				wholeMatch(target.Group), wholeMatch(target.Kind), wholeMatch(target.Namespace), wholeMatch(target.Name),
				func(w *Workload) bool {
					return matches(target.LabelSelector, w.Labels) && matches(target.AnnotationSelector, w.Annotations)
				},
			})
		}
	}
	return g, nil
}
