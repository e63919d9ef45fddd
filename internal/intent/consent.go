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

// FollowsExpiryWithoutConsent reports that an intent which has expired, and lacks consent, would keep more pods.
func (s Shrink) FollowsExpiryWithoutConsent() bool {
	s.Spec.Intents = maps.Clone(s.Spec.Intents)
	maps.DeleteFunc(s.Spec.Intents, func(_ string, in v1alpha1.Intent) bool {
		return in.ExpiresAt != nil && in.ExpiresAt.Time.Before(s.Since) && HasExpired(in, s.Now)
	})
	return s.keepsMore(s.revived(false))
}

// FollowsExpiryWithConsent reports that an intent which has expired, and has consent, would keep more pods.
func (s Shrink) FollowsExpiryWithConsent() bool {
	return s.keepsMore(s.revived(true))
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

// revived returns the spec as it would be if the intents with this consent had not expired.
func (s Shrink) revived(hasConsent bool) v1alpha1.ServiceScaleSpec {
	spec := s.Spec
	spec.Intents = maps.Clone(spec.Intents)
	for name, in := range spec.Intents {
		if in.AllowDataLoss == hasConsent {
			in.ExpiresAt = nil
			spec.Intents[name] = in
		}
	}
	return spec
}
