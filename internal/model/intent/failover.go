package intent

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// FailoverPrefix leads the name of each failover's intent.
const FailoverPrefix = "failover-"

// limitReason tells a reader where a failover's floor or cap came from.
const limitReason = "%d%% of %d at failover"

// MaxFailoverReason leaves room for what a limit's reason says before it.
const MaxFailoverReason = maxReasonLength - 124

const reasonSeparator = "; "

// FailoverLimit returns the floor or cap for a percentage of a count. Only 0% stops
// a workload: one that KEDA has idle at the time must still be able to start.
func FailoverLimit(percent, base int32) v1alpha1.Intent {
	in := AsLimit(v1alpha1.Intent{Percent: &percent}, base)
	in.Reason = fmt.Sprintf(limitReason, percent, base)
	in.Failover = &v1alpha1.FailoverLimit{Percent: percent, Base: base}
	if in.AtMost != nil && percent > 0 {
		in.AtMost = new(max(*in.AtMost, 1))
	}
	return in
}

// WithFailoverReason adds a person's reason after whatever the intent's own says.
func WithFailoverReason(in v1alpha1.Intent, reason string) v1alpha1.Intent {
	if in.Reason != "" && reason != "" {
		in.Reason += reasonSeparator
	}
	in.Reason += reason
	return in
}

// IsFailoverLimit reports whether an intent is the floor or cap that its percentage
// and base give. One whose number someone has edited is an ordinary floor or cap.
func IsFailoverLimit(in v1alpha1.Intent) bool {
	if in.Failover == nil {
		return false
	}
	own := FailoverLimit(in.Failover.Percent, in.Failover.Base)
	return ptr.Equal(in.AtLeast, own.AtLeast) && ptr.Equal(in.AtMost, own.AtMost)
}

// FailoverBase returns the count from before the failovers that are in force, if any is.
func FailoverBase(intents map[string]v1alpha1.Intent, now time.Time) (base int32, ok bool) {
	names := failoverLimits(intents, now)
	if len(names) == 0 {
		return 0, false
	}
	return intents[names[0]].Failover.Base, true
}

// Rebased returns a failover's limit as the same percentage of another count.
func Rebased(in v1alpha1.Intent, base int32) v1alpha1.Intent {
	rebased := FailoverLimit(in.Failover.Percent, base)
	in.Reason = strings.Replace(in.Reason, fmt.Sprintf(limitReason, in.Failover.Percent, in.Failover.Base), rebased.Reason, 1)
	in.AtLeast = rebased.AtLeast
	in.AtMost = rebased.AtMost
	in.Failover = rebased.Failover
	return in
}

// failoverLimits names, in order, the failovers' limits that are in force.
func failoverLimits(intents map[string]v1alpha1.Intent, now time.Time) (names []string) {
	for name, in := range intents {
		if IsFailoverLimit(in) && !HasExpired(in, now) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// multiplyFailovers gives each failover's floor or cap the count that all of the same
// base give together. Percentages multiply, and floors and caps would not.
func multiplyFailovers(intents map[string]v1alpha1.Intent, now time.Time) map[string]v1alpha1.Intent {
	names := failoverLimits(intents, now)
	if len(names) < 2 {
		return intents
	}
	percents := map[int32][]int32{}
	for _, name := range names {
		failover := intents[name].Failover
		percents[failover.Base] = append(percents[failover.Base], failover.Percent)
	}
	multiplied := maps.Clone(intents)
	for _, name := range names {
		in := intents[name]
		overlapping := percents[in.Failover.Base]
		count := multiply(in.Failover.Base, overlapping)
		switch {
		case in.AtLeast != nil:
			in.AtLeast = &count
		case slices.Contains(overlapping, 0):
			in.AtMost = new(int32(0))
		default:
			in.AtMost = new(max(count, 1))
		}
		multiplied[name] = in
	}
	return multiplied
}

// multiply applies percentages to a count as a resolution does.
func multiply(base int32, percents []int32) int32 {
	r := Resolution{Steps: []Step{{Intent: v1alpha1.Intent{Replicas: &base}, State: Active}}}
	for _, percent := range percents {
		r.Steps = append(r.Steps, Step{Intent: v1alpha1.Intent{Percent: &percent}, State: Active})
	}
	r.count(v1alpha1.ServiceScaleSpec{})
	return *r.Steps[len(percents)].Result
}
