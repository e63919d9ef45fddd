package workload

import (
	"regexp"
	"slices"
	"time"
)

// GitOps is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type GitOps struct {
	Meta
	// Automated reports that it applies each new commit, and CorrectsDrift that it undoes other changes too.
	Automated, CorrectsDrift bool
	// Interval is how often it looks for drift; zero if it does so at once.
	Interval time.Duration
	LastRun  time.Time
	// KeepsIgnored reports that an apply leaves an ignored count as it is.
	KeepsIgnored bool
	// HasOtherRules reports that it also obeys rules which cannot be read, as those in argocd-cm.
	HasOtherRules bool
	// Workloads are those that it is known to manage; nil if it does not say.
	Workloads []Ref
	ignored   []ignoreRule
}

// ignoreRule picks the workloads whose count is no drift. A nil part matches all.
type ignoreRule struct {
	group, kind, namespace, name *regexp.Regexp
	selects                      func(*Workload) bool
}

// Ignores reports whether a workload's count is left out of the comparison with Git.
func (g *GitOps) Ignores(w *Workload) bool {
	matches := func(pattern *regexp.Regexp, s string) bool { return pattern == nil || pattern.MatchString(s) }
	return slices.ContainsFunc(g.ignored, func(rule ignoreRule) bool {
		return matches(rule.group, w.Group) && matches(rule.kind, w.Kind) && matches(rule.namespace, w.Namespace) && matches(rule.name, w.Name) && rule.selects(w)
	})
}

// wholeMatch is nil for no pattern. One that does not compile matches nothing.
func wholeMatch(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	compiled, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		return regexp.MustCompile(`[^\s\S]`)
	}
	return compiled
}

func coversReplicas(pointer string) bool {
	return pointer == "/spec/replicas" || pointer == "/spec" || pointer == ""
}
