package intent

import (
	"maps"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Shrink is a scale-down that deletes volume claims. Its methods say whether the intents
// that bring it about have consent, which means that they were stored with allowDataLoss.
type Shrink struct {
	Spec v1alpha1.ServiceScaleSpec
	Now  time.Time
	// Since is when the count was last written. An intent that expired before then has no part in the shrink.
	Since time.Time
	// To is the count that the workload shrinks to.
	To int32
	// Limit returns the most pods that a spec leaves the workload now. It is not ok if the spec gives no count.
	Limit func(v1alpha1.ServiceScaleSpec) (count int32, ok bool)
}

// FollowsExpiryWithoutConsent reports whether the workload had more pods before the expiry of an
// intent that lacks consent.
func (s Shrink) FollowsExpiryWithoutConsent() bool {
	lacksConsent := func(in v1alpha1.Intent) bool { return !in.AllowDataLoss }
	return s.followsExpiry(lacksConsent, s.Since)
}

// FollowsExpiryWithConsent reports whether the workload had more pods before the expiry of an intent that
// has consent. Since does not apply, because a write that was decided before such an expiry may land after it.
func (s Shrink) FollowsExpiryWithConsent() bool {
	hasConsent := func(in v1alpha1.Intent) bool { return in.AllowDataLoss }
	return s.followsExpiry(hasConsent, time.Time{})
}

// followsExpiry reports whether the workload had more pods before one of the matching intents
// expired, at or after since. It looks back to each expiry in turn, because a pin that expired
// first would hide a floor that outlasted the pin.
func (s Shrink) followsExpiry(matches func(v1alpha1.Intent) bool, since time.Time) bool {
	for _, in := range s.Spec.Intents {
		hasExpiredSince := HasExpired(in, s.Now) && !in.ExpiresAt.Time.Before(since)
		if !hasExpiredSince || !matches(in) {
			continue
		}
		beforeExpiry := s.withoutExpiries(matches, in.ExpiresAt.Time)
		if s.keepsMore(beforeExpiry) {
			return true
		}
	}
	return false
}

// withoutExpiries returns a copy of the spec in which the matching intents never expire,
// if their expiry is at or after from.
func (s Shrink) withoutExpiries(matches func(v1alpha1.Intent) bool, from time.Time) v1alpha1.ServiceScaleSpec {
	spec := s.Spec
	spec.Intents = maps.Clone(spec.Intents)
	for name, in := range spec.Intents {
		expiresSince := in.ExpiresAt != nil && !in.ExpiresAt.Time.Before(from)
		if expiresSince && matches(in) {
			in.ExpiresAt = nil
			spec.Intents[name] = in
		}
	}
	return spec
}

// IsAskedWithConsent reports whether an intent in force that has consent brings the shrink about,
// and no intent that lacks consent lowers the count too.
func (s Shrink) IsAskedWithConsent() bool {
	hasConsent := false
	for name, in := range s.Spec.Intents {
		if HasExpired(in, s.Now) {
			continue
		}
		countWithout, hasCountWithout := s.Limit(Unset(name).Apply(s.Spec))
		lowersCount := hasCountWithout && countWithout > s.To
		if lowersCount && !in.AllowDataLoss {
			return false
		}
		// A baseline may give the count without lowering it: nothing lies under
		// the only baseline, and a lower baseline may lie under a pin.
		givesCount := in.Replicas != nil && (!hasCountWithout || countWithout != s.To)
		if in.AllowDataLoss && (lowersCount || givesCount) {
			hasConsent = true
		}
	}
	return hasConsent
}

// keepsMore reports whether a spec leaves the workload more pods than the shrink does.
func (s Shrink) keepsMore(spec v1alpha1.ServiceScaleSpec) bool {
	count, ok := s.Limit(spec)
	return ok && count > s.To
}
