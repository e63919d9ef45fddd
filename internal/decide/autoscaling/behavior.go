package autoscaling

import (
	"fmt"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// defaultTolerance is the controller manager's, which a cluster may change and no object shows.
const defaultTolerance = 0.1

// direction is a way to scale. An HPA's spec.behavior has rules for each.
type direction string

const (
	up   direction = "up"
	down direction = "down"
)

// directionOf returns the way that a metric pulls the count.
func directionOf(metric *workload.Metric) direction {
	if metric.Ratio() < 1 {
		return down
	}
	return up
}

// rulesFor returns an HPA's rules for one direction. They are zero if the HPA states none.
func rulesFor(hpa *workload.Autoscaler, way direction) autoscalingv2.HPAScalingRules {
	behavior := ptr.Deref(hpa.Behavior, autoscalingv2.HorizontalPodAutoscalerBehavior{})
	if way == down {
		return ptr.Deref(behavior.ScaleDown, autoscalingv2.HPAScalingRules{})
	}
	return ptr.Deref(behavior.ScaleUp, autoscalingv2.HPAScalingRules{})
}

// tolerance returns the fraction by which a metric may miss its target before the HPA scales in a direction.
func tolerance(hpa *workload.Autoscaler, way direction) float64 {
	if own := rulesFor(hpa, way).Tolerance; own != nil {
		return own.AsApproximateFloat64()
	}
	return defaultTolerance
}

// describeWindow words the length of the stabilization window for a direction.
func describeWindow(hpa *workload.Autoscaler, way direction) string {
	if own := rulesFor(hpa, way).StabilizationWindowSeconds; own != nil {
		return describeSeconds(*own)
	}
	if way == down {
		return "5m by default"
	}
	return "0s"
}

// IsGrowthDisabled reports whether an HPA's metrics ask for more pods, and its behavior allows no scaling up at all.
func IsGrowthDisabled(hpa *workload.Autoscaler) bool {
	return hpa.Limited == workload.ScaleUpLimit && isDisabled(hpa, up) && hasFreshDesired(hpa)
}

// IsShrinkingDisabled reports whether an HPA's metrics ask for fewer pods, and its behavior allows no scaling down at all.
func IsShrinkingDisabled(hpa *workload.Autoscaler) bool {
	return hpa.Limited == workload.ScaleDownLimit && isDisabled(hpa, down) && hasFreshDesired(hpa)
}

func isDisabled(hpa *workload.Autoscaler, way direction) bool {
	return ptr.Deref(rulesFor(hpa, way).SelectPolicy, "") == autoscalingv2.DisabledPolicySelect
}

// describePolicies says how fast an HPA may scale in a direction.
func describePolicies(hpa *workload.Autoscaler, way direction) string {
	rules := rulesFor(hpa, way)
	selectPolicy := ptr.Deref(rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if isDisabled(hpa, way) {
		return "its behavior disables scaling " + string(way)
	}
	if len(rules.Policies) == 0 {
		return "it at most doubles in one step"
	}
	var limits []string
	for _, policy := range rules.Policies {
		limits = append(limits, describePolicy(policy))
	}
	description := fmt.Sprintf("its behavior limits scaling %s to %s", way, strings.Join(limits, " or "))
	switch {
	case len(limits) == 1:
		return description
	case selectPolicy == autoscalingv2.MaxChangePolicySelect:
		return description + ", whichever is more"
	}
	return description + ", whichever is less"
}

// describePolicy returns "1 pod every 60s" or "10% every 5m".
func describePolicy(policy autoscalingv2.HPAScalingPolicy) string {
	amount := text.Count(policy.Value, "pod")
	if policy.Type == autoscalingv2.PercentScalingPolicy {
		amount = fmt.Sprintf("%d%%", policy.Value)
	}
	return amount + " every " + describeSeconds(policy.PeriodSeconds)
}

func describeSeconds(seconds int32) string {
	return duration.HumanDuration(time.Duration(seconds) * time.Second)
}
