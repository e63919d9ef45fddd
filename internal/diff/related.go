package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// applyRelated puts in p.after the workload's autoscalers and ServiceScales as the apply leaves them.
func (p *prediction) applyRelated() {
	for _, ref := range slices.SortedFunc(maps.Keys(p.manifests.objects), workload.CompareRefs) {
		next, live := p.manifests.objects[ref], p.inv.Get(ref)
		switch {
		case workload.IsListed(ref), p.manifests.behind(next, p.inv) != p.ref && (live == nil || p.manifests.behind(live, p.inv) != p.ref):
		case live != nil:
			p.applyOver(live, next)
		case p.whyNotSeen(ref) != "" && p.live != nil:
			p.say(Unknown, "%s", p.whyNotSeen(ref))
		default:
			if p.after.Put(next); p.live != nil {
				p.say(Unchanged, "%s is new", titleOf(next))
			}
		}
	}
	p.prune()
}

// prune deletes what was in the Helm release and is not in the files.
func (p *prediction) prune() {
	if _, inFiles := p.manifests.objects[p.ref]; !inFiles || p.live == nil {
		return
	}
	a := p.appliersOf(p.live)[0]
	released := p.released(&a)
	for _, ref := range slices.SortedFunc(maps.Keys(released), workload.CompareRefs) {
		live := p.after.Get(ref)
		if s, ok := released[ref].(*workload.ServiceScale); ok && live == nil && p.manifests.objects[ref] == nil && s.Target() == p.ref && p.whyNotSeen(ref) != "" {
			p.say(Unknown, "Helm deletes %s, with any intent in force, and %s", titleOf(s), p.whyNotSeen(ref))
		}
		if live == nil || p.manifests.objects[ref] != nil || marksOf(live).Annotations["helm.sh/resource-policy"] == "keep" {
			continue
		}
		p.after.Delete(ref)
		p.say(Unchanged, "%s is in the release but not in the files, so Helm deletes it", titleOf(live))
		for _, hpa := range inventory.All[*workload.Autoscaler](p.after) {
			if workload.ScaledObjectKind.Matches(ref) && hpa.ScaledObject == ref.Name {
				p.after.Delete(hpa.Ref)
			}
		}
		if serviceScale, ok := live.(*workload.ServiceScale); ok {
			p.noteWiped(&a, serviceScale, nil, released[ref])
		}
	}
}

// released returns the autoscalers and ServiceScales of a Helm release. Where its record
// was not read, they are those that Helm has written, and their manifests are nil.
func (p *prediction) released(a *applier) map[workload.Ref]workload.Object {
	if a.release != nil {
		return a.release.Related
	}
	released := map[workload.Ref]workload.Object{}
	release, _ := tools.HelmRelease(p.live)
	for object := range inventory.Each[workload.Object](p.inv.Subset(p.ref)) {
		if ref := object.Metadata().Ref; a.isHelm() && slices.Contains(workload.RelatedKinds(), workload.KindOf(ref)) {
			if name, _ := tools.HelmRelease(marksOf(object)); name == release && a.tool.EntryOn(marksOf(object)) != nil {
				released[ref] = nil
			}
		}
	}
	return released
}

func titleOf(object workload.Object) string {
	if a, ok := object.(*workload.Autoscaler); ok {
		return a.Title()
	}
	return "ServiceScale " + object.Metadata().Name
}

func appliedOf(object workload.Object) workload.ApplyRecord {
	if a, ok := object.(*workload.Autoscaler); ok {
		return a.ApplyRecord
	}
	return object.(*workload.ServiceScale).ApplyRecord
}

// marksOf lets an object's applier be inferred as a workload's is.
func marksOf(object workload.Object) *workload.Workload {
	if a, ok := object.(*workload.Autoscaler); ok {
		return a.AsWorkload()
	}
	s := object.(*workload.ServiceScale)
	owners := s.ApplyRecord.OwnersOf()
	return &workload.Workload{Meta: s.Meta, Ownership: workload.Ownership{
		HasManagedFields: owners != nil, OtherManagers: owners, Annotations: s.Annotations, HasLastApplied: s.ApplyRecord.LastApplied(&s.Meta) != nil,
	}}
}

// previousOf is nil if nothing was applied before, or that is not known.
func previousOf(a *applier, live, next workload.Object) (previous workload.Object, isKnown bool) {
	switch {
	case a.release != nil:
		return cmp.Or(a.release.Related[live.Metadata().Ref], next), true
	case a.tool != nil && !a.tool.WritesLastApplied:
		return nil, false
	}
	return appliedOf(live).LastApplied(live.Metadata()), true
}

