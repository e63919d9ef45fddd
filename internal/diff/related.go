package diff

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// applyRelated applies the manifests of the workload's autoscalers and ServiceScales to p.after.
func (p *prediction) applyRelated() {
	for _, manifest := range p.related[p.ref] {
		if live := p.inv.Get(manifest.Object.Metadata().Ref); live != nil {
			p.mergeRelated(live, manifest)
		} else {
			p.createRelated(manifest.Object)
		}
	}
}

// createRelated adds to p.after an autoscaler or a ServiceScale that is not in the inventory. If that object may
// exist unread, it reports Unknown instead.
func (p *prediction) createRelated(object workload.Object) {
	if p.live == nil {
		// The workload is new too, so the object is not mentioned.
		p.after.Put(object)
		return
	}
	if why := p.whyMayExist(object.Metadata().Ref); why != "" {
		p.say(Unknown, "%s", why)
		return
	}
	p.after.Put(object)
	p.say(Unchanged, "%s is new", nextapply.Title(object))
}

// mergeRelated applies a manifest over a live autoscaler or ServiceScale in p.after, and reports what changes. If the
// apply fails or is in doubt, it reports that and leaves p.after as it is.
func (p *prediction) mergeRelated(live workload.Object, manifest workload.Manifest) {
	merge := nextapply.PredictMerge(p.inv, manifest, p.live, p.opts)
	if merge.Failure != "" {
		p.say(Conflict, "%s", merge.Failure)
		return
	}
	if merge.Doubt != "" {
		p.say(Unknown, "%s", merge.Doubt)
		return
	}
	switch after := merge.After.(type) {
	case *workload.Autoscaler:
		p.applyAutoscaler(live.(*workload.Autoscaler), after, &merge)
	case *workload.ServiceScale:
		p.after.Put(after)
		p.noteLostIntents(live.(*workload.ServiceScale), after.Spec.Intents, merge.Applier.Manager, merge.Previous)
		p.noteChangedSpec(live.(*workload.ServiceScale), after)
	}
}

// pruneRelated deletes from p.after the autoscalers and ServiceScales that are in the
// workload's Helm release, but not in the files.
func (p *prediction) pruneRelated() {
	if p.live == nil || !p.manifests.has(p.ref) {
		return
	}
	applier := nextapply.Appliers(p.inv, p.live, p.live, p.opts)[0]
	pruned := applier.Pruned(p.inv, p.live)
	for _, ref := range sortedRefs(pruned) {
		if p.manifests.has(ref) {
			continue
		}
		live := p.after.Get(ref)
		if live == nil {
			p.noteUnreadDeletion(pruned[ref])
			continue
		}
		p.deleteRelated(ref)
		p.say(Unchanged, "%s is in the release but not in the files, so Helm deletes it", nextapply.Title(live))
		if serviceScale, ok := live.(*workload.ServiceScale); ok {
			p.noteLostIntents(serviceScale, nil, applier.Manager, pruned[ref])
		}
	}
}

// noteUnreadDeletion reports a ServiceScale of the workload that Helm deletes, and whose live intents could not be
// read. released is its manifest in the release, or nil.
func (p *prediction) noteUnreadDeletion(released workload.Object) {
	serviceScale, ok := released.(*workload.ServiceScale)
	if !ok || serviceScale.Target() != p.ref {
		return
	}
	if why := p.whyMayExist(serviceScale.Ref); why != "" {
		p.say(Unknown, "Helm deletes %s, with any intent in force, and %s", nextapply.Title(serviceScale), why)
	}
}

// deleteRelated removes an object from p.after. A ScaledObject takes its HPA with it.
func (p *prediction) deleteRelated(ref workload.Ref) {
	p.after.Delete(ref)
	if !workload.ScaledObjectKind.Matches(ref) {
		return
	}
	for _, hpa := range inventory.All[*workload.Autoscaler](p.after) {
		if hpa.ScaledObject == ref.Name {
			p.after.Delete(hpa.Ref)
		}
	}
}
