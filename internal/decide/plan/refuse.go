package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
)

// withhold keeps the edit from being stored.
func (e *Edit) withhold(harm Harm) {
	e.harms = append(e.harms, harm)
	message := fmt.Sprintf("nothing was written, because %s; to go ahead, run the same command with %s", e.harms, strings.Join(e.Needs(), " "))
	e.refuse(Failed(e.harms[0].Reason, message))
}

func (e *Edit) refuse(why Progress) {
	e.refusal = &why
	e.Result.Notes = nil
	e.Result.Skip(e.refusal)
	if will := resolve(e.view, e.After); will.Err == nil {
		e.Result.To = &will.Count
	}
}

// IsWithheld reports that the edit must not be stored.
func (e *Edit) IsWithheld() bool { return e.refusal != nil }

// Needs returns every flag without which the edit, or the resize after it, is withheld.
func (e *Edit) Needs() []string {
	return slices.Concat(e.Plan(e.After).Harms, e.harms).Flags()
}

// ReplacedIntents names the intents in force that have an author, and from which the edit takes something.
func (e *Edit) ReplacedIntents() (names []string) {
	if e.Before == nil || e.opts.Overwrite {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(e.Set)) {
		stored := e.Before.Spec.Intents[name]
		isSomeonesWish := stored.Author != "" && !intent.IsRecorded(stored) && !intent.HasExpired(stored, e.view.Now())
		if isSomeonesWish && intent.Replaces(e.Set[name], stored) {
			names = append(names, name)
		}
	}
	return names
}

// CheckAuthors withholds the edit if it replaces an intent of anyone but the caller.
func (e *Edit) CheckAuthors(caller string) {
	for _, name := range e.ReplacedIntents() {
		stored := e.Before.Spec.Intents[name]
		if stored.Author == caller {
			continue
		}
		asks := intent.Describe(stored)
		if stored.Reason != "" {
			asks += ", " + stored.Reason
		}
		harm := fmt.Sprintf("it would replace intent %s (%s), which %s set", name, asks, stored.Author)
		e.withhold(Harm{Reason: ReasonOverwrite, Flag: flagOverwrite, Description: harm})
	}
}

// SetsExpiry reports that the edit changes an intent which has yet to expire.
func (e *Edit) SetsExpiry() bool {
	for _, in := range e.changed {
		if in.ExpiresAt != nil && !intent.HasExpired(in, e.view.Now()) {
			return true
		}
	}
	return false
}

// RefuseExpiry withholds an edit whose intent no controller would end. source is how the expiry was asked for.
func (e *Edit) RefuseExpiry(source string) {
	message := "nothing was written, because no controller would be running to end the intent; " +
		"leave out " + source + " and end it with unset, or start a controller first"
	e.refuse(Failed(ReasonNoController, message))
}

// DescribeDeferredToNobody is for an edit that was left to a controller, where none is running.
func (e *Edit) DescribeDeferredToNobody(r *Result) {
	if r.Outcome != OutcomeDeferred && r.Outcome != OutcomePlanned {
		return
	}
	const message = "no controller is running, so the workload keeps its size until someone who may scale it runs apply"
	r.Skip(new(Failed(ReasonNoController, message).withFix(e.view.Origin().PluginCommand("apply", e.After.Target()))))
}
