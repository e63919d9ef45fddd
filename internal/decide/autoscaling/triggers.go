package autoscaling

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Floor returns the fewest pods that an autoscaler's minimum gives. Cpu and memory are always active for KEDA, so
// with no other trigger its minimum of 0 is never reached.
func Floor(a *workload.Autoscaler) int32 {
	if hasOnlyResourceTriggers(a.KEDA.Polling) {
		return max(a.Min, 1)
	}
	return a.Min
}

func hasOnlyResourceTriggers(polling *workload.Polling) bool {
	return polling != nil && !slices.ContainsFunc(polling.Triggers, func(t workload.Trigger) bool { return !t.IsResource() })
}

// FallbackCount returns the count that KEDA's fallback asks for at a present count.
// It is nil if KEDA is not falling back, or leaves that to a formula.
func FallbackCount(a *workload.Autoscaler, count int32) *int32 {
	if a.KEDA.Fallback == nil {
		return nil
	}
	wanted := *a.KEDA.Fallback
	switch a.KEDA.FallbackBehavior {
	case workload.FallbackByModifier:
		return nil
	case workload.FallbackToCurrent:
		wanted = count
	case workload.FallbackIfHigher:
		wanted = max(wanted, count)
	case workload.FallbackIfLower:
		wanted = min(wanted, count)
	}
	// The fallback is only a metric, so the HPA's bounds apply to it.
	return new(min(max(wanted, a.Min), a.Max))
}

// TriggerAdvice returns sentences on what a ScaledObject's triggers do to a count, beyond the HPA's sum.
// The count last changed no later than countSince.
func TriggerAdvice(a *workload.Autoscaler, count int32, countSince, asOf time.Time) []string {
	polling := a.KEDA.Polling
	if polling == nil {
		return nil
	}
	return withoutEmpty(adviceOnZero(a, count, countSince, asOf), adviceOnPartitions(a), adviceOnCron(polling), adviceOnFormula(polling))
}

// adviceOnZero says what takes the workload to 0 or back, which KEDA does itself, and not its HPA.
func adviceOnZero(a *workload.Autoscaler, count int32, countSince, asOf time.Time) string {
	keda, polling := &a.KEDA, a.KEDA.Polling
	mayIdle := a.Min == 0 || keda.IdleAt != nil
	isAtHPAsMinimum := count == max(a.Min, 1)
	isInactive := !ptr.Deref(keda.Active, true)
	switch {
	case !mayIdle && polling.StatesCooldown && a.Stabilized == workload.ScaleDownStabilized:
		return "cooldownPeriod applies only to the step to 0"
	case !mayIdle:
		return ""
	case hasOnlyResourceTriggers(polling):
		return "a cpu or memory trigger alone cannot scale to 0; that takes a trigger of another type"
	case ptr.Deref(keda.IdleAt, 0) > 0:
		return "an idleReplicaCount above 0 does not hold, since its HPA raises the count to the minimum again"
	case polling.IsForced:
		return workload.ForceActivationAnnotation + " keeps it from 0"
	case isInactive && count == 0:
		return describeActivation(a)
	case isInactive && !keda.ScaleInPaused:
		return describeCooldown(a, countSince, asOf)
	case ptr.Deref(keda.Active, false) && isAtHPAsMinimum:
		return "it goes to 0 only once no trigger is active" + thresholdsOf(polling)
	}
	return ""
}

// describeActivation says what an idle workload waits for. It is empty if any work at all would wake it.
func describeActivation(a *workload.Autoscaler) string {
	polling := a.KEDA.Polling
	var sentences []string
	if a.Min > 0 {
		sentences = append(sentences, "while no trigger is active, idleReplicaCount applies in place of the minimum")
	}
	if thresholds := thresholdsOf(polling); thresholds != "" {
		sentences = append(sentences, "it wakes only once a trigger is active"+thresholds+", whatever the target")
	}
	if slices.ContainsFunc(polling.Triggers, workload.Trigger.IsResource) {
		sentences = append(sentences, "a cpu or memory trigger neither wakes it nor keeps it from 0")
	}
	return text.Sentences(sentences...)
}