func (p *prediction) applyOver(live, next workload.Object) {
	marks := marksOf(live)
	appliers := p.appliersOf(marks)
	liveFields, nextFields := fieldsOf(live), fieldsOf(next)
	merged := maps.Clone(liveFields)
	all := maps.Clone(liveFields)
	maps.Copy(all, nextFields)
	var conflicts, unsure []string
	var rival workload.FieldOwner
	for _, path := range slices.Sorted(maps.Keys(all)) {
		var results []nextapply.Result
		var other workload.FieldOwner
		for _, a := range appliers {
			var some []nextapply.Result
			some, other = a.resultsAt(path, live, next, marks.HasManagedFields)
			results = append(results, some...)
		}
		switch result := slices.Max(results); {
		case result == nextapply.Removed && isDefault(marks.Ref, path, liveFields[path]):
		case result != slices.Min(results):
			unsure = slices.Compact(append(unsure, atomicOf(path)))
		case result == nextapply.Conflicted:
			conflicts, rival = slices.Compact(append(conflicts, atomicOf(path))), other
		case result == nextapply.Overwritten:
			merged[path] = nextFields[path]
		case result == nextapply.Removed:
			maps.DeleteFunc(merged, func(key, _ string) bool { return key == path || strings.HasPrefix(key, path+".") })
		}
	}
	switch a := &appliers[0]; {
	case conflicts != nil:
		p.say(Conflict, "%s fails on %s with a conflict over %s, which %s owns", a, titleOf(live), text.Few(conflicts), ownerName(marks, rival))
	case unsure != nil:
		p.say(Unknown, "%s of %s may change: %s", text.Few(unsure), titleOf(live), p.whyUnsure(appliers, marks))
	case !maps.Equal(merged, liveFields):
		p.put(a, live, next, merged)
	}
}

// resultsAt returns what may become of one of the fields of an object, and another manager that owns it.
func (a *applier) resultsAt(path string, live, next workload.Object, ownersAreKnown bool) ([]nextapply.Result, workload.FieldOwner) {
	merged := path
	if a.ServerSide {
		merged = atomicOf(path)
	}
	previous, isKnown := previousOf(a, live, next)
	was, inPrevious := fieldsOf(previous)[merged]
	value, inManifest := fieldsOf(next)[merged]
	f := nextapply.Field{InManifest: inManifest, IsLive: value == fieldsOf(live)[merged], InPrevious: inPrevious, IsAsPrevious: inPrevious && was == value}
	other := a.ownership(&f, ownersOf(live, path), inPrevious && was == fieldsOf(live)[merged])
	if path == intentsField && a.ServerSide {
		// It stays for as long as it has an intent.
		return []nextapply.Result{nextapply.Kept}, other
	}
	// An intent or a pause that only another manager owns was in no manifest.
	isKnown = isKnown || (strings.HasPrefix(path, intentsField+".") || isPause(path)) && !inManifest && !f.OwnedByApplier
	results := a.results(f, isKnown, ownersAreKnown)
	if _, stays := fieldsOf(next)[path]; !stays && slices.Equal(results, []nextapply.Result{nextapply.Overwritten}) {
		results[0] = nextapply.Removed
	}
	return results, other
}

func (p *prediction) put(a *applier, live, next workload.Object, merged fields) {
	switch live := live.(type) {
	case *workload.Autoscaler:
		p.putAutoscaler(a, live, merged.autoscaler(live, next.(*workload.Autoscaler)))
	case *workload.ServiceScale:
		spec, err := merged.spec(live.Spec)
		if next.(*workload.ServiceScale).Target() != live.Target() {
			err = errors.New("its targetRef cannot be changed")
		}
		if err != nil {
			p.say(Conflict, "the API server rejects ServiceScale %s once it is merged: %v", live.Name, err)
			return
		}
		p.after.Put(live.WithSpec(spec))
		previous, _ := previousOf(a, live, next)
		p.noteWiped(a, live, spec.Intents, previous)
		p.noteChanged(live, spec)
	}
}

