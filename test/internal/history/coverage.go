package history

import "time"

// Case is a situation that an invariant speaks of. A soak without one has not tested that part.
type Case string

// The cases.
const (
	CameToRest          Case = "workloads that ended at rest after an intent"
	HPACameToRest       Case = "autoscaled workloads that ended at rest after an intent"
	FollowedAtRest      Case = "recorded steadies that followed at rest"
	FollowedUnderIntent Case = "recorded steadies that followed a deploy under an intent"
	Fenced              Case = "fences at rest"
	Expired             Case = "counts written for an expiry"
	ShrunkWithConsent   Case = "shrinks that deleted claims"
	ConsentOfEdit       Case = "edits stored with consent to data loss"
	DataLossWithheld    Case = "writes withheld for data loss"
	RaiseKept           Case = "writes withheld for a person's count"
	StopKept            Case = "writes withheld for a person's stop"
	BreakGlassKept      Case = "writes withheld for break-glass"
	RecreatedKept       Case = "writes withheld for a recreated workload"
	ReturnedToPerson    Case = "returns to a person's count that the intents had passed"
	Overwritten         Case = "persons' counts undone with --overwrite"
	BoundsOfDeleted     Case = "bounds restored for a deleted ServiceScale"
)

// The cases that need the hold.
const (
	CountHeld  Case = "deploys whose count the hold overruled"
	BoundsHeld Case = "deploys whose bounds the hold overruled"
)

// HoldCases lists the cases that need the hold.
func HoldCases() []Case { return []Case{CountHeld, BoundsHeld} }

// AllCases lists the cases that any cluster can have.
func AllCases() []Case {
	return []Case{
		CameToRest, HPACameToRest, FollowedAtRest, FollowedUnderIntent, Fenced, Expired, ShrunkWithConsent, ConsentOfEdit,
		DataLossWithheld, RaiseKept, StopKept, BreakGlassKept, RecreatedKept, ReturnedToPerson, Overwritten, BoundsOfDeleted,
	}
}

// Cases counts how often the history has each.
func (h *History) Cases() map[Case]int {
	endings := h.endings() // This also traces the ownership that the cases of a write depend on.
	generations := h.generations()
	counts := map[Case]int{}
	wasWritten := map[string]bool{} // by the name of the target
	for write, live := range h.writes() {
		if live[write.UID] == nil || write.Deleted {
			continue
		}
		var cases map[Case]bool
		switch {
		case write.Kind == ServiceScale:
			cases = casesOfServiceScale(live, write)
		case write.ByProduct && write.Kind == HPA:
			wasWritten[write.Name] = true
			cases = map[Case]bool{BoundsOfDeleted: live.scale(write.Name) == nil && write.boundsRecord() == nil}
		case write.Kind == HPA:
			cases = map[Case]bool{BoundsHeld: write.AskedBounds.Min > 0 && write.AskedBounds.Min != write.Bounds.Min}
		case write.AskedCount != nil:
			cases = map[Case]bool{CountHeld: *write.AskedCount != write.Replicas}
		case write.isProductWriteOfTarget():
			wasWritten[write.Name] = true
			cases = h.casesOfTarget(live, write, generations[write.carriedStamp()])
		}
		for name, applies := range cases {
			if applies {
				counts[name]++
			}
		}
	}
	for _, end := range endings {
		if !wasWritten[end.scale.Name] || !end.scale.saysAtRest() {
			continue
		}
		if end.hpa == nil {
			counts[CameToRest]++
		} else {
			counts[HPACameToRest]++
		}
	}
	return counts
}

// casesOfServiceScale says which cases apply to a write of a ServiceScale. live is the state before the write.
func casesOfServiceScale(live state, scale *Object) map[Case]bool {
	before := live[scale.UID]
	movesSteady := movesRecordedSteady(before, scale)
	hasNewReason := scale.readyReason() != before.readyReason()
	cases := map[Case]bool{
		FollowedAtRest:      movesSteady && scale.mayRest(scale.Seen),
		FollowedUnderIntent: movesSteady && !scale.mayRest(scale.Seen),
		ConsentOfEdit:       scale.consentedStamp() != before.consentedStamp(),
		DataLossWithheld:    hasNewReason && scale.readyReason() == reasonDataLossWithheld,
	}
	target := live.target(scale.Name)
	withholdsOverwrite := hasNewReason && scale.readyReason() == reasonOverwriteWithheld
	if target == nil || !withholdsOverwrite {
		return cases
	}
	own := target.ownershipAfter
	cases[RaiseKept] = own.setBy == Person && target.Replicas > 0
	cases[StopKept] = own.setBy == Person && target.Replicas == 0
	cases[BreakGlassKept] = own.setBy == BreakGlass
	cases[RecreatedKept] = own.isKnownAsRecreated(live, target)
	return cases
}

// casesOfTarget says which cases apply to the product's write of a target. live is the state
// before the write, and generation is what the write carries out, or nil.
func (h *History) casesOfTarget(live state, target, generation *Object) map[Case]bool {
	before := live[target.UID]
	own := target.ownershipBefore
	resizes := target.Replicas != before.Replicas
	shrinks := target.Replicas < before.Replicas
	isFence := target.carriedStamp() != "" && !target.hasCountAnnotation()
	cases := map[Case]bool{
		Fenced:            isFence && !live.isAutoscaled(target.Name),
		ShrunkWithConsent: shrinks && before.DeletesClaims,
		Overwritten:       resizes && h.describeUndoing(live, target) != "",
	}
	if generation == nil {
		return cases
	}
	rewritesGeneration := before.carriedStamp() == target.carriedStamp() && own.setBy == Product
	hasExpiry := len(expiries(generation.Spec, time.Time{}, target.Seen)) > 0
	cases[Expired] = resizes && rewritesGeneration && hasExpiry
	stopsAtFloor := target.Replicas == own.floor && target.Replicas > 0
	cases[ReturnedToPerson] = shrinks && stopsAtFloor && !gaveCount(generation.Spec, target.Replicas, target.Seen)
	return cases
}
