package history

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// clockError is how far behind the server's clock a client may be for reading
// it from a Date header, and for storing whole seconds.
const clockError = 2 * time.Second

// checkIntents holds that an acknowledged edit was stored, and that an intent
// changes only as a command asks. Together they leave no way to lose one.
func (h *History) checkIntents() (found violations) {
	for _, c := range h.Commands {
		for _, edit := range c.Edits {
			stored := func(s state) bool { return c.shows(edit, s.scale(edit.Target)) }
			if edit.Acknowledged && !h.ever(c.Start.Revision, c.End.Revision, stored) {
				found.add(IntentsKept, "%q was acknowledged, but %s never showed it", c.Line, edit.Target)
			}
		}
	}
	for scale, s := range h.writes() {
		before := s[scale.UID]
		if scale.Kind != ServiceScale || scale.Deleted || before == nil {
			continue
		}
		names := slices.AppendSeq(slices.Collect(maps.Keys(before.Spec.Intents)), maps.Keys(scale.Spec.Intents))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			// checkRest judges a recorded steady that follows its owners.
			follows := name == v1alpha1.IntentSteady && movesRecordedSteady(before, scale) && !scale.Spec.Intents[name].AllowDataLoss
			isSame := reflect.DeepEqual(before.Spec.Intents[name], scale.Spec.Intents[name])
			if !isSame && !follows && !h.wasAskedFor(scale, name) {
				found.add(IntentsKept, "intent %s changed in %s, and no command asked for that", name, scale)
			}
		}
	}
	return found
}

func (h *History) wasAskedFor(scale *Object, name string) bool {
	for _, c := range h.Commands {
		for _, edit := range c.Edits {
			if edit.Name == name && c.mayHaveStored(edit, scale) {
				return true
			}
		}
	}
	return false
}

// mayHaveStored lets an edit that was never acknowledged land at any later time.
func (c *Command) mayHaveStored(edit Edit, scale *Object) bool {
	inTime := scale.Revision > c.Start.Revision && (scale.Revision <= c.End.Revision || !edit.Acknowledged)
	return inTime && edit.Target == scale.Name && c.shows(edit, scale)
}

// shows reports whether a ServiceScale, which may be nil, is as the edit asks.
func (c *Command) shows(edit Edit, scale *Object) bool {
	if scale == nil {
		return edit.Intent == nil
	}
	stored, ok := scale.Spec.Intents[edit.Name]
	if !ok || edit.Intent == nil {
		return !ok && edit.Intent == nil
	}
	if limit := stored.Failover; limit != nil {
		stored = v1alpha1.Intent{Percent: &limit.Percent, ExpiresAt: stored.ExpiresAt, AllowDataLoss: stored.AllowDataLoss}
	}
	if (stored.ExpiresAt != nil) != (edit.Lifetime > 0) {
		return false
	}
	if stored.ExpiresAt != nil {
		if set := stored.ExpiresAt.Add(-edit.Lifetime); set.Before(c.Start.Time.Add(-clockError)) || set.After(c.End.Time.Add(clockError)) {
			return false
		}
		stored.ExpiresAt = nil
	}
	stored.Author = ""
	asked := *edit.Intent
	asked.AllowDataLoss = c.AllowsDataLoss
	return reflect.DeepEqual(stored, asked)
}
