package intent

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// FailoverPrefix leads the name of each failover's intent.
const FailoverPrefix = "failover-"

// limitReason is the reason of a failover's floor or cap. It takes the percentage and the base.
const limitReason = "%d%% of %d at failover"

// MaxFailoverReason is the longest reason that a person may give a failover.
// It leaves room for limitReason, which comes first.
const MaxFailoverReason = maxReasonLength - 124

const reasonSeparator = "; "

// FailoverLimit returns the floor or cap that stands for a percentage of a count. Only 0% gives
// a cap of 0, because a workload that KEDA has idled at the time must still be able to start.
func FailoverLimit(percent, base int32) v1alpha1.Intent {
	in := AsLimit(v1alpha1.Intent{Percent: &percent}, base)
	in.Reason = fmt.Sprintf(limitReason, percent, base)
	in.Failover = &v1alpha1.FailoverLimit{Percent: percent, Base: base}
	if in.AtMost != nil && percent > 0 {
		in.AtMost = new(max(*in.AtMost, 1))
	}
	return in
}

// WithFailoverReason appends a person's reason to the reason that the intent has.
func WithFailoverReason(in v1alpha1.Intent, reason string) v1alpha1.Intent {
	if in.Reason != "" && reason != "" {
		in.Reason += reasonSeparator
	}
	in.Reason += reason
	return in
}

// IsFailoverLimit reports whether an intent is the floor or cap that its percentage
// and base give. An intent whose number someone has edited is an ordinary floor or cap.
func IsFailoverLimit(in v1alpha1.Intent) bool {
	if in.Failover == nil {
		return false
	}
	unedited := limitOn(in, in.Failover.Base)
	return ptr.Equal(in.AtLeast, unedited.AtLeast) && ptr.Equal(in.AtMost, unedited.AtMost)
}

// limitOn returns the floor or cap that a failover's percentage or share gives on a base.
func limitOn(in v1alpha1.Intent, base int32) v1alpha1.Intent {
	if in.TakeOver != nil {
		return ShareLimit(*in.TakeOver, base)
	}
	return FailoverLimit(in.Failover.Percent, base)
}

// FailoverBase returns the count from before the failovers whose floors or caps are in force.
// It is not ok if there are none.
func FailoverBase(intents map[string]v1alpha1.Intent, now time.Time) (base int32, ok bool) {
	names := failoverLimits(intents, now)
	if len(names) == 0 {
		return 0, false
	}
	return intents[names[0]].Failover.Base, true
}

// Rebased returns a failover's limit as the same percentage of another count, or the same share on top of it.
func Rebased(in v1alpha1.Intent, base int32) v1alpha1.Intent {
	rebased := limitOn(in, base)
	outdatedReason := limitOn(in, in.Failover.Base).Reason
	in.Reason = strings.Replace(in.Reason, outdatedReason, rebased.Reason, 1)
	in.AtLeast = rebased.AtLeast
	in.AtMost = rebased.AtMost
	in.Failover = rebased.Failover
	return in
}

// failoverLimits returns the sorted names of the failovers' floors and caps that are in force.
func failoverLimits(intents map[string]v1alpha1.Intent, now time.Time) (names []string) {
	for name, in := range intents {
		if IsFailoverLimit(in) && !HasExpired(in, now) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// compoundFailoverPercents returns the intents with each failover's floor or cap set to the count that all
// failovers of the same base give together. Two failovers of 200% on a base of 8 each store a floor
// of 16, and here each gets 32, as percentages would give. The shares of take-overs come on top. It does not change the given map.
func compoundFailoverPercents(intents map[string]v1alpha1.Intent, now time.Time) map[string]v1alpha1.Intent {
	names := failoverLimits(intents, now)
	if len(names) < 2 {
		return intents
	}
	percentsByBase := map[int32][]int32{}
	sharesByBase := map[int32]int64{}
	for _, name := range names {
		failover := intents[name].Failover
		sharesByBase[failover.Base] += int64(ShareOf(intents[name]))
		percentsByBase[failover.Base] = append(percentsByBase[failover.Base], failover.Percent)
	}
	compounded := maps.Clone(intents)
	for _, name := range names {
		in := intents[name]
		compounded[name] = withPercents(in, percentsByBase[in.Failover.Base], sharesByBase[in.Failover.Base])
	}
	return compounded
}

// withPercents returns a failover's floor or cap at the count that all the percentages give of its base, with the
// shares on top. As in FailoverLimit, only 0% gives a cap of 0.
func withPercents(in v1alpha1.Intent, percents []int32, shares int64) v1alpha1.Intent {
	count := int32(min(int64(multiply(in.Failover.Base, percents))+shares, math.MaxInt32))
	switch {
	case in.AtLeast != nil:
		in.AtLeast = &count
	case slices.Contains(percents, 0):
		in.AtMost = &count
	default:
		in.AtMost = new(max(count, 1))
	}
	return in
}
