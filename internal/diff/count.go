package diff

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// countField is spec.replicas as one applier meets it.
type countField struct {
	applier
	nextapply.Field
	other   workload.FieldOwner
	looksUp bool
	results []nextapply.Result
}

func (p *prediction) countFieldFor(a applier, next *workload.Workload) countField {
	w := p.live
	c := countField{applier: a, Field: nextapply.Field{InManifest: !next.OmitsReplicas || p.manifests.nulls[p.ref], IsLive: !next.OmitsReplicas && next.Replicas == w.Replicas}}
	c.other = a.ownership(&c.Field, w.FieldOwners, ptr.Equal(w.LastApplied, &w.Replicas))
	previous, isKnown := w.LastApplied, true
	switch {
	case a.release != nil:
		rendered, wasInChart := a.release.Workloads[p.ref]
		if previous, c.looksUp = rendered.Replicas, rendered.LooksUp; !wasInChart && c.InManifest {
			// Helm takes an object over as if it had applied this manifest.
			previous = &next.Replicas
		}
	case a.isHelm() && c.OwnedByApplier && w.Replicas != 1:
		previous = &w.Replicas
	case a.isHelm(), a.tool != nil && !a.tool.WritesLastApplied:
		previous, isKnown = nil, false
	}
	c.InPrevious, c.IsAsPrevious = previous != nil, ptr.Equal(previous, &next.Replicas)
	for _, result := range a.results(c.Field, isKnown, w.HasManagedFields) {
		if result != nextapply.Conflicted && w.Replicas == next.Replicas {
			result = nextapply.Kept
		}
		c.results = append(c.results, result)
	}
	return c
}

// applyCount sets From and, if it is known, To.
func (p *prediction) applyCount() {
	w, appliers := p.live, p.appliersOf(p.live)
	if p.From, p.To = &w.Replicas, &w.Replicas; len(appliers) == 1 {
		p.Applier = appliers[0].name
	}
	next, inFiles := p.manifests.objects[p.ref].(*workload.Workload)
	if !inFiles {
		return
	}
	c := p.countFieldFor(appliers[0], next)
	for _, other := range appliers[1:] {
		c.results = append(c.results, p.countFieldFor(other, next).results...)
	}
	slices.Sort(c.results)
	c.results = slices.Compact(c.results)
	keepsLive, mayKeepLive := p.exemption(c.tool)
	switch result := c.results[len(c.results)-1]; {
	case keepsLive:
	case result == nextapply.Kept:
		p.applySameCount(&c, next)
	case c.looksUp:
		stated := fmt.Sprintf("replicas: %d", next.Replicas)
		if p.To = nil; next.OmitsReplicas {
			stated = "no count"
		}
		p.say(Unknown, "the files have %s, but the release's template gets its count with lookup, which helm template leaves empty", stated)
		p.advice = "Render it with: helm template --dry-run=server"
		if next.OmitsReplicas || !ptr.Equal(c.release.Workloads[p.ref].Replicas, &next.Replicas) {
			p.advice += ". If the chart no longer has that lookup, " + c.describe(result, w, next)
		}
	case len(c.results) > 1:
		p.To = nil
		p.say(Unknown, "%s; it may be that %s", p.whyUnsure(appliers, w), c.describe(result, w, next))
	case mayKeepLive:
		p.To = nil
		p.say(Unknown, "unless %s keeps the live count, with %s, which could not be read, %s", c.tool.Name, c.tool.Exemption, c.describe(result, w, next))
	case result == nextapply.Conflicted:
		p.say(Conflict, "%s", c.describe(result, w, next))
		p.adviseOn(&c)
	default:
		p.To = &next.Replicas
		p.after.Put(nextapply.AfterApply(w, next))
		if p.say(Changed, "%s", c.describe(result, w, next)); p.manifests.nulls[p.ref] {
			p.say(Changed, "a replicas with no value counts as 1")
		} else if c.isHelm() && c.release == nil && c.InManifest {
			p.say(Changed, "the release was not read, so a count from lookup is not ruled out")
		}
		p.adviseOn(&c)
	}
}

// applySameCount is for a manifest that has been changed to the live count. Under an intent that makes
// it the recorded steady, on which a percent then works again.
func (p *prediction) applySameCount(c *countField, next *workload.Workload) {
	isByKubectl := c.tool == nil && !c.isHelm()
	if !isByKubectl || !c.IsLive || c.IsAsPrevious || !p.hasIntentInForce() {
		return
	}
	p.after.Put(nextapply.AfterApply(p.live, next))
	without, _ := settle(p.inv, p.ref)
	if with, _ := settle(p.after, p.ref); with != without {
		p.say(Unchanged, "the manifest now has replicas: %d, which becomes the recorded steady", next.Replicas)
	}
}

// hasIntentInForce reports a ServiceScale that is not at rest.
func (p *prediction) hasIntentInForce() bool {
	serviceScale := p.inv.ServiceScale(p.ref)
	return serviceScale != nil && !bounds.Decide(p.inv, serviceScale, p.inv.Now()).AtRest
}

// exemption reports whether Argo CD, Flux or the like is told to keep the live count, or may be.
func (p *prediction) exemption(tool *tools.Tool) (is, mayBe bool) {
	for _, m := range nextapply.Manifests(p.inv, p.live) {
		if tool != nil && m.Tool == tool && !tool.RunsHelm() {
			return m.Count == nextapply.KeepsLive, m.Source == nil && tool.HidesExemption()
		}
	}
	return false, false
}

func (c *countField) describe(result nextapply.Result, live, next *workload.Workload) string {
	switch {
	case result == nextapply.Conflicted:
		return fmt.Sprintf("%s fails with a conflict, since the manifest has replicas: %d and %s owns the count; if forced, it sets it to %[2]d",
			&c.applier, next.Replicas, ownerName(live, c.other))
	case result == nextapply.Overwritten:
		return fmt.Sprintf("%s sets it to the manifest's replicas: %d", &c.applier, next.Replicas)
	case c.ServerSide:
		return fmt.Sprintf("the manifest leaves replicas out, and %s is its only owner, so it drops to the default of 1", &c.applier)
	}
	return fmt.Sprintf("the manifest leaves out the replicas that the last one had, so %s drops it to the default of 1", &c.applier)
}

func ownerName(object *workload.Workload, owner workload.FieldOwner) string {
	if owner.Manager == "" {
		return "another writer"
	}
	return tools.WriterName(object, owner)
}

func (p *prediction) adviseOn(c *countField) {
	w := p.live
	isSizedByOther := len(p.inv.AutoscalersOf(p.ref)) > 0 || p.hasIntentInForce()
	if c.InManifest && !isSizedByOther {
		p.advice = fmt.Sprintf("If %d is meant to last, put it in the manifest", w.Replicas)
		return
	}
	without := p.countFieldFor(c.applier, &workload.Workload{Replicas: 1, OmitsReplicas: true})
	if (!c.ServerSide || !c.OwnedByOther) && w.Replicas != 1 && slices.Max(without.results) == nextapply.Kept {
		p.advice = "Leave replicas out of the manifest, as the last one did, and the count stays"
		return
	}
	m := nextapply.Manifest{Tool: c.tool, Style: nextapply.Patched}
	if c.ServerSide {
		m.Style = nextapply.ServerSide
	} else if c.tool == nil || c.tool.WritesLastApplied {
		m.Style = nextapply.LastApplied
	}
	var command string
	if p.advice, command = m.AdviceIf(c.OwnedByOther, p.inv.Origin(), w); m.Style == nextapply.LastApplied {
		p.Fix = command
	}
}
