package past

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// soon is how long a write may be apart from its cause.
const soon = 30 * time.Second

// cause is an intent that was set, was removed or expired.
type cause struct {
	action history.Action
	intent *history.Intent
	at     time.Time
}

// addCauses gives each scale and each move of bounds by a ServiceScale the intent behind it. The entries are those of
// one workload, oldest first. unlisted are the causes that its Intent entries may lack.
func addCauses(entries []*history.Entry, unlisted []cause) {
	expiries := expiriesIn(entries)
	// edit is that of the latest Intent since the last scale.
	var edit []cause
	var lastScale time.Time
	// answered is an edit whose scale was recorded before it.
	var answered *history.Entry
	for i, e := range entries {
		if isEdit(e) && e != answered {
			edit = []cause{causeOf(e)}
		}
		if e.Type != history.TypeScaled && e.Type != history.TypeBounds {
			continue
		}
		if e.Writer.IsServiceScale() {
			isSpent := func(c cause) bool { return c.action == history.ActionExpired && c.at.Before(lastScale) }
			addLikeliestCause(e, slices.DeleteFunc(slices.Concat(unlisted, edit, expiries), isSpent))
		}
		if late := lateEditOf(e, entries[i+1:]); late != nil {
			e.Action = late.Action
			e.Intent = causeOf(late).intent
			if e.Type == history.TypeScaled {
				answered = late
			}
		}
		if e.Type == history.TypeScaled {
			edit = nil
			lastScale = e.Time.Time
		}
	}
}

// isEdit reports whether an entry is a write of an intent that may change the count.
// The steady of an adoption, or of a count that was followed, changes nothing.
func isEdit(e *history.Entry) bool {
	return isIntent(e) && !intent.IsRecorded(e.Intent.Intent) && !removesExpired(e)
}

func causeOf(edit *history.Entry) cause {
	return cause{action: edit.Action, intent: asWrittenBy(edit.Writer.Manager, *edit.Intent), at: edit.Time.Time}
}

// lateEditOf returns the edit behind a ServiceScale's write that has no cause yet, if a recording has it
// just after that write, or else nil. Each kind has its own watch, so the two may arrive in either order.
func lateEditOf(write *history.Entry, following []*history.Entry) *history.Entry {
	if write.Source != history.SourceRecording || !write.Writer.IsServiceScale() || write.Intent != nil {
		return nil
	}
	var edit *history.Entry
	for _, e := range following {
		switch {
		case edit == nil && e.Time.Sub(write.Time.Time) > soon:
			return nil
		case edit == nil && isEdit(e) && mayHaveArrivedLate(e, write):
			edit = e
		case e.Type != write.Type:
		case edit != nil && e.Writer.IsServiceScale() && e.Time.Sub(edit.Time.Time) < edit.Time.Sub(write.Time.Time):
			// The edit is nearer to this next write.
			return nil
		default:
			return edit
		}
	}
	return edit
}

// mayHaveArrivedLate reports whether an edit that a watch saw after a write may have been made before it. One
// that has only an inferred writer was found by a list, as when the CRD has just been installed, and that takes longer.
func mayHaveArrivedLate(edit, write *history.Entry) bool {
	return edit.Time.Sub(write.Time.Time) <= skew || edit.Writer.Basis == writer.Inferred
}

// addLikeliestCause gives a write the last cause that came before it. Failing that it takes one
// that came just after, since two clocks dated them.
func addLikeliestCause(write *history.Entry, causes []cause) {
	causes = slices.DeleteFunc(causes, func(c cause) bool { return !c.mayExplain(write) })
	if len(causes) == 0 {
		return
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return a.at.Compare(b.at) })
	likeliest := causes[0]
	for _, c := range causes {
		if !c.at.After(write.Time.Time) {
			likeliest = c
		}
	}
	write.Action = likeliest.action
	write.Intent = likeliest.intent
}

