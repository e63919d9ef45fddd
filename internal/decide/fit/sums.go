package fit

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// addedRequests returns what the pods that a member gains request. It is negative for pods that go.
func (m *member) addedRequests() Requests {
	var sum Requests
	for _, set := range m.sets {
		if set.pod != nil {
			added := float64(set.Count) - float64(set.before)
			sum.MilliCPU += added * float64(set.pod.Spec.Request(corev1.ResourceCPU))
			sum.Memory += added * float64(set.pod.Spec.Request(corev1.ResourceMemory))
		}
	}
	return sum
}

const noNodeChecked = "the room on the nodes, and where the pods may go"

// answerBySums answers when no pod can be placed. It has only what the pods request.
func (s *scenario) answerBySums(answer *Answer, why string) {
	var added Requests
	var withoutRequests []string
	for _, m := range s.members {
		requests := answer.Requests[m.Ref]
		added.MilliCPU += requests.MilliCPU
		added.Memory += requests.Memory
		if m.To > m.From && requests == (Requests{}) {
			withoutRequests = append(withoutRequests, qualifiedName(m.Ref))
		}
		if s.isReported(m) {
			answer.Workloads[m.Ref] = m.unknownFit(text.Sentences(why, m.describeSum()))
		}
	}

	answer.IsOnlySums = true
	answer.Verdict = Unknown
	answer.Message = text.Sentences(why, describeBalance(added))
	if len(withoutRequests) > 0 {
		answer.Message = text.Sentences(answer.Message, "no requests are known for "+text.Few(withoutRequests))
	}
}

// unknownFit returns the Fit of a member whose pods were not placed. Its ready pods are on a node, so they fit.
func (m *member) unknownFit(message string) *Fit {
	fit := &Fit{
		Replicas:   m.wanted(),
		Fits:       min(m.workload.Ready+m.workload.Standby, m.wanted()),
		Verdict:    Unknown,
		Message:    message,
		Brief:      message,
		NotChecked: []string{noNodeChecked},
	}
	if first := m.sets[0]; first.pod != nil && m.addedRequests() != (Requests{}) {
		fit.Message = text.Sentences(message, first.describeSource())
	}
	return fit
}

// describeSum says what a member's new pods request, or returns "" if it has none.
func (m *member) describeSum() string {
	var added int64
	totals := map[corev1.ResourceName]float64{}
	for _, set := range m.sets {
		more := int64(set.Count) - int64(set.before)
		if set.pod == nil || more <= 0 {
			continue
		}
		added += more
		addRequests(totals, set.pod.Spec, more)
	}
	switch {
	case added == 0:
		return ""
	case len(totals) == 0:
		return "its pods request nothing"
	}
	return fmt.Sprintf("this is only the sum of requests: %s for %s", describeAmounts(totals), text.Count(added, "new pod"))
}

// describeBalance compares what growth requests with what shrinking frees, or returns "" if they are even.
func describeBalance(added Requests) string {
	var balances []string
	add := func(name string, amount float64, format func(float64) string) {
		switch {
		case amount > 0:
			balances = append(balances, name+" "+format(amount)+" short")
		case amount < 0:
			balances = append(balances, name+" "+format(-amount)+" to spare")
		}
	}
	add("CPU", added.MilliCPU, text.Cores)
	add("memory", added.Memory, text.Bytes)
	if len(balances) == 0 {
		return ""
	}
	return "this is only the sum of requests, freed less needed: " + strings.Join(balances, ", ")
}
