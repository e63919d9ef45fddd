package diff

import (
	"cmp"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// createWorkload reports on a workload that is not in the inventory. It sets To only if the workload is certainly
// new.
func (p *prediction) createWorkload() {
	if why := p.whyMayExist(p.ref); why != "" {
		p.say(Unknown, "%s", why)
		return
	}
	created, isInFiles := p.manifests.byRef[p.ref].Object.(*workload.Workload)
	if !isInFiles {
		p.say(Unknown,
			"an autoscaler or a ServiceScale in the files targets it, but it is neither there nor in namespace %s", p.ref.Namespace)
		return
	}
	p.To = &created.Replicas
	p.after.Put(created)
	p.say(Created, "it is new in namespace %s", p.ref.Namespace)
}

// applyWorkload reports on a live workload. It sets Applier, From and, if that is known, To.
func (p *prediction) applyWorkload() {
	p.From, p.To = &p.live.Replicas, &p.live.Replicas
	manifest, isInFiles := p.manifests.byRef[p.ref]
	if !isInFiles {
		p.fillApplier()
		return
	}
	count := nextapply.PredictCount(p.inv, p.live.WithOverlay(manifest), p.opts)
	if !count.IsGuessed {
		p.Applier = cmp.Or(p.opts.Applier, count.Applier.Name())
	}
	if held := count.UnderHold(p.inv); held != nil {
		p.applyHeldCount(count, held)
		return
	}
	switch {
	case count.IsExempt:
	case count.Result == nextapply.Kept:
		p.noteNewSteady(count)
	case count.Doubt != nextapply.NoDoubt:
		p.To = nil
		p.noteDoubt(count)
	case count.Result == nextapply.Conflicted:
		p.say(Conflict, "%s", count.Describe())
		p.fillAdvice(count)
	default:
		p.To = &count.Stated.Replicas
		p.after.Put(count.After())
		p.noteNewCount(count)
		p.fillAdvice(count)
	}
}

// fillApplier sets Applier for a live workload that is not in the files, if its records show one.
func (p *prediction) fillApplier() {
	if appliers := nextapply.Appliers(p.inv, p.live, p.live, p.opts); len(appliers) == 1 {
		p.Applier = cmp.Or(p.opts.Applier, appliers[0].Name())
	}
}

// noteNewCount reports that the apply changes the count.
func (p *prediction) noteNewCount(count *nextapply.CountPrediction) {
	p.sayResized(*p.From, *p.To, count.Describe())
	isReleaseUnread := count.Applier.IsHelm() && count.Applier.Revision == nil
	if count.Stated.IsNull {
		p.say(Unchanged, nextapply.NullCountsAsDefault)
	} else if isReleaseUnread && !count.Stated.IsOmitted {
		p.say(Unchanged, "the release was not read, so a count from lookup is not ruled out")
	}
}

// noteDoubt says what may happen to the count, and why that is not certain.
func (p *prediction) noteDoubt(count *nextapply.CountPrediction) {
	switch count.Doubt {
	case nextapply.ChartLooksUp:
		p.noteLookup(count)
	case nextapply.RecordMissing:
		p.say(Unknown, "%s. It may be that %s", count.WhyUnsure, count.Describe())
	case nextapply.ExemptionUnread:
		tool := count.Applier.Tool
		p.say(Unknown, "unless %s keeps the live count, with %s, which could not be read, %s", tool.Name, tool.Exemption, count.Describe())
	case nextapply.NoDoubt:
	}
}

// noteLookup says that the files may have only the fallback of a chart that looks its count up.
func (p *prediction) noteLookup(count *nextapply.CountPrediction) {
	stated := count.Stated
	inFiles := fmt.Sprintf("replicas: %d", stated.Replicas)
	hasNumber := !stated.IsOmitted && !stated.IsNull
	if !hasNumber {
		inFiles = "no count"
	}
	p.say(Unknown, "the files have %s, but the release's template gets its count with lookup, which helm template leaves empty", inFiles)
	p.advice = "Render it with: helm template --dry-run=server"
	repeatsRelease := hasNumber && count.Previous != nil && *count.Previous == stated.Replicas
	if !repeatsRelease {
		p.advice += ". If the chart no longer has that lookup, " + count.Describe()
	}
}

// noteNewSteady reports a kubectl manifest that has been changed to the live count while an intent is active. That
// count then becomes the recorded steady, and a percent works on it a second time.
func (p *prediction) noteNewSteady(count *nextapply.CountPrediction) {
	if count.Applier.Tool != nil || !count.MovesManifestToLiveCount() || !p.hasActiveIntent() {
		return
	}
	p.after.Put(count.After())
	if settle(p.after, p.ref).count != settle(p.inv, p.ref).count {
		p.say(Unchanged, "the manifest now has replicas: %d, which becomes the recorded steady", count.Stated.Replicas)
	}
}

// hasActiveIntent reports whether the workload has a ServiceScale that is not at rest.
func (p *prediction) hasActiveIntent() bool {
	serviceScale := p.inv.ServiceScale(p.ref)
	return serviceScale != nil && !bounds.Decide(p.inv, serviceScale, p.inv.Now()).AtRest
}

// fillAdvice sets the advice that avoids a change or a conflict: state the live count, or take replicas
// out safely.
func (p *prediction) fillAdvice(count *nextapply.CountPrediction) {
	isSizedByOther := len(p.inv.AutoscalersOf(p.ref)) > 0 || p.hasActiveIntent()
	if !count.Stated.IsOmitted && !isSizedByOther {
		p.advice = fmt.Sprintf("If %d is meant to last, put it in the manifest", p.live.Replicas)
		return
	}
	p.advice = count.Advice()
}
