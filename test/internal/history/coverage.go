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

// AllCases lists the values of Case.
func AllCases() []Case {
	return []Case{
		CameToRest, HPACameToRest, FollowedAtRest, FollowedUnderIntent, Fenced, Expired, ShrunkWithConsent, ConsentOfEdit,
		DataLossWithheld, RaiseKept, StopKept, BreakGlassKept, RecreatedKept, ReturnedToPerson, Overwritten, BoundsOfDeleted,
	}
}

// Cases counts how often the history has each.
func (h *History) Cases() map[Case]int {
	endings := h.endings()
	generations := h.generations()
	counts := map[Case]int{}
	wasWritten := map[string]bool{}
	for o, s := range h.writes() {
		if s[o.UID] == nil || o.Deleted {
			continue
		}
		var cases map[Case]bool
		switch {
		case o.Kind == ServiceScale:
			cases = casesOfServiceScale(s, o)
		case o.ByProduct && o.Kind == HPA:
			wasWritten[o.Name] = true
			cases = map[Case]bool{BoundsOfDeleted: s.scale(o.Name) == nil && o.record() == nil}
		case o.ByProduct && o.isTarget():
			wasWritten[o.Name] = true
			cases = h.casesOfWrite(s, o, generations[o.carries()])
		}
		for c, isThere := range cases {
			if isThere {
				counts[c]++
			}
		}
	}
	for _, e := range endings {
		switch {
		case !wasWritten[e.scale.Name] || !e.scale.saysAtRest():
		case e.hpa == nil:
			counts[CameToRest]++
		default:
			counts[HPACameToRest]++
		}
	}
	return counts
}

func casesOfServiceScale(s state, scale *Object) map[Case]bool {
	before := s[scale.UID]
	follows := movesRecordedSteady(before, scale)
	isNews := scale.readyReason() != before.readyReason()
	cases := map[Case]bool{
		FollowedAtRest:      follows && scale.mayRest(scale.Seen),
		FollowedUnderIntent: follows && !scale.mayRest(scale.Seen),
		ConsentOfEdit:       scale.consent() != before.consent(),
		DataLossWithheld:    isNews && scale.readyReason() == dataLossWithheld,
	}
	target := s.target(scale.Name)
	if target == nil || !isNews || scale.readyReason() != overwriteWithheld {
		return cases
	}
	own := target.left
	cases[RaiseKept] = own.setBy == Person && target.Replicas > 0
	cases[StopKept] = own.setBy == Person && target.Replicas == 0
	cases[BreakGlassKept] = own.setBy == BreakGlass
	cases[RecreatedKept] = own.isKnownAsNew(s, target)
	return cases
}

// casesOfWrite is for the product's write of a target, for a generation that may be nil.
func (h *History) casesOfWrite(s state, o, decided *Object) map[Case]bool {
	before := s[o.UID]
	resizes := o.Replicas != before.Replicas
	shrinks := o.Replicas < before.Replicas
	isSameGeneration := decided != nil && before.carries() == o.carries()
	return map[Case]bool{
		Fenced:            s.hpa(o.Name) == nil && o.carries() != "" && !o.hasCountAnnotation(),
		Expired:           resizes && isSameGeneration && o.found.setBy == Product && len(expiries(decided.Spec, time.Time{}, o.Seen)) > 0,
		ShrunkWithConsent: shrinks && before.DeletesClaims,
		ReturnedToPerson:  shrinks && o.found.floor == o.Replicas && decided != nil && !gives(decided.Spec, o.Replicas, o.Seen) && o.Replicas > 0,
		Overwritten:       resizes && h.describeUndoing(s, o) != "",
	}
}
