// Package intent merges the intents of a ServiceScale into one replica count.
// docs/intents.md has the rules. The package uses these terms:
//
//   - An intent is in force until it expires or is removed, whether or not it changes the count.
//   - A recorded steady is the intent "steady" as "adopt" writes it: a copy of the count that the workload's
//     owners last asked for. It is not enforced. A steady that a user wrote or edited is stated, and is enforced.
//   - A direct autoscaler is an HPA or a ScaledObject that targets the workload itself.
//   - A repointed autoscaler targets the ServiceScale instead, and writes its count as the intent "autoscaler".
package intent

import (
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// PinPriority is the priority of an intent written with --pin.
const PinPriority = 1000

// IsBaseline reports whether the intent competes to be the baseline, which is the count that
// the other intents work on. The autoscaler intent sets replicas too, but acts as a floor.
func IsBaseline(name string, in v1alpha1.Intent) bool {
	return in.Replicas != nil && name != v1alpha1.IntentAutoscaler
}

// HasExpired reports whether the intent's expiry has come by the given time.
func HasExpired(in v1alpha1.Intent, now time.Time) bool {
	return in.ExpiresAt != nil && !now.Before(in.ExpiresAt.Time)
}

// WillExpire reports whether the intent has an expiry that is still to come.
func WillExpire(in v1alpha1.Intent, now time.Time) bool {
	return in.ExpiresAt != nil && !HasExpired(in, now)
}

// Describe returns what an intent asks, such as "10", "200%" or "at most 12".
func Describe(in v1alpha1.Intent) string {
	if in.Bounds != nil {
		return fmt.Sprintf("%s, bounds %d to %d", describeNumber(in), in.Bounds.Min, in.Bounds.Max)
	}
	return describeNumber(in)
}

func describeNumber(in v1alpha1.Intent) string {
	switch {
	case in.Replicas != nil:
		return strconv.Itoa(int(*in.Replicas))
	case in.Percent != nil:
		return fmt.Sprintf("%d%%", *in.Percent)
	case in.Add != nil:
		return fmt.Sprintf("%+d", *in.Add)
	case in.AtLeast != nil:
		return fmt.Sprintf("at least %d", *in.AtLeast)
	case in.AtMost != nil:
		return fmt.Sprintf("at most %d", *in.AtMost)
	}
	return "nothing"
}

// Flags returns the flags of "set" that give an intent's number and priority.
func Flags(in v1alpha1.Intent) []string {
	var flags []string
	add := func(flag string, number *int32) {
		if number != nil {
			flags = append(flags, flag, strconv.Itoa(int(*number)))
		}
	}
	add("--replicas", in.Replicas)
	add("--percent", in.Percent)
	add("--add", in.Add)
	add("--at-least", in.AtLeast)
	add("--at-most", in.AtMost)
	if in.Priority != 0 {
		add("--priority", &in.Priority)
	}
	return flags
}

// Equal reports whether two intents are the same in every field but their author.
func Equal(a, b v1alpha1.Intent) bool {
	a.Author = b.Author
	return equality.Semantic.DeepEqual(a, b)
}

// Replaces reports whether writing an intent takes anything from the stored intent of the same name:
// the new intent asks something else, or ends sooner. A new reason or a new consent takes nothing.
func Replaces(in, stored v1alpha1.Intent) bool {
	endsSooner := in.ExpiresAt != nil && (stored.ExpiresAt == nil || in.ExpiresAt.Before(stored.ExpiresAt))
	if endsSooner {
		return true
	}
	// These fields may differ, so they are left out of the comparison.
	in.Reason = stored.Reason
	in.ExpiresAt = stored.ExpiresAt
	in.AllowDataLoss = stored.AllowDataLoss
	in.AllowReset = stored.AllowReset
	return !Equal(in, stored)
}

// ExpiryAfter returns the expiry of an intent that is to last for the given time. It rounds up,
// because only whole seconds are stored, and an intent must not end early.
func ExpiryAfter(now time.Time, lifetime time.Duration) *metav1.Time {
	exact := now.Add(lifetime)
	roundedUp := exact.Add(time.Second - 1).Truncate(time.Second)
	return new(metav1.NewTime(roundedUp))
}

// AsStored returns the intent as the API server stores it, with its expiry cut to a whole second.
func AsStored(in v1alpha1.Intent) v1alpha1.Intent {
	if in.ExpiresAt != nil {
		in.ExpiresAt = new(in.ExpiresAt.Rfc3339Copy())
	}
	return in
}
