package history

import "slices"

// checkClaims goes by the writes that shrink a workload which deletes its claims. As
// documented, an expiry needs no leave, nor does undoing someone else's count.
func (h *History) checkClaims() (found violations) {
	generations := h.generations()
	for o, s := range h.writes() {
		before := s[o.UID]
		if !o.ByProduct || before == nil || !before.DeletesClaims || o.Replicas >= before.Replicas {
			continue
		}
		from, to := generations[before.carries()], generations[o.carries()]
		if _, wasOwn := h.sent(before); !wasOwn || from == nil || to == nil || from.UID != to.UID {
			continue
		}
		excused := false
		for _, scale := range generations {
			if scale.UID == to.UID && from.Generation <= scale.Generation && scale.Generation <= to.Generation {
				expiries := expiries(scale.Spec, from.Seen.Add(-clockError), o.Seen)
				excused = excused || len(expiries) > 0 || scale != from && h.hadLeave(generations, scale)
			}
		}
		if !excused {
			found.add(ClaimsKept, "%s shrank from %d to %d, and no command from generation %d to %d had --allow-data-loss",
				o, before.Replicas, o.Replicas, from.Generation, to.Generation)
		}
	}
	return found
}

// hadLeave reports whether a command with --allow-data-loss may have stored this generation.
func (h *History) hadLeave(generations map[string]*Object, scale *Object) bool {
	earlier := *scale
	earlier.Generation--
	previous := generations[earlier.stamp()]
	return slices.ContainsFunc(h.Commands, func(c Command) bool {
		return c.AllowsDataLoss && slices.ContainsFunc(c.Edits, func(edit Edit) bool {
			// Every later generation lacks a removed intent too.
			wasRemoved := edit.Intent == nil && c.shows(edit, previous)
			return !wasRemoved && c.mayHaveStored(edit, scale)
		})
	})
}
