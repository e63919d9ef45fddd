package intent

import (
	"maps"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Shrink is a scale-down that deletes volume claims. Its methods say whether the
// intents that bring it about were stored with consent to that.
type Shrink struct {
	Spec v1alpha1.ServiceScaleSpec
	Now  time.Time
	// Since is when the count was last written. An intent that expired before then has no part in it.
	Since time.Time
	// To is the count that it shrinks to.
	To int32
	// Limit returns the most pods that a spec leaves the workload now. It is not ok if it gives no count.
	Limit func(v1alpha1.ServiceScaleSpec) (count int32, ok bool)
}

// FollowsExpiryWithoutConsent reports that the workload had more pods before the expiry of an intent that lacks consent.
func (s Shrink) FollowsExpiryWithoutConsent() bool { return s.followsExpiry(false, s.Since) }

// FollowsExpiryWithConsent reports that the workload had more pods before the expiry of an intent that has consent.
// Since does not apply, because a write that was decided before such an expiry may land after it.
func (s Shrink) FollowsExpiryWithConsent() bool { return s.followsExpiry(true, time.Time{}) }

// followsExpiry looks back to each expiry in turn, since a pin that expired first would hide a floor that outlasted it.
func (s Shrink) followsExpiry(hasConsent bool, since time.Time) bool {
	for _, in := range s.Spec.Intents {
		hasExpiredSince := HasExpired(in, s.Now) && !in.ExpiresAt.Time.Before(since)
		if !hasExpiredSince || in.AllowDataLoss != hasConsent {
			continue
		}
		if s.keepsMore(s.revived(hasConsent, in.ExpiresAt.Time)) {
			return true
		}
	}
	return false
}

// IsAskedWithConsent reports that an intent in force lowers the count, and that each one which does has consent.
func (s Shrink) IsAskedWithConsent() bool {
	hasConsent := false
	for name, in := range s.Spec.Intents {
		if HasExpired(in, s.Now) {
			continue
		}
		without := Unset(name).Apply(s.Spec)
		lowersCount := s.keepsMore(without)
		if lowersCount && !in.AllowDataLoss {
			return false
		}
		// Nothing lies under the only baseline, and a lower one may lie under a pin.
		count, hasCount := s.Limit(without)
		givesCount := in.Replicas != nil && (!hasCount || count != s.To)
		if in.AllowDataLoss && (lowersCount || givesCount) {
			hasConsent = true
		}
	}
	return hasConsent
}

func (s Shrink) keepsMore(spec v1alpha1.ServiceScaleSpec) bool {
	count, ok := s.Limit(spec)
	return ok && count > s.To
}

// revived returns the spec without the expiries, from a time on, of the intents with this consent.
func (s Shrink) revived(hasConsent bool, from time.Time) v1alpha1.ServiceScaleSpec {
	spec := s.Spec
	spec.Intents = maps.Clone(spec.Intents)
	for name, in := range spec.Intents {
		expiresSince := in.ExpiresAt != nil && !in.ExpiresAt.Time.Before(from)
		if expiresSince && in.AllowDataLoss == hasConsent {
			in.ExpiresAt = nil
			spec.Intents[name] = in
		}
	}
	return spec
}
