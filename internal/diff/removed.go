package diff

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// removals finds the live workloads that a deploy deletes, or replaces with smaller ones.
type removals struct {
	*deploy
	successors successors
	releases   *releases
	gitOps     gitOpsSources
}

// predictRemovals adds those workloads to diffs, which has the Diff of each workload in the files.
func (d *deploy) predictRemovals(diffs map[workload.Ref]Diff) {
	r := &removals{
		deploy:     d,
		successors: d.findSuccessors(diffs),
		releases:   newReleases(d.inv, d.manifests, d.opts),
		gitOps:     d.findGitOpsSources(),
	}
	absent := d.manifests.absentWorkloads(d.inv)
	for _, w := range absent {
		// The same chart and the same pods leave no doubt of the release.
		if _, hasSuccessor := r.successors.linked[w.Ref]; hasSuccessor && r.releases.mayHave(w) {
			r.releases.upgraded.Insert(releaseOf(w))
		}
	}
	for _, w := range absent {
		if p := r.predictRemoval(w); p != nil {
			diffs[w.Ref] = p.finish()
		}
	}
	r.addReplacedInFiles(diffs)
	r.addWorkloadsElsewhere(diffs)
}

// predictRemoval returns what becomes of a live workload that the files lack, or nil if there is nothing to say.
func (r *removals) predictRemoval(w *workload.Workload) *prediction {
	revision := nextapply.CurrentRevision(r.inv, w)
	// A workload that was kept when it left its release still has Helm's annotations.
	isInRelease := !tools.IsKeptByHelm(w) && (revision == nil || revision.Has(w.Ref))
	switch {
	case isInRelease && r.releases.has(w):
		return r.deletedByHelm(w)
	case isInRelease && r.releases.mayHave(w) && w.Replicas > 0:
		return r.mayBeDeletedByHelm(w, revision)
	}
	return r.replaced(w)
}

func (r *removals) deletedByHelm(w *workload.Workload) *prediction {
	p := r.newPrediction(w.Ref)
	p.fillApplier()
	p.From = &w.Replicas
	p.To = new(int32(0))
	outcome := Changed
	if w.Replicas == 0 {
		outcome = Unchanged
	}
	p.say(outcome, "it is in Helm release %s but not in the files, so Helm deletes it", releaseOf(w).Name)
	if w.Replicas == 0 {
		return p
	}
	next, hasSuccessor := r.successors.linked[w.Ref]
	if !hasSuccessor {
		p.advice = "If it is meant to stay, give diff all that the chart renders"
		return p
	}
	p.say(Changed, "%s takes its place, with %d", next.ref, next.count)
	p.advice = "Helm does not wait for the new pods. Keep both in the chart for one upgrade, with as many pods in the new one"
	return p
}

// mayBeDeletedByHelm reports a workload of a release that the files may be. If the release's record was not read,
// so that revision is nil, any chart may be its own. It then takes a new workload that is smaller.
func (r *removals) mayBeDeletedByHelm(w *workload.Workload, revision *workload.HelmRevision) *prediction {
	next, hasNewWorkload := r.successors.smallestUnlinked[w.Namespace]
	mayBeReplaced := hasNewWorkload && next.count < w.Replicas
	if revision == nil && !mayBeReplaced {
		return nil
	}
	p := r.newPrediction(w.Ref)
	p.From = &w.Replicas
	release := releaseOf(w).Name
	if revision == nil {
		p.say(Unknown, "the files do not name their release, and the record of Helm release %s was not read", release)
	} else {
		p.say(Unknown, "the files do not name their release, and are from the chart of Helm release %s", release)
	}
	p.say(Unknown, "if they are an upgrade of it, Helm deletes this workload, which they lack")
	p.advice = "Name the release with --release"
	return p
}

// replaced reports a workload that a smaller one seems to replace, or returns nil. Whether it is deleted is not
// known: that takes pruning, and the files may be only a part of what is deployed.
func (r *removals) replaced(w *workload.Workload) *prediction {
	next, exists := r.successors.linked[w.Ref]
	if source := r.sourceSharedWith(w); !exists && source != "" {
		next, exists = r.successors.smallestUnlinked[w.Namespace]
		next.why = "joins " + source + ", whose files lack this one"
	}
	if !exists || next.count >= w.Replicas {
		return nil
	}
	p := r.newPrediction(w.Ref)
	p.From = &w.Replicas
	p.say(Unknown, "the new %s %s, so it may be meant to replace it", next.ref, next.why)
	p.say(Unknown, "once this one is gone, %d pods become %d", w.Replicas, next.count)
	p.advice = "Give the new one as many pods. If both are meant to stay, give diff both"
	if r.manifests.has(w.Ref) {
		p.advice = "Give the new one as many pods"
	}
	return p
}

// sourceSharedWith names the release, Application or Kustomization that has both the files and a workload, or returns "".
func (r *removals) sourceSharedWith(w *workload.Workload) string {
	if r.releases.has(w) {
		return tools.Helm.Title(w)
	}
	return r.gitOps.sharedWith(r.inv, w)
}

// addReplacedInFiles reports the workloads that a smaller one replaces although the files have them, unless they
// lose pods anyway.
func (r *removals) addReplacedInFiles(diffs map[workload.Ref]Diff) {
	for ref := range r.successors.linked {
		w := r.inv.Workload(ref)
		earlier := diffs[ref]
		if w == nil || !r.manifests.has(ref) || earlier.Fails(FailOnShrink) {
			continue
		}
		if p := r.replaced(w); p != nil {
			diffs[ref] = p.finish()
		}
	}
}

// addWorkloadsElsewhere reports the workloads that an upgraded release has and the files lack, and that were not
// among the absent ones: those in other namespaces, and those of a kind that was not read.
func (r *removals) addWorkloadsElsewhere(diffs map[workload.Ref]Diff) {
	for _, revision := range r.releases.upgradedRevisions() {
		for ref := range revision.Workloads {
			w := r.inv.Workload(ref)
			isRead := r.manifests.namespaces.Has(ref.Namespace)
			if r.manifests.has(ref) || w != nil && isRead {
				continue
			}
			if p := r.deletedElsewhere(ref, revision); p != nil {
				diffs[ref] = p.finish()
			}
		}
	}
}

// deletedElsewhere reports one such workload. It returns nil if that is known not to exist, or to stay.
func (r *removals) deletedElsewhere(ref workload.Ref, revision *workload.HelmRevision) *prediction {
	if w := r.inv.Workload(ref); w != nil {
		return r.predictRemoval(w)
	}
	p := r.newPrediction(ref)
	why := p.whyMayExist(ref)
	if r.inv.Origin().Live && !r.manifests.namespaces.Has(ref.Namespace) {
		why = "its namespace was not read, since the files have no workload there"
	}
	if why == "" {
		return nil
	}
	p.say(Unknown, "it is in Helm release %s but not in the files, so Helm deletes it if it exists; %s", revision.Release, why)
	return p
}