// noteChanged leaves out an intent's reason and author, which bear on no count.
func (p *prediction) noteChanged(live *workload.ServiceScale, spec v1alpha1.ServiceScaleSpec) {
	for _, name := range slices.Sorted(maps.Keys(spec.Intents)) {
		was, in := live.Spec.Intents[name], spec.Intents[name]
		was.Reason = in.Reason
		if intent.Describe(in) != intent.Describe(was) {
			p.say(Unchanged, "intent %s becomes %s", name, intent.Describe(in))
		} else if !intent.Equal(in, was) {
			p.say(Unchanged, "intent %s gets another priority or expiry", name)
		}
	}
	before, after := fieldsOf(live), fieldsOf(live.WithSpec(spec))
	for _, limit := range []string{"minReplicas", "maxReplicas"} {
		if before[limit] != after[limit] {
			p.say(Unchanged, "the %s of ServiceScale %s goes from %s to %s", limit, live.Name, cmp.Or(before[limit], "none"), cmp.Or(after[limit], "none"))
		}
	}
	if spec.Suspend && !live.Spec.Suspend {
		p.say(Unchanged, "ServiceScale %s is suspended", live.Name)
	} else if live.Spec.Suspend && !spec.Suspend {
		p.say(Unchanged, "ServiceScale %s is resumed", live.Name)
	}
}

// noteWiped is for the intents in force that are lost. previous may be nil.
func (p *prediction) noteWiped(a *applier, live *workload.ServiceScale, kept map[string]v1alpha1.Intent, previous workload.Object) {
	for _, name := range slices.Sorted(maps.Keys(live.Spec.Intents)) {
		in := live.Spec.Intents[name]
		_, wasInManifest := fieldsOf(previous)["intents."+name]
		switch _, stays := kept[name]; {
		case stays, intent.HasExpired(in, p.inv.Now()):
		case wasInManifest || live.Writers[name].Manager == a.manager:
			p.say(Unchanged, "intent %s (%s) is removed", name, intent.Describe(in))
		default:
			p.say(Changed, "it wipes intent %s (%s), which is in force and was not its own", name, intent.Describe(in))
			p.advice = "Keep the ServiceScale and its intents key in the manifests until that intent has ended"
		}
	}
}

func (p *prediction) putAutoscaler(a *applier, live, next *workload.Autoscaler) {
	mayKeepBounds := a.tool != nil && a.tool.BoundsExemption != "" && !a.isHelm()
	if next.Is(workload.HPAKind) && next.Min > next.Max && !mayKeepBounds {
		p.say(Conflict, "the API server rejects %s once it is merged, since its minReplicas of %d stays and is above the maxReplicas of %d", live.Title(), next.Min, next.Max)
		return
	}
	after := live.WithManifest(next)
	after.Ownership, after.KEDA.PausedAt, after.KEDA.Paused = live.Ownership, next.KEDA.PausedAt, next.KEDA.Paused
	p.after.Put(after)
	for _, hpa := range p.inv.AutoscalersOfName(live.Target) {
		if synced, ok := tools.AfterKEDASync(hpa, after); ok {
			p.after.Put(synced)
		}
	}
	if after.Target != live.Target {
		p.say(Unchanged, "%s is repointed from %s to %s", live.Title(), live.Target, after.Target)
	}
	if live.KEDA.IsPaused() && !after.KEDA.IsPaused() {
		p.say(Unchanged, "the pause of %s ends", live.Title())
	} else if after.KEDA.Paused != live.KEDA.Paused || !ptr.Equal(after.KEDA.PausedAt, live.KEDA.PausedAt) {
		p.say(Unchanged, "the files set a pause")
	}
	if after.Bounds.Equal(live.Bounds) {
		return
	}
	from, to := bounds.Range{Min: live.Min, Max: live.Max}, bounds.Range{Min: after.Min, Max: after.Max}
	change := fmt.Sprintf("%s gets the bounds %s in place of %s", live.Title(), to, from)
	if from == to {
		change = "the idleReplicaCount of " + live.Title() + " changes"
	}
	switch resets := undoesIntents(live, after.Bounds); {
	case !resets:
		p.say(Unchanged, "%s", change)
	case mayKeepBounds:
		p.after.Put(live)
		p.say(Unknown, "unless %s has %s, %s, which undoes the intents in force", a, a.tool.BoundsExemption, change)
	default:
		p.say(Changed, "%s, which undoes the intents in force until a controller or apply writes them again", change)
		p.advice, p.Fix = "Wait until they have ended, or give the manifest the bounds in force, or run apply straight afterwards", p.inv.Origin().PluginCommand("apply", p.ref)
	}
}

// undoesIntents reports a change to a bound that the reconciler has moved.
func undoesIntents(live *workload.Autoscaler, after workload.Bounds) bool {
	record, _ := live.Record()
	if record == nil {
		return false
	}
	undoes := func(own, written, now, next *int32) bool {
		return !ptr.Equal(own, written) && ptr.Equal(now, written) && !ptr.Equal(next, written)
	}
	own, written, now := record.Own, record.Written, live.Bounds
	return undoes(own.Min, written.Min, now.Min, after.Min) || undoes(own.Max, written.Max, now.Max, after.Max) || undoes(own.Idle, written.Idle, now.Idle, after.Idle)
}
