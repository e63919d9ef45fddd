package evidence

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// limitWords are in the API server's refusal of a pod whose resources a LimitRange has changed, or does not allow.
var limitWords = regexp.MustCompile(`less than or equal to \S+ limit|(min|max)imum \S+ usage per|limit to request ratio`)

// LimitsBehind describes the LimitRanges that may have caused the refusal of a pod, or returns "".
func LimitsBehind(inv *inventory.Inventory, namespace, refusal string) string {
	if !limitWords.MatchString(refusal) {
		return ""
	}
	var sentences []string
	for _, limitRange := range inv.LimitRanges(namespace) {
		sentences = append(sentences, describeLimitRange(limitRange))
	}
	return text.Sentences(sentences...)
}

// describeLimitRange says what a LimitRange gives and allows.
func describeLimitRange(limitRange *workload.LimitRange) string {
	var clauses []string
	add := func(format string, limit corev1.LimitRangeItem, amounts corev1.ResourceList) {
		if len(amounts) > 0 {
			clauses = append(clauses, fmt.Sprintf(format, strings.ToLower(string(limit.Type)), describeAmounts(amounts)))
		}
	}
	for _, limit := range limitRange.Limits {
		add("gives a %s without a limit one of %s", limit, limit.Default)
		add("gives a %s without a request one of %s", limit, limit.DefaultRequest)
		add("allows a %s at most %s", limit, limit.Max)
		add("demands of a %s at least %s", limit, limit.Min)
		add("allows a %s a ratio of limit to request of %s", limit, limit.MaxLimitRequestRatio)
	}
	return limitRange.KindAndName() + " " + strings.Join(clauses, "; ")
}

// describeAmounts returns "500m cpu and 1Gi memory".
func describeAmounts(amounts corev1.ResourceList) string {
	var described []string
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		amount := amounts[name]
		described = append(described, amount.String()+" "+string(name))
	}
	return text.List(described)
}

// limitRanges returns an item for each LimitRange. It is relevant if it gives a
// container a default, while pods are refused, lack room or run out of memory.
func (s *surroundings) limitRanges() (items []Item) {
	lacksResources := func(pod *workload.Pod) bool {
		wasKilled := func(c workload.Container) bool { return c.Exit != nil && c.Exit.Reason == "OOMKilled" }
		return strings.Contains(pod.Unready.SchedulerMessage, "Insufficient") || slices.ContainsFunc(pod.Unready.Containers, wasKilled)
	}
	isShortOfResources := slices.ContainsFunc(s.unreadyPods(), lacksResources) || s.w.Current < s.w.Replicas
	for _, limitRange := range s.inv.LimitRanges(s.w.Namespace) {
		message := describeLimitRange(limitRange)
		isRelevant := isShortOfResources && s.takesDefaults(limitRange)
		items = append(items, Item{About: limitRange.Ref, Message: message, Quote: message, IsRelevant: isRelevant})
	}
	return items
}

// takesDefaults reports whether a container of the template lacks a limit for which a LimitRange has a default.
func (s *surroundings) takesDefaults(limitRange *workload.LimitRange) bool {
	template := s.w.Template.Decode()
	if template == nil {
		return true
	}
	for _, limit := range limitRange.Limits {
		for name := range maps.Keys(limit.Default) {
			lacksLimit := func(c corev1.Container) bool { return c.Resources.Limits.Name(name, "").IsZero() }
			if slices.ContainsFunc(template.Spec.Containers, lacksLimit) {
				return true
			}
		}
	}
	return false
}
