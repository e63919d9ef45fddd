package nodescaler

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// The operators that a NodePool has besides those of Kubernetes.
const opGte, opLte corev1.NodeSelectorOperator = "Gte", "Lte"

// requirements are those on one label, all of which must hold.
type requirements []corev1.NodeSelectorRequirement

// asRequirements returns the requirements that a node has some labels.
func asRequirements(labels map[string]string) (all []corev1.NodeSelectorRequirement) {
	for key, value := range labels {
		all = append(all, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}})
	}
	return all
}

// byLabel groups requirements by their label, and puts those on an alias with the label that it stands for.
func byLabel(all []corev1.NodeSelectorRequirement) map[string]requirements {
	grouped := map[string]requirements{}
	for _, r := range all {
		label := cmp.Or(labelAliases[r.Key], r.Key)
		grouped[label] = append(grouped[label], r)
	}
	return grouped
}

// allowAbsence reports whether a node without the label meets the requirements.
func (all requirements) allowAbsence() bool {
	for _, r := range all {
		if r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist {
			return false
		}
	}
	return true
}

// allowSomeValue reports whether any value of the label meets the requirements.
func (all requirements) allowSomeValue() bool {
	return slices.ContainsFunc(all.candidates(), all.allow)
}

// candidates returns values of which one meets the requirements, if any value does. Without a list to choose from,
// they are the lowest numbers within the bounds: one more of them than the requirements could exclude by name.
func (all requirements) candidates() (values []string) {
	var lowest int64
	named := 0
	for _, r := range all {
		if r.Operator == corev1.NodeSelectorOpIn {
			return r.Values
		}
		bound, isNumber := boundOf(r)
		isLowerBound := r.Operator == corev1.NodeSelectorOpGt || r.Operator == opGte
		if isLowerBound && isNumber {
			lowest = max(lowest, bound)
		}
		named += len(r.Values)
	}
	for step := range min(int64(named), math.MaxInt64-lowest) + 1 {
		values = append(values, strconv.FormatInt(lowest+step, 10))
	}
	return values
}

// allow reports whether a value of the label meets the requirements.
func (all requirements) allow(value string) bool {
	for _, r := range all {
		if !meets(value, r) {
			return false
		}
	}
	return true
}

func meets(value string, r corev1.NodeSelectorRequirement) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return true
	case corev1.NodeSelectorOpDoesNotExist:
		return false
	default:
		return isWithinBound(value, r)
	}
}

// isWithinBound reports whether a value is a number that meets a comparison. An unknown operator is met by none.
func isWithinBound(value string, r corev1.NodeSelectorRequirement) bool {
	number, err := strconv.ParseInt(value, 10, 64)
	bound, isNumber := boundOf(r)
	if err != nil || !isNumber {
		return false
	}
	switch r.Operator {
	case corev1.NodeSelectorOpGt:
		return number > bound
	case corev1.NodeSelectorOpLt:
		return number < bound
	case opGte:
		return number >= bound
	case opLte:
		return number <= bound
	default:
		return false
	}
}

// boundOf returns the one number that a comparison has for its values.
func boundOf(r corev1.NodeSelectorRequirement) (bound int64, isNumber bool) {
	if len(r.Values) != 1 {
		return 0, false
	}
	bound, err := strconv.ParseInt(r.Values[0], 10, 64)
	return bound, err == nil
}
