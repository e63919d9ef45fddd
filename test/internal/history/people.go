package history

import "slices"

// checkPeople holds that only a command with --overwrite undoes what a person has set.
func (h *History) checkPeople() (found violations) {
	for o, s := range h.writes() {
		before := s[o.UID]
		if !o.isTarget() || !o.ByProduct || before == nil || before.Replicas == o.Replicas {
			continue
		}
		harm := h.describeUndoing(s, o)
		if harm != "" && !h.mayOverwrite(o) {
			found.add(PeopleHeeded, "%s went from %d to %d, which %s, and no command had --overwrite", o, before.Replicas, o.Replicas, harm)
		}
	}
	return found
}

// describeUndoing is empty for a resize that takes nothing from a person. s is the state before it.
func (h *History) describeUndoing(s state, o *Object) string {
	before := s[o.UID]
	own := o.found
	to := o.Replicas
	if sent, isSent := h.sent(o); isSent {
		to = sent
	}
	lowers := to < before.Replicas
	hpa := s.hpa(o.Name)
	isUnderIntents := hpa == nil || hpa.isMoved()
	switch {
	case own.isProtected && before.Replicas == 0:
		return "ended a person's stop"
	case own.isProtected && own.setBy == BreakGlass && to != before.Replicas:
		return "changed a break-glass write"
	case !lowers:
		return ""
	case own.isProtected:
		return "lowered a person's count"
	case own.isKnownAsNew(s, before) && isUnderIntents:
		return "lowered the count of a recreated workload"
	case to < own.floor:
		return "is below a person's count that the intents had passed"
	}
	return ""
}

// mayOverwrite reports whether a command with --overwrite may have made this write.
func (h *History) mayOverwrite(o *Object) bool {
	return slices.ContainsFunc(h.Commands, func(c Command) bool { return c.Overwrites && c.mayHaveWritten(o) })
}

// mayHaveWritten lets the last request of a command that failed land a little after its end.
func (c *Command) mayHaveWritten(o *Object) bool {
	landedLate := c.Failed && o.Seen.Before(c.End.Time.Add(clockError))
	inTime := o.Revision > c.Start.Revision && (o.Revision <= c.End.Revision || landedLate)
	return inTime && slices.ContainsFunc(c.Edits, func(edit Edit) bool { return edit.Target == o.Name })
}