// mayExplain reports whether a write came soon enough after a cause. An expiry waits for the next
// reconcile, however late that is, so it also explains a write that leaves the intent's own count.
func (c cause) mayExplain(write *history.Entry) bool {
	delay := write.Time.Sub(c.at)
	if delay < -skew {
		return false
	}
	return delay <= soon || c.action == history.ActionExpired && leavesCountOf(write, c.intent)
}

// leavesCountOf reports whether a write replaced a count or a bound that an intent states.
func leavesCountOf(write *history.Entry, in *history.Intent) bool {
	replaced := []*int32{write.From}
	if write.Bounds != nil && write.Bounds.From != nil {
		replaced = append(replaced, write.Bounds.From.Min, write.Bounds.From.Max)
	}
	return slices.ContainsFunc([]*int32{in.Replicas, in.AtLeast, in.AtMost}, func(stated *int32) bool {
		return stated != nil && slices.ContainsFunc(replaced, func(count *int32) bool { return ptr.Equal(count, stated) })
	})
}

// expiriesIn returns the expiry of each intent that the entries show, unless it was replaced or removed before then.
func expiriesIn(entries []*history.Entry) []cause {
	var expiries []cause
	current := map[string]v1alpha1.Intent{}
	for _, e := range entries {
		if !isIntent(e) {
			continue
		}
		name := e.Intent.Name
		ended := ptr.Deref(e.Previous, current[name])
		current[name] = e.Intent.Intent
		if e.Action == history.ActionRemoved {
			ended = e.Intent.Intent
			delete(current, name)
		}
		if hasExpiredBy(ended, e.Time.Time) {
			expiries = append(expiries, expiryOf(name, ended))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(current)) {
		if current[name].ExpiresAt != nil {
			expiries = append(expiries, expiryOf(name, current[name]))
		}
	}
	return expiries
}

func expiryOf(name string, in v1alpha1.Intent) cause {
	return cause{action: history.ActionExpired, intent: &history.Intent{Name: name, Intent: in}, at: in.ExpiresAt.Time}
}

func hasExpiredBy(in v1alpha1.Intent, t time.Time) bool {
	return in.ExpiresAt != nil && !in.ExpiresAt.After(t)
}

// removesExpired reports whether an Intent entry only tidies away an intent that was no longer in force.
func removesExpired(e *history.Entry) bool {
	return e.Action == history.ActionRemoved && hasExpiredBy(e.Intent.Intent, e.Time.Time)
}

// causesInSpec returns the expiry of each of a ServiceScale's present intents, and the write of each
// that has no Intent among the entries. The ServiceScale may be nil.
func causesInSpec(serviceScale *workload.ServiceScale, entries []*history.Entry) []cause {
	if serviceScale == nil {
		return nil
	}
	var causes []cause
	for _, name := range slices.Sorted(maps.Keys(serviceScale.Spec.Intents)) {
		stored := history.Intent{Name: name, Intent: serviceScale.Spec.Intents[name]}
		owner := serviceScale.Writers[name]
		if !intent.IsRecorded(stored.Intent) && !hasIntentEntry(entries, name) {
			causes = append(causes, cause{action: history.ActionSet, intent: asWrittenBy(owner.Manager, stored), at: owner.Time})
		}
		if stored.ExpiresAt != nil {
			causes = append(causes, expiryOf(name, stored.Intent))
		}
	}
	return causes
}

func hasIntentEntry(entries []*history.Entry, name string) bool {
	return slices.ContainsFunc(entries, func(e *history.Entry) bool { return isIntent(e) && e.Intent.Name == name })
}

// asWrittenBy returns an intent without its author if another tool wrote it last. Such a tool leaves the old author in place.
func asWrittenBy(manager string, in history.Intent) *history.Intent {
	if !strings.HasPrefix(manager, v1alpha1.FieldManager) {
		in.Author = ""
	}
	return &in
}
