package workload

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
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
		Version            string `json:"version"`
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
	Conditions []condition        `json:"conditions"`
	History    []fluxHistoryEntry `json:"history"`
	Inventory  *fluxInventory     `json:"inventory"`
}

// fluxInventory lists what a Kustomization has applied.
type fluxInventory struct {
	Entries []struct {
		// ID is NAMESPACE_NAME_GROUP_KIND.
		ID string `json:"id"`
	} `json:"entries"`
}

// refs returns the objects of an inventory, or nil for none. It leaves out those with a colon
// in their name, which only roles and their bindings have, and which Flux writes as two underscores.
func (i *fluxInventory) refs() sets.Set[Ref] {
	if i == nil {
		return nil
	}
	refs := sets.New[Ref]()
	for _, entry := range i.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) == 4 {
			refs.Insert(Ref{Namespace: parts[0], Name: parts[1], Group: parts[2], Kind: parts[3]})
		}
	}
	return refs
}

// fluxHistoryEntry is an entry of either kind. The last three fields belong to a HelmRelease.
type fluxHistoryEntry struct {
	FirstReconciled lenientTime `json:"firstReconciled"`
	LastReconciled  lenientTime `json:"lastReconciled"`
	// Duration and Result are those of the last run.
	Duration string `json:"lastReconciledDuration"`
	Result   string `json:"lastReconciledStatus"`
	Metadata struct {
		Revision string `json:"revision"`
	} `json:"metadata"`

	LastDeployed lenientTime `json:"lastDeployed"`
	ChartName    string      `json:"chartName"`
	ChartVersion string      `json:"chartVersion"`
}

func decodeKustomization(in Encoded) (Object, error) {
	object, err := unpack[fluxSpec, fluxStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	g := newFluxGitOps(in, object)
	g.CorrectsDrift = g.Automated
	g.KeepsIgnored = true
	g.InGit = object.Status.Inventory.refs()
	for _, entry := range object.Status.History {
		if entry.Result != "ReconciliationSucceeded" {
			continue
		}
		// The times are those at which a run ended.
		took, _ := time.ParseDuration(entry.Duration)
		started := entry.FirstReconciled.Add(-took)
		g.Deploys = append(g.Deploys, Deploy{Revision: entry.Metadata.Revision, Started: started, Finished: entry.LastReconciled.Time})
		if g.LastSuccess.IsZero() {
			g.LastSuccess = entry.LastReconciled.Add(-took)
		}
	}
	g.ignored = convertFluxRules(object.Spec.Ignore)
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
	g.ignored = convertFluxRules(detection.Ignore)
	for _, entry := range object.Status.History {
		at := entry.LastDeployed.Time
		g.Deploys = append(g.Deploys, Deploy{Revision: entry.ChartName + "@" + entry.ChartVersion, Started: at, Finished: at})
	}
	return g, nil
}

// newFluxGitOps returns a GitOps with only what Kustomizations and HelmReleases share.
func newFluxGitOps(in Encoded, object *envelope[fluxSpec, fluxStatus]) *GitOps {
	g := &GitOps{Meta: newMeta(in, &object.Metadata), Automated: !object.Spec.Suspend, Frozen: object.Spec.Suspend}
	g.Interval, _ = time.ParseDuration(object.Spec.Interval)
	if history := object.Status.History; len(history) > 0 {
		latest := history[0]
		g.LastRun = cmp.Or(latest.LastReconciled.Time, latest.LastDeployed.Time)
	}
	for _, c := range object.Status.Conditions {
		// After a rollback, only Released still has the message of the upgrade that failed.
		isAboutApply := c.Type == "Ready" || c.Type == "Released"
		if isAboutApply && c.isFalse() && c.Reason != "HealthCheckFailed" {
			g.Failures = append(g.Failures, Failure{Message: strings.TrimSpace(c.Message)})
		}
	}
	return g
}

func convertFluxRules(rules []fluxIgnoreRule) []ignoreRule {
	var converted []ignoreRule
	for _, rule := range rules {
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

// selects reports whether the rule has a field's path, and its target has the version, labels and annotations of the field's object.
func (r fluxIgnoreRule) selects(field SpecField) bool {
	hasPath := slices.ContainsFunc(r.Paths, func(pointer string) bool { return pointsAt(pointer, field) })
	return hasPath &&
		matchesPattern(compileAnchored(r.Target.Version), path.Base(field.Object.APIVersion)) &&
		matchesSelector(r.Target.LabelSelector, field.Object.Labels) &&
		matchesSelector(r.Target.AnnotationSelector, field.Annotations)
}

// matchesSelector reports whether a selector matches. An empty one matches anything, and an invalid one nothing.
func matchesSelector(selector string, set labels.Set) bool {
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(set)
}

// isFluxPolicyLiveOnly reports whether managedFields show that an object's label or annotation ssa did not come from Git.
func isFluxPolicyLiveOnly(meta *metav1.ObjectMeta) bool {
	const key = "kustomize.toolkit.fluxcd.io/ssa"
	hasPolicy := meta.Annotations[key] != "" || meta.Labels[key] != ""
	isAppliedByFlux := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kustomize-controller" && fieldsOf(&entry).mentions(key)
	}
	return hasPolicy && len(meta.ManagedFields) > 0 && !slices.ContainsFunc(meta.ManagedFields, isAppliedByFlux)
}
