package nextapply

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Size is the count or the bounds that a ServiceScale's intents give. The reconciler may or may not have written them yet.
type Size struct {
	ServiceScale *workload.ServiceScale
	Workload     *workload.Workload
	// Min and Max are the counts that the intents allow. They are equal for a workload with no autoscaler.
	Min, Max int32
	// Marks are the annotations that the reconciler writes on the workload with the count.
	Marks map[string]string

	// Autoscaler is the HPA or the ScaledObject whose bounds the intents move from Own to Wanted; nil if there is none.
	Autoscaler  *workload.Autoscaler
	Own, Wanted workload.Bounds

	// Ends is when the last intent expires; zero if one never does.
	Ends time.Time
	// IsHeld reports that the hold keeps the size against any update.
	IsHeld bool
}

// Reset is what Argo CD or Flux does to a count, to bounds or to an intent.
type Reset struct {
	Timing Timing
	// Description is a sentence that starts with the tool. It names no workload, so that equal ones can be merged.
	Description string
	// Remedy is the smallest change of the tool's settings, or of Git, that prevents it. It starts with a verb.
	Remedy string
	// Source is the tool's object. It may lack a namespace.
	Source workload.Ref
	// IsCertain is false if Git may not have the field at all.
	IsCertain bool
	// MayBlockDeploys reports that the tool would stop deploying, unless the settings or the chart that were not read prevent it.
	MayBlockDeploys bool
	// IsOfIntent reports that an intent itself is reverted or deleted, which the hold does not prevent.
	IsOfIntent bool
	// Recreates reports that the tool deletes the object and creates it again, which the hold does not prevent either.
	Recreates bool
}

// Resets says what Argo CD and Flux do to a size, and whether it makes a Helm upgrade or a kubectl apply invalid.
// The worst is first. It leaves out a tool that does nothing to it, or that the hold stops.
func Resets(inv *inventory.Inventory, size *Size) []Reset {
	resets := resetsOf(inv, size.Workload, size, (*deployer).resetOfCount)
	if size.Autoscaler != nil {
		resets = append(resets, resetsOf(inv, size.Autoscaler, size, (*deployer).resetOfBounds)...)
		resets = append(resets, blockedUpgrade(inv, size), blockedApply(size))
	}
	return WorstFirst(resets)
}

// resetsOf returns the Reset of each tool that deploys an object, and that the hold does not stop.
func resetsOf(inv *inventory.Inventory, object workload.Deployable, size *Size, resetBy func(*deployer, *Size) Reset) (resets []Reset) {
	for _, d := range deployersOf(inv, object) {
		switch {
		case d.recreates():
			resets = append(resets, byRecreating(resetBy(d, size), size))
		case !size.IsHeld:
			resets = append(resets, resetBy(d, size))
		}
	}
	return resets
}

// byRecreating adds to a Reset that the tool makes it by deleting the object.
func byRecreating(reset Reset, size *Size) Reset {
	reset.Recreates = true
	reset.Description += ". With Force=true and Replace=true, a sync deletes the object and creates it again"
	if size.IsHeld {
		reset.Description += ", which the hold cannot stop"
		reset.Remedy = "take Force=true out of the sync options of the Application and of the object"
	}
	return reset
}

// WorstFirst sorts resets, and drops those that never happen.
func WorstFirst(resets []Reset) []Reset {
	resets = slices.DeleteFunc(resets, func(reset Reset) bool { return reset.Timing == Never })
	slices.SortStableFunc(resets, func(a, b Reset) int { return cmp.Compare(b.Timing, a.Timing) })
	return resets
}

