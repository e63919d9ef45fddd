package intent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// FailoverPrefix leads the name of each failover's intent.
const FailoverPrefix = "failover-"

// limitReason is the reason of the floor or cap that stands for a failover's
// percentage on an autoscaled workload. It is read back, so it is a stored format.
const limitReason = "%d%% of %d at failover"

// MaxFailoverReason leaves room for what a limit's reason says before it.
const MaxFailoverReason = maxReasonLength - 124

const reasonSeparator = "; "

// FailoverLimit returns the floor or cap for a percentage of a count. Only 0% stops
// a workload: one that KEDA has idle at the time must still be able to start.
func FailoverLimit(percent, base int32) v1alpha1.Intent {
	in := AsLimit(v1alpha1.Intent{Percent: &percent, Reason: fmt.Sprintf(limitReason, percent, base)}, base)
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

// ParseFailoverLimit undoes FailoverLimit.
func ParseFailoverLimit(in v1alpha1.Intent) (percent, base int32, ok bool) {
	_, err := fmt.Sscanf(in.Reason, limitReason, &percent, &base)
	return percent, base, err == nil && percent >= 0 && base >= 0 && cmp.Or(in.AtLeast, in.AtMost) != nil
}

// FailoverLimits returns those of the intents that are such limits, and in force.
func FailoverLimits(intents map[string]v1alpha1.Intent, now time.Time) map[string]v1alpha1.Intent {
	limits := map[string]v1alpha1.Intent{}
	for name, in := range intents {
		if isFailoverLimit(name, in) && !HasExpired(in, now) {
			limits[name] = in
		}
	}
	return limits
}

// FailoverBase returns the count from before the first of the limits. An older
// plugin takes a later limit's base from an earlier limit, and such a base is ignored.
func FailoverBase(limits map[string]v1alpha1.Intent) (base int32, ok bool) {
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		_, base, ok = ParseFailoverLimit(limits[name])
		derived := false
		for other, in := range limits {
			derived = derived || other != name && *cmp.Or(in.AtLeast, in.AtMost) == base
		}
		if !derived {
			break
		}
	}
	return base, ok
}

// CombineFailovers makes limits multiply, as percentages do and floors and caps do
// not. An older plugin removes one without a look at the rest, so each keeps its own
// limit where it can: the strongest cap and floor carry the count that all give.
func CombineFailovers(limits map[string]v1alpha1.Intent, base int32) map[string]v1alpha1.Intent {
	all := Resolution{Steps: []Step{{Intent: v1alpha1.Intent{Replicas: &base}, State: Active}}}
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		percent, _, _ := ParseFailoverLimit(limits[name])
		all.Steps = append(all.Steps, Step{Name: name, Intent: v1alpha1.Intent{Percent: &percent}, State: Active})
	}
	all.count(v1alpha1.ServiceScaleSpec{})
	count, failovers := *all.Steps[len(limits)].Result, all.Steps[1:]
	slices.SortStableFunc(failovers, func(a, b Step) int { return cmp.Compare(*a.Percent, *b.Percent) })

	combined := map[string]v1alpha1.Intent{}
	for i, step := range failovers {
		in := FailoverLimit(*step.Percent, base)
		in.Priority, in.ExpiresAt = limits[step.Name].Priority, limits[step.Name].ExpiresAt
		limit := cmp.Or(in.AtMost, in.AtLeast)
		if base > 0 && (in.AtMost != nil && (i == 0 && count != *limit || count > *limit) || in.AtLeast != nil && i == len(failovers)-1 && count > *limit) {
			*limit = count
			in.Reason += ", combined with other failovers"
		}
		_, reason, _ := strings.Cut(limits[step.Name].Reason, reasonSeparator)
		combined[step.Name] = WithFailoverReason(in, reason)
	}
	return combined
}

// IsCombined reports whether an intent and the one that holds it back are both failovers' limits, as is meant.
func IsCombined(intents map[string]v1alpha1.Intent, name, by string) bool {
	return isFailoverLimit(name, intents[name]) && isFailoverLimit(by, intents[by])
}

func isFailoverLimit(name string, in v1alpha1.Intent) bool {
	_, _, ok := ParseFailoverLimit(in)
	return ok && strings.HasPrefix(name, FailoverPrefix)
}
