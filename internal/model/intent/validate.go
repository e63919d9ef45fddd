package intent

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Limits that the CRD enforces too, so that files are judged as a cluster would.
const (
	maxIntents          = 32
	maxReasonLength     = 1024
	maxAPIVersionLength = 317
	maxKindLength       = 63
	maxNameLength       = 253
)

// ValidateName checks an intent's name.
func ValidateName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		const rule = "use 1 to 63 lower-case letters, digits or '-', starting and ending with a letter or digit"
		return fmt.Errorf("%q is not an intent name: %s", text.Field(name), rule)
	}
	return nil
}

// Validate checks one intent by the rules of the CRD.
func Validate(name string, in v1alpha1.Intent) error {
	if err := ValidateName(name); err != nil {
		return err
	}
	number, hasOneNumber := onlyNumber(in)
	hasNegativeFailover := in.Failover != nil && min(in.Failover.Percent, in.Failover.Base) < 0
	hasInvalidBounds := in.Bounds != nil && (in.Bounds.Min < 0 || in.Bounds.Max < max(in.Bounds.Min, 1))
	switch {
	case !hasOneNumber:
		return fmt.Errorf("intent %s must set exactly one of replicas, percent, add, atLeast, atMost", name)
	case number < 0 && in.Add == nil:
		return fmt.Errorf("intent %s is negative; only add may be", name)
	case number == math.MinInt32 || in.Priority == math.MinInt32:
		return fmt.Errorf("intent %s has a number below %d", name, -math.MaxInt32)
	case isNegative(in.RecordedReplicas) || hasNegativeFailover:
		return fmt.Errorf("intent %s has a negative number in recordedReplicas or failover", name)
	case ShareOf(in) < 0:
		return fmt.Errorf("intent %s has a negative number in takeOver", name)
	case hasInvalidBounds:
		return fmt.Errorf("intent %s has the bounds %d to %d, which no autoscaler accepts", name, in.Bounds.Min, in.Bounds.Max)
	case name == v1alpha1.IntentAutoscaler && in.Replicas == nil:
		return errors.New("the intent named autoscaler backs the scale subresource and must use replicas; choose another name")
	case isLonger(in.Reason, maxReasonLength):
		return fmt.Errorf("the reason of intent %s is longer than %d characters; shorten it", name, maxReasonLength)
	}
	return nil
}

// onlyNumber returns the intent's replicas, percent, add, atLeast or atMost. It is not ok unless exactly one is set.
func onlyNumber(in v1alpha1.Intent) (number int32, ok bool) {
	fieldsSet := 0
	for _, field := range []*int32{in.Replicas, in.Percent, in.Add, in.AtLeast, in.AtMost} {
		if field != nil {
			number = *field
			fieldsSet++
		}
	}
	return number, fieldsSet == 1
}

// ValidateSpec checks a whole spec by the rules of the CRD.
func ValidateSpec(spec v1alpha1.ServiceScaleSpec) error {
	if err := validateTarget(spec.TargetRef); err != nil {
		return err
	}
	if err := validateBounds(spec.MinReplicas, spec.MaxReplicas); err != nil {
		return err
	}
	if len(spec.Intents) > maxIntents {
		return fmt.Errorf("a ServiceScale holds at most %d intents; unset one that is no longer needed", maxIntents)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Intents)) {
		if err := Validate(name, spec.Intents[name]); err != nil {
			return err
		}
	}
	return nil
}

func validateTarget(target v1alpha1.TargetRef) error {
	if target.APIVersion == "" || target.Kind == "" || target.Name == "" {
		return errors.New("spec.targetRef needs apiVersion, kind and name")
	}
	isTooLong := isLonger(target.APIVersion, maxAPIVersionLength) ||
		isLonger(target.Kind, maxKindLength) ||
		isLonger(target.Name, maxNameLength)
	if isTooLong {
		return errors.New("spec.targetRef has a value that is too long for any object")
	}
	return nil
}

func validateBounds(minimum, maximum *int32) error {
	if isNegative(minimum) || isNegative(maximum) {
		return errors.New("minReplicas and maxReplicas must not be negative")
	}
	if minimum != nil && maximum != nil && *minimum > *maximum {
		return fmt.Errorf("minReplicas (%d) must not be greater than maxReplicas (%d)", *minimum, *maximum)
	}
	return nil
}

func isNegative(number *int32) bool { return number != nil && *number < 0 }

func isLonger(s string, characters int) bool { return utf8.RuneCountInString(s) > characters }