// resetOfCount says what the tool does to the workload's count.
func (d *deployer) resetOfCount(size *Size) Reset {
	w := size.Workload
	git := d.countInGit(w, size.ServiceScale)
	field := w.CountField()
	isOurs := slices.ContainsFunc(field.Owners, workload.FieldOwner.IsReconciler)
	steady := size.ServiceScale.Spec.Intents[v1alpha1.IntentSteady]
	lastKnown := cmp.Or(git.value, steady.RecordedReplicas, steady.Replicas)
	isLive := isOurs && lastKnown != nil && *lastKnown != w.Replicas
	c := change{field: field, isLive: isLive, isHeld: size.IsHeld, ends: size.Ends}
	if size.Autoscaler == nil || !size.allows(w.Replicas) {
		c.field = field.AfterReconcile(size.Marks)
	}
	if size.Autoscaler != nil && size.Max == 0 {
		// A scale to 0 leaves the field with no owner.
		c.field.Owners = nil
	}
	timing, when := d.timing(c)

	dropsToDefault := d.Replaces && git.presence == notInGit && !size.allows(defaultReplicas)
	// A tool that had a count for an autoscaled workload would keep taking it from the autoscaler, and so show.
	isLeftToAutoscaler := size.Autoscaler != nil && git.presence == mayBeInGit
	// The recorded steady is what the owners last asked for.
	asked := cmp.Or(git.value, steady.RecordedReplicas)
	switch {
	case timing == Never:
		return Reset{}
	case dropsToDefault:
		const harm = "has Replace=true and no count in Git, so its next sync drops the count to 1"
		return d.newReset(min(timing, AtDeploy), harm, d.ruleToKeep(c.field))
	case git.presence == notInGit, isLeftToAutoscaler, asked != nil && size.allows(*asked):
		return Reset{}
	}
	reset := d.resetOf("the count", git.presence, timing, when, d.ruleToKeep(c.field))
	if git.isUndecided {
		reset.Timing = SettingsUnread
	}
	return reset
}

func (s *Size) allows(count int32) bool { return s.Min <= count && count <= s.Max }

// bound is one bound of an autoscaler, as its owner has it and as the intents want it.
type bound struct {
	change
	own, wanted *int32
	git         gitCount
}

func (b *bound) isMoved() bool { return !ptr.Equal(b.own, b.wanted) }

// afterApply returns the value that an apply of Git's manifest leaves. A bound that Git may have is taken to be there.
func (b *bound) afterApply() *int32 {
	if b.git.presence == notInGit {
		return b.wanted
	}
	return b.own
}

// boundsOf returns the autoscaler's minimum, maximum and idle count.
func (d *deployer) boundsOf(size *Size) (minimum, maximum, idle bound) {
	autoscaler := size.Autoscaler
	minField, maxField, idleField := autoscaler.BoundFields()
	record := &workload.BoundsRecord{Own: size.Own, Written: size.Wanted}
	marks := map[string]string{v1alpha1.BoundsAnnotation: record.String(), v1alpha1.GenerationAnnotation: size.ServiceScale.GenerationID()}
	newBound := func(name string, own, live, wanted *int32) bound {
		b := bound{own: own, wanted: wanted, git: d.boundInGit(autoscaler, name, size.ServiceScale)}
		isDefault := name == minField && autoscaler.Is(workload.HPAKind) && ptr.Equal(own, new(int32(1)))
		switch {
		case own == nil:
			b.git.presence = notInGit
		case b.git.presence == mayBeInGit && !isDefault:
			b.git.presence = inGit
		}
		isLive := b.git.presence == inGit && !ptr.Equal(own, live)
		b.change = change{field: autoscaler.BoundField(name).AfterReconcile(marks), isLive: isLive, isHeld: size.IsHeld, ends: size.Ends}
		if wanted == nil {
			// Nobody owns a field that was taken out, so no rule by manager covers it.
			b.field.Owners = nil
		}
		return b
	}
	minimum = newBound(minField, size.Own.Min, autoscaler.Bounds.Min, size.Wanted.Min)
	maximum = newBound(maxField, size.Own.Max, autoscaler.Bounds.Max, size.Wanted.Max)
	idle = newBound(idleField, size.Own.Idle, autoscaler.Bounds.Idle, size.Wanted.Idle)
	return minimum, maximum, idle
}

