package history

import (
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkClaims goes by the writes that shrink a workload which deletes its claims, and by
// those that store an edit's consent. checkIntents holds an intent's consent to its command.
func (h *History) checkClaims() (found violations) {
	generations := h.generations()
	for o, s := range h.writes() {
		before := s[o.UID]
		if before == nil || o.Deleted {
			continue
		}
		storesConsent := o.Kind == ServiceScale && o.consent() != "" && o.consent() != before.consent()
		if storesConsent && !h.mayStoreConsent(generations, o) {
			found.add(ClaimsKept, "%s has consent for %s, which no command with --allow-data-loss gave", o, o.consent())
		}
		deletesClaims := o.ByProduct && before.DeletesClaims && o.Replicas < before.Replicas
		if deletesClaims && !h.hasConsent(generations[o.carries()], before, o) {
			found.add(ClaimsKept, "%s shrank from %d to %d without consent", o, before.Replicas, o.Replicas)
		}
	}
	return found
}

// consent returns the stamp of the generation that was last stored with --allow-data-loss.
func (o *Object) consent() string { return o.Annotations[v1alpha1.AllowDataLossAnnotation] }

// mayStoreConsent reports that a command with the flag made this write, and that it speaks for no later generation.
func (h *History) mayStoreConsent(generations map[string]*Object, scale *Object) bool {
	named := generations[scale.consent()]
	if named == nil || named.Revision > scale.Revision {
		return false
	}
	return slices.ContainsFunc(h.Commands, func(c Command) bool {
		return c.AllowsDataLoss && slices.ContainsFunc(c.Edits, func(edit Edit) bool { return c.mayHaveStored(edit, scale) })
	})
}

// hasConsent is for a shrink that carries out a generation, which may be nil. A command
// with --allow-data-loss needs none stored for a write that it makes itself.
func (h *History) hasConsent(decided, before, o *Object) bool {
	if decided == nil {
		return false
	}
	hasFlag := slices.ContainsFunc(h.Commands, func(c Command) bool { return c.AllowsDataLoss && c.mayHaveWritten(o) })
	editHasConsent := h.ever(decided.Revision, o.Revision, func(s state) bool {
		scale := s[decided.UID]
		return scale != nil && scale.consent() == decided.stamp()
	})
	_, intentHasConsent := earliest(decided.Spec, before.Seen.Add(-clockError), o.Seen, func(at time.Time) bool {
		c := consentAt(withoutSpent(decided.Spec, o.found.writtenAt), at)
		isGiven := c.byExpired || c.byInForce
		return isGiven && c.count <= o.Replicas && !c.lacksForExpiry
	})
	return hasFlag || editHasConsent || intentHasConsent
}

// withoutSpent leaves out the intents that lack consent and had expired when the count was last written.
func withoutSpent(spec v1alpha1.ServiceScaleSpec, writtenAt time.Time) v1alpha1.ServiceScaleSpec {
	spec.Intents = maps.Clone(spec.Intents)
	maps.DeleteFunc(spec.Intents, func(_ string, in v1alpha1.Intent) bool { return !in.AllowDataLoss && hasExpired(in, writtenAt) })
	return spec
}

// consent is what the intents say of a shrink to the count that they give.
type consent struct {
	count int32
	// byExpired and lacksForExpiry report that expired intents, with consent and without it, had kept more pods.
	byExpired, lacksForExpiry bool
	// byInForce reports that the intents which hold the count down have it.
	byInForce bool
}

func consentAt(spec v1alpha1.ServiceScaleSpec, now time.Time) consent {
	var c consent
	c.count, _ = count(spec, now)
	// keepsMore reports whether the count is larger with each intent changed, or left out if that is not ok.
	keepsMore := func(change func(string, v1alpha1.Intent) (v1alpha1.Intent, bool)) bool {
		other := v1alpha1.ServiceScaleSpec{Intents: map[string]v1alpha1.Intent{}}
		for name, in := range spec.Intents {
			if changed, ok := change(name, in); ok {
				other.Intents[name] = changed
			}
		}
		n, ok := count(other, now)
		return ok && n > c.count
	}
	// hadKeptMore goes back to just before each expiry.
	hadKeptMore := func(hasConsent bool) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(spec.Intents)), func(ended v1alpha1.Intent) bool {
			return hasExpired(ended, now) && keepsMore(func(_ string, in v1alpha1.Intent) (v1alpha1.Intent, bool) {
				if in.AllowDataLoss == hasConsent && !in.ExpiresAt.Before(ended.ExpiresAt) {
					in.ExpiresAt = nil
				}
				return in, true
			})
		})
	}
	c.byExpired = hadKeptMore(true)
	c.lacksForExpiry = hadKeptMore(false)

	concerned := slices.DeleteFunc(slices.Collect(maps.Keys(spec.Intents)), func(candidate string) bool {
		return !keepsMore(func(name string, in v1alpha1.Intent) (v1alpha1.Intent, bool) { return in, name != candidate })
	})
	if len(concerned) == 0 {
		concerned = []string{baseline(spec, now)}
	}
	c.byInForce = !slices.ContainsFunc(concerned, func(name string) bool { return !spec.Intents[name].AllowDataLoss })
	return c
}

// lacksConsent is for the end, and reports a shrink that nothing stored clearly permits.
// An edit's consent is spent once its count is written, and an expiry's covers only that count.
func lacksConsent(scale, target *Object, now time.Time) bool {
	c := consentAt(scale.Spec, now)
	isWritten := target.carries() == scale.stamp()
	written, _ := target.annotatedCount()
	byEdit := scale.consent() == scale.stamp() && !isWritten
	byExpiry := c.byExpired && isWritten && written == target.Replicas
	hasSome := byEdit || byExpiry || c.byInForce
	return c.lacksForExpiry || !hasSome
}
