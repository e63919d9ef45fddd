package workload

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// ForceActivationAnnotation makes KEDA treat a ScaledObject as active, whatever its triggers say.
const ForceActivationAnnotation = "autoscaling.keda.sh/force-activation"

// Polling is what decides whether KEDA takes a workload to 0, and back.
type Polling struct {
	Triggers []Trigger
	// Interval is pollingInterval.
	Interval time.Duration
	// Formula is that of advanced.scalingModifiers, which then stands for all triggers.
	Formula string
	// Activation is the activationTarget of that formula, or empty.
	Activation string
	// Cooldown is cooldownPeriod, and StatesCooldown reports that the spec gives it.
	Cooldown       time.Duration
	StatesCooldown bool
	// InitialCooldown is initialCooldownPeriod, which counts from Created.
	InitialCooldown time.Duration
	Created         time.Time
	// LastActive is zero if no trigger was ever active.
	LastActive time.Time
	// IsForced reports that ForceActivationAnnotation is on.
	IsForced bool
}

// Trigger is one of a ScaledObject's. Its metadata may hold credentials, so only numbers, flags and a schedule are kept.
type Trigger struct {
	Type string
	// Activation lists its thresholds for leaving 0, each as in "activationLagThreshold 5".
	Activation []string
	// AllowsIdleConsumers reports that a Kafka trigger may ask for more pods than there are partitions.
	AllowsIdleConsumers bool
	// Cron is set for a trigger of that type.
	Cron *CronWindow
}

// CronWindow is when a cron trigger asks for its count.
type CronWindow struct {
	Start, End, Timezone string
	Replicas             int32
}

// IsResource reports whether the trigger is of cpu or memory, which only running pods can give.
func (t Trigger) IsResource() bool { return t.Type == "cpu" || t.Type == "memory" }

// pollingSpec is the part of a ScaledObject's spec that Polling summarizes.
type pollingSpec struct {
	PollingInterval       *int32 `json:"pollingInterval"`
	CooldownPeriod        *int32 `json:"cooldownPeriod"`
	InitialCooldownPeriod int32  `json:"initialCooldownPeriod"`
	Triggers              []struct {
		Type     string                   `json:"type"`
		Metadata map[string]lenientString `json:"metadata"`
	} `json:"triggers"`
	Advanced struct {
		ScalingModifiers struct {
			Formula          string        `json:"formula"`
			ActivationTarget lenientString `json:"activationTarget"`
		} `json:"scalingModifiers"`
	} `json:"advanced"`
}

// lenientString is a string that also decodes from a number or a boolean, as a manifest may have in its place.
type lenientString string

func (s *lenientString) UnmarshalJSON(data []byte) error {
	if unquoted, err := jsontext.AppendUnquote(nil, data); err == nil {
		data = unquoted
	}
	*s = lenientString(data)
	return nil
}

// number returns the string if it is a number, and otherwise "".
func (s lenientString) number() string {
	if _, err := strconv.ParseFloat(string(s), 64); err != nil {
		return ""
	}
	return string(s)
}

func (s lenientString) isTrue() bool { return strings.EqualFold(string(s), "true") }

// newPolling returns nil for a spec with no triggers.
func newPolling(meta *metav1.ObjectMeta, spec *pollingSpec, lastActive time.Time) *Polling {
	if len(spec.Triggers) == 0 {
		return nil
	}
	const defaultIntervalSeconds, defaultCooldownSeconds = 30, 300
	modifiers := spec.Advanced.ScalingModifiers
	polling := &Polling{
		Interval:        time.Duration(ptr.Deref(spec.PollingInterval, defaultIntervalSeconds)) * time.Second,
		Formula:         strings.Join(strings.Fields(modifiers.Formula), " "),
		Activation:      modifiers.ActivationTarget.number(),
		Cooldown:        time.Duration(ptr.Deref(spec.CooldownPeriod, defaultCooldownSeconds)) * time.Second,
		StatesCooldown:  spec.CooldownPeriod != nil,
		InitialCooldown: time.Duration(spec.InitialCooldownPeriod) * time.Second,
		Created:         meta.CreationTimestamp.Time,
		LastActive:      lastActive,
		// KEDA reads it as it does a pause.
		IsForced: isPauseOn(meta.Annotations, ForceActivationAnnotation),
	}
	for _, trigger := range spec.Triggers {
		polling.Triggers = append(polling.Triggers, newTrigger(trigger.Type, trigger.Metadata))
	}
	return polling
}

func newTrigger(triggerType string, metadata map[string]lenientString) Trigger {
	trigger := Trigger{
		Type:                triggerType,
		AllowsIdleConsumers: metadata["allowIdleConsumers"].isTrue() && !metadata["limitToPartitionsWithLag"].isTrue(),
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if threshold := metadata[key].number(); threshold != "" && strings.HasPrefix(key, "activation") {
			trigger.Activation = append(trigger.Activation, key+" "+threshold)
		}
	}
	if triggerType == "cron" {
		replicas, _ := ParseCount(string(metadata["desiredReplicas"]))
		trigger.Cron = &CronWindow{
			Start: string(metadata["start"]), End: string(metadata["end"]), Timezone: string(metadata["timezone"]), Replicas: replicas,
		}
	}
	return trigger
}