// resetOfBounds says what the tool does to the autoscaler's bounds: the worst that it does to any one.
func (d *deployer) resetOfBounds(size *Size) Reset {
	if size.Own.Equal(size.Wanted) || d.Tool.Exempts(d.object) {
		return Reset{}
	}
	minimum, maximum, idle := d.boundsOf(size)
	if blocked := d.blockedByBounds(size.Autoscaler, minimum, maximum); blocked.Timing != Never {
		return blocked
	}
	var worst Reset
	for _, b := range []bound{maximum, minimum, idle} {
		if !b.isMoved() {
			continue
		}
		timing, when := d.timing(b.change)
		if b.git.presence == notInGit && !d.Replaces {
			continue
		}
		if b.git.presence == notInGit {
			// A replace takes out what Git lacks, but that is no difference to correct.
			timing = min(timing, AtDeploy)
			when = "at its next sync, by Replace=true"
			b.git.presence = inGit
		}
		if timing > worst.Timing {
			worst = d.resetOf("the bounds of its autoscaler", b.git.presence, timing, when, d.ruleToKeep(b.field))
		}
	}
	if worst.Timing == Never && d.Replaces {
		const harm = "has Replace=true, so its next sync erases the record of the autoscaler's own bounds. They are then lost"
		return d.newReset(AtDeploy, harm, "take Replace=true out of its sync options")
	}
	return worst
}

// blockedByBounds returns a Reset if the tool puts back one bound and not the other, and the API server refuses the result.
// That happens where Git leaves a bound out, and the intents move both.
func (d *deployer) blockedByBounds(autoscaler *workload.Autoscaler, minimum, maximum bound) Reset {
	after := workload.Bounds{Min: minimum.afterApply(), Max: maximum.afterApply()}
	low, high := after.Range(workload.KindOf(autoscaler.Ref))
	if low <= high || d.Replaces {
		return Reset{}
	}
	restored, missing := maximum, minimum
	if minimum.git.presence == inGit {
		restored, missing = minimum, maximum
	}
	timing, _ := d.timing(restored.change)
	if timing == Never && !d.Tool.ValidatesBeforeIgnoring {
		return Reset{}
	}
	name := missing.field.Path[0]
	harm := fmt.Sprintf("would stop deploying: %s has no %s for the autoscaler, so an apply gives the invalid bounds %d to %d",
		d.manifestHome(), name, low, high)
	remedy := "set " + name + " in " + d.manifestHome()
	if timing != Never {
		remedy += ", and " + d.ruleToKeep(restored.field)
	}
	if !d.Tool.ValidatesBeforeIgnoring && d.Tool.Exemption != "" {
		remedy = d.ruleToKeep(restored.field)
	}
	if timing != SettingsUnread || !d.MayKeepBounds() || d.Tool.ValidatesBeforeIgnoring {
		return d.newReset(BlocksDeploys, harm, remedy)
	}
	reset := d.newReset(SettingsUnread, harm+", unless it has a rule that could not be read", remedy)
	reset.MayBlockDeploys = true
	return reset
}

// manifestHome names the place in which the tool's manifests are edited.
func (d *deployer) manifestHome() string {
	if d.IsHelm() {
		return "the chart"
	}
	return "Git"
}

// resetOf returns the Reset of a field that Git has, or may have. what names the field.
func (d *deployer) resetOf(what string, found presence, timing Timing, when, remedy string) Reset {
	harm := "resets " + what + " " + when
	switch {
	case d.Source == nil:
		harm = "could not be read, and may reset " + what + " at any time"
	case timing == SettingsUnread:
		harm += ", unless a rule in argocd-cm prevents that (it could not be read)"
	}
	if found == mayBeInGit {
		harm += ". That is so only if Git has it, which the cluster does not show"
	}
	reset := d.newReset(timing, harm, remedy)
	reset.IsCertain = found == inGit
	return reset
}

// newReset returns a certain Reset. harm follows the tool's name.
func (d *deployer) newReset(timing Timing, harm, remedy string) Reset {
	description := d.Tool.Title(d.object) + " " + harm
	return Reset{Timing: timing, Description: description, Remedy: remedy, Source: d.sourceRef(), IsCertain: true}
}

// sourceRef refers to the tool's own object, with its namespace if that is known.
func (d *deployer) sourceRef() workload.Ref {
	if d.Source != nil {
		return d.Source.Ref
	}
	return d.Tool.Source(d.object)
}
