package workload

import (
	"regexp"
	"slices"
	"time"
)

// GitOps is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type GitOps struct {
	Meta
	// Automated reports that the tool applies each new commit.
	Automated bool
	// CorrectsDrift reports that the tool also undoes changes that others make in the cluster.
	CorrectsDrift bool
	// Interval is how often the tool polls for drift; zero if it watches instead.
	Interval time.Duration
	LastRun  time.Time
	// KeepsIgnored reports that an apply leaves an ignored count as it is.
	KeepsIgnored bool
	// HasOtherRules reports that the tool also obeys ignore rules which cannot be read, such as those in argocd-cm.
	HasOtherRules bool
	// Workloads are those that the object is known to manage; nil if it does not say.
	Workloads []Ref
	ignored   []ignoreRule
}

// Ignores reports whether a workload's count is left out of the comparison with Git.
func (g *GitOps) Ignores(w *Workload) bool {
	return slices.ContainsFunc(g.ignored, func(rule ignoreRule) bool { return rule.matches(w) })
}

// ignoreRule picks the workloads whose count a GitOps tool does not compare with Git.
type ignoreRule struct {
	// A nil pattern matches anything.
	group, kind, namespace, name *regexp.Regexp
	// selects holds the rule's other conditions, which differ from tool to tool.
	selects func(*Workload) bool
}

func (r *ignoreRule) matches(w *Workload) bool {
	matchesKind := matchesPattern(r.group, w.Group) && matchesPattern(r.kind, w.Kind)
	matchesName := matchesPattern(r.namespace, w.Namespace) && matchesPattern(r.name, w.Name)
	return matchesKind && matchesName && r.selects(w)
}

func matchesPattern(pattern *regexp.Regexp, s string) bool {
	return pattern == nil || pattern.MatchString(s)
}

// compileAnchored compiles a regular expression that must match a whole string.
// It returns nil for an empty pattern. A pattern that is not valid matches nothing.
func compileAnchored(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	compiled, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		const matchesNothing = `[^\s\S]`
		return regexp.MustCompile(matchesNothing)
	}
	return compiled
}

// coversReplicas reports whether a JSON pointer leads to spec.replicas, or to something that contains it.
func coversReplicas(pointer string) bool {
	return pointer == "/spec/replicas" || pointer == "/spec" || pointer == ""
}
