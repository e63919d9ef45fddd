// Package intent merges the intents of a ServiceScale into one replica count.
package intent

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// PinPriority is the priority of an intent written with --pin.
const PinPriority = 1000

// IsBaseline reports whether the intent competes to be the baseline.
func IsBaseline(name string, in v1alpha1.Intent) bool {
	return in.Replicas != nil && name != v1alpha1.IntentAutoscaler
}

// HasExpired reports whether the intent no longer counts at the given time.
func HasExpired(in v1alpha1.Intent, now time.Time) bool {
	return in.ExpiresAt != nil && !now.Before(in.ExpiresAt.Time)
}

// Describe returns what an intent asks, such as "10", "200%" or "at most 12".
func Describe(in v1alpha1.Intent) string {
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

// ValidateName checks an intent's name.
func ValidateName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not an intent name: use 1 to 63 lower-case letters, digits or '-', starting and ending with a letter or digit", text.Field(name))
	}
	return nil
}

// Validate checks one intent by the rules of the CRD.
func Validate(name string, in v1alpha1.Intent) error {
	if err := ValidateName(name); err != nil {
		return err
	}
	verbs := slices.DeleteFunc([]*int32{in.Replicas, in.Percent, in.Add, in.AtLeast, in.AtMost},
		func(verb *int32) bool { return verb == nil })
	switch {
	case len(verbs) != 1:
		return fmt.Errorf("intent %s must set exactly one of replicas, percent, add, atLeast, atMost", name)
	case *verbs[0] < 0 && in.Add == nil:
		return fmt.Errorf("intent %s is negative; only add may be", name)
	case *verbs[0] == math.MinInt32 || in.Priority == math.MinInt32:
		return fmt.Errorf("intent %s has a number below %d", name, -math.MaxInt32)
	case in.RecordedReplicas != nil && *in.RecordedReplicas < 0, in.Failover != nil && min(in.Failover.Percent, in.Failover.Base) < 0:
		return fmt.Errorf("intent %s has a negative number in recordedReplicas or failover", name)
	case name == v1alpha1.IntentAutoscaler && in.Replicas == nil:
		return errors.New("the intent named autoscaler backs the scale subresource and must use replicas; choose another name")
	case isLonger(in.Reason, maxReasonLength):
		return fmt.Errorf("the reason of intent %s is longer than %d characters; shorten it", name, maxReasonLength)
	}
	return nil
}

func isLonger(s string, characters int) bool { return utf8.RuneCountInString(s) > characters }

// ValidateSpec checks a whole spec by the rules of the CRD.
func ValidateSpec(spec v1alpha1.ServiceScaleSpec) error {
	floor, ceiling := spec.MinReplicas, spec.MaxReplicas
	switch target := spec.TargetRef; {
	case target.APIVersion == "" || target.Kind == "" || target.Name == "":
		return errors.New("spec.targetRef needs apiVersion, kind and name")
	case isLonger(target.APIVersion, maxAPIVersionLength), isLonger(target.Kind, maxKindLength), isLonger(target.Name, maxNameLength):
		return errors.New("spec.targetRef has a value that is too long for any object")
	case floor != nil && *floor < 0, ceiling != nil && *ceiling < 0:
		return errors.New("minReplicas and maxReplicas must not be negative")
	case floor != nil && ceiling != nil && *floor > *ceiling:
		return fmt.Errorf("minReplicas (%d) must not be greater than maxReplicas (%d)", *floor, *ceiling)
	case len(spec.Intents) > maxIntents:
		return fmt.Errorf("a ServiceScale holds at most %d intents; unset one that is no longer needed", maxIntents)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Intents)) {
		if err := Validate(name, spec.Intents[name]); err != nil {
			return err
		}
	}
	return nil
}

// Merge lays a manifest over a stored spec. It removes nothing, because what
// the manifest leaves out may be another orchestrator's, and it only seeds the
// autoscaler intent, because a number from a file would undo the autoscaler's.
func Merge(stored, manifest v1alpha1.ServiceScaleSpec) v1alpha1.ServiceScaleSpec {
	merged := *stored.DeepCopy()
	if manifest.MinReplicas != nil {
		merged.MinReplicas = manifest.MinReplicas
	}
	if manifest.MaxReplicas != nil {
		merged.MaxReplicas = manifest.MaxReplicas
	}
	merged.Suspend = merged.Suspend || manifest.Suspend
	if merged.Intents == nil {
		merged.Intents = map[string]v1alpha1.Intent{}
	}
	for name, in := range manifest.Intents {
		if _, seeded := merged.Intents[name]; !seeded || name != v1alpha1.IntentAutoscaler {
			merged.Intents[name] = in
		}
	}
	return merged
}

// Equal reports whether two intents ask the same, for the same reason and time. Who wrote them does not count.
func Equal(a, b v1alpha1.Intent) bool {
	a.Author = b.Author
	return equality.Semantic.DeepEqual(a, b)
}

// Replaces reports whether writing in takes anything from the stored intent of the same
// name: it asks something else, or ends sooner. Another reason takes nothing.
func Replaces(in, stored v1alpha1.Intent) bool {
	endsSooner := in.ExpiresAt != nil && (stored.ExpiresAt == nil || in.ExpiresAt.Before(stored.ExpiresAt))
	in.Reason = stored.Reason
	in.ExpiresAt = stored.ExpiresAt
	in.AllowDataLoss = stored.AllowDataLoss
	return endsSooner || !Equal(in, stored)
}

// ExpiryAfter rounds up: only whole seconds are stored, and an intent must not end early.
func ExpiryAfter(now time.Time, lifetime time.Duration) *metav1.Time {
	return new(metav1.NewTime(now.Add(lifetime).Add(time.Second - 1).Truncate(time.Second)))
}

// AsStored drops the fraction of a second that is lost when an intent is sent.
func AsStored(in v1alpha1.Intent) v1alpha1.Intent {
	if in.ExpiresAt != nil {
		in.ExpiresAt = new(in.ExpiresAt.Rfc3339Copy())
	}
	return in
}

// DescribeWriter names an intent's author, with its field manager unless that is ours. Any
// other tool may have changed the intent and left the author as it was.
func DescribeWriter(manager, author string) string {
	switch {
	case author == "":
		return manager
	case manager == "" || strings.HasPrefix(manager, v1alpha1.FieldManager):
		return author
	}
	return manager + " (author " + author + ")"
}
