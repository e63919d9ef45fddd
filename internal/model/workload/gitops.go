package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// GitOps is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type GitOps struct {
	Meta
	// Automated reports that the tool applies each new commit.
	Automated bool
	// CorrectsDrift reports that the tool also undoes changes that others make in the cluster.
	CorrectsDrift bool
	// Frozen reports that the tool does not look at the object, so that its status is out of date.
	// That is so under Argo CD's skip-reconcile, and under Flux's spec.suspend.
	Frozen bool
	// Interval is how often the tool polls for drift; zero if it watches instead.
	Interval time.Duration
	LastRun  time.Time
	// LastSuccess is the start of a Kustomization's last run that succeeded.
	LastSuccess time.Time
	// Deploys are the revisions that were applied, newest first.
	Deploys []Deploy
	// Failures are the tool's messages about what it cannot apply at present.
	Failures []Failure

	// KeepsIgnored reports that an apply leaves an ignored field as it is.
	KeepsIgnored bool
	// HasUnreadRules reports that the tool also obeys the ignore rules in argocd-cm, which was not read.
	HasUnreadRules bool
	ignored        []ignoreRule

	// Resources are the workloads, autoscalers and ServiceScales that an Application manages; nil if it does not say.
	Resources map[Ref]SyncStatus
	// InGit are the objects of all kinds that an Application or a Kustomization last found in Git; nil if it does not say.
	InGit sets.Set[Ref]
	// ArgoCD is the zero value for Flux.
	ArgoCD ApplicationState
}

// Deploy is one apply of a revision.
type Deploy struct {
	// Revision is a commit or a chart's version, as the tool gives it. Those of several sources are joined by commas.
	Revision string
	// Started and Finished enclose the apply. For a Kustomization they enclose all runs with the same manifests.
	Started, Finished time.Time
}

// Failure is a tool's report of a failed apply.
type Failure struct {
	// Object is the zero Ref if only the Message can tell what failed.
	Object  Ref
	Message string
}

// RevisionAt returns the revision that was being applied at a time, or else within some slack of it. It returns "" if there is none.
func (g *GitOps) RevisionAt(at time.Time, slack time.Duration) string {
	deploys := g.Deploys
	if sync := g.ArgoCD.LastSync; !sync.Started.IsZero() {
		// An Application's history lacks self-heals, and syncs that failed or still run.
		last := Deploy{Revision: sync.Revision, Started: sync.Started, Finished: cmp.Or(sync.Finished, at)}
		deploys = slices.Concat([]Deploy{last}, deploys)
	}
	for _, margin := range []time.Duration{0, slack} {
		for _, deploy := range deploys {
			if !at.Before(deploy.Started.Truncate(time.Second).Add(-margin)) && !at.After(deploy.Finished.Add(margin)) {
				return deploy.Revision
			}
		}
	}
	return ""
}

// HasLeftGit reports whether an object is no longer in Git, so that the tool does not apply it.
func (g *GitOps) HasLeftGit(ref Ref) bool {
	// A run that fails does not add what it has created to a Kustomization's inventory.
	mayBeIncomplete := g.Frozen || g.Is(KustomizationKind) && len(g.Failures) > 0
	return g.InGit != nil && !g.InGit.Has(ref) && !mayBeIncomplete
}

// Ignores reports whether a field is left out of the comparison with Git.
func (g *GitOps) Ignores(field SpecField) bool {
	return slices.ContainsFunc(g.ignored, func(rule ignoreRule) bool { return rule.matches(field) })
}

// KeepsLive reports whether a field is ignored, and a deploy also takes its value from the live object.
func (g *GitOps) KeepsLive(field SpecField) bool { return g.KeepsIgnored && g.Ignores(field) }

// ignoreRule picks the fields that a GitOps tool does not compare with Git.
type ignoreRule struct {
	// A nil pattern matches anything.
	group, kind, namespace, name *regexp.Regexp
	// selects holds the rule's other conditions, which differ from tool to tool.
	selects func(SpecField) bool
}

func (r *ignoreRule) matches(field SpecField) bool {
	object := field.Object
	matchesKind := matchesPattern(r.group, object.Group) && matchesPattern(r.kind, object.Kind)
	matchesName := matchesPattern(r.namespace, object.Namespace) && matchesPattern(r.name, object.Name)
	return matchesKind && matchesName && r.selects(field)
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

// pointsAt reports whether a JSON pointer leads to a field, or to something that contains it.
func pointsAt(pointer string, field SpecField) bool {
	return strings.HasPrefix("/spec/"+strings.Join(field.Path, "/")+"/", pointer+"/")
}