// thresholdsOf returns ", which means above activationThreshold 5", or "" if none is stated.
func thresholdsOf(polling *workload.Polling) string {
	var thresholds []string
	for _, trigger := range polling.Triggers {
		thresholds = append(thresholds, trigger.Activation...)
	}
	if polling.Formula != "" {
		thresholds = nil
		if polling.Activation != "" {
			thresholds = []string{"activationTarget " + polling.Activation}
		}
	}
	if len(thresholds) == 0 {
		return ""
	}
	return ", which means above " + text.Few(thresholds)
}

// describeCooldown says when KEDA takes a workload with no active trigger to 0, or that it should have by now.
func describeCooldown(a *workload.Autoscaler, countSince, asOf time.Time) string {
	polling := a.KEDA.Polling
	field := "cooldownPeriod"
	period := polling.Cooldown
	start := polling.LastActive
	if start.IsZero() {
		field = "initialCooldownPeriod"
		period = polling.InitialCooldown
		start = polling.Created
	}
	lead := "no trigger is active" + thresholdsOf(polling)
	end := start.Add(period)
	due := slices.MaxFunc([]time.Time{end, countSince, specWritten(a)}, time.Time.Compare)
	isOverdue := !a.IsUnapplied && asOf.Sub(due) > polling.Interval+answerTime
	switch {
	case isOverdue:
		return fmt.Sprintf("%s and its %s ended at %s, so KEDA should have taken it to 0, and has not. %s",
			lead, field, end.UTC().Format(time.RFC3339), readLogsOfKEDA)
	case !end.After(asOf):
		return lead + ", so KEDA takes it to 0 at its next poll"
	}
	return fmt.Sprintf("%s, so KEDA takes it to 0 at %s, when its %s of %s is over",
		lead, end.UTC().Format(time.RFC3339), field, duration.HumanDuration(period))
}

// adviceOnPartitions points out a lag that may have been cut down to what the partitions can use.
// The cut lag is a multiple of the target, so it reads as exactly the target once the count has followed.
func adviceOnPartitions(a *workload.Autoscaler) string {
	for i, trigger := range a.KEDA.Polling.Triggers {
		isKafka := trigger.Type == "kafka" || trigger.Type == "apache-kafka"
		isCapped := (isKafka && !trigger.AllowsIdleConsumers) || trigger.Type == "azure-eventhub"
		metric := metricOfTrigger(a, i)
		if !isCapped || metric == nil || metric.Reading != metric.Goal || a.Current >= a.Max {
			continue
		}
		cure := "add partitions"
		if isKafka {
			cure += ", since allowIdleConsumers only adds consumers without a partition"
		}
		verb := "are"
		if a.Current == 1 {
			verb = "is"
		}
		return fmt.Sprintf("its %s trigger reports at most the target for each partition, "+
			"so a reading exactly at the target can mean that there %s only %s; %s",
			trigger.Type, verb, text.Count(a.Current, "partition"), cure)
	}
	return ""
}

// metricOfTrigger returns the metric that KEDA made of the trigger at an index, or nil if that has no reading.
func metricOfTrigger(a *workload.Autoscaler, index int) *workload.Metric {
	prefix := fmt.Sprintf("s%d-", index)
	for i := range a.Metrics {
		if metric := &a.Metrics[i]; strings.HasPrefix(metric.Name, prefix) && metric.Current != "" {
			return metric
		}
	}
	return nil
}

// adviceOnCron gives the windows of the cron triggers.
func adviceOnCron(polling *workload.Polling) string {
	var windows []string
	for _, trigger := range polling.Triggers {
		if cron := trigger.Cron; cron != nil {
			windows = append(windows, fmt.Sprintf("%d from %q to %q (%s)", cron.Replicas, cron.Start, cron.End, cron.Timezone))
		}
	}
	if len(windows) == 0 {
		return ""
	}
	sentence := "cron asks for " + text.Few(windows)
	if len(polling.Triggers) > 1 && polling.Formula == "" {
		return sentence + "; the trigger that asks for most decides, so that is a floor and never a cap"
	}
	return sentence + ", and for none at other times"
}

func adviceOnFormula(polling *workload.Polling) string {
	if polling.Formula == "" {
		return ""
	}
	const longest = 120
	return fmt.Sprintf("its triggers count only through the formula of its scalingModifiers, %q", text.Cut(polling.Formula, longest))
}
