package workload

import (
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Metric is one of an HPA's metrics, with its latest reading.
type Metric struct {
	Name string
	// Current and Target are as a person writes them, such as "60%". Current is empty if there is no reading.
	Current, Target string
	// Ratio is Current over Target.
	Ratio float64
	// Rounding is how much too large Ratio may be. The HPA rounds a total's share of each pod up, for its status alone.
	Rounding float64
	// Utilization is the target in percent; 0 for a target of another type.
	Utilization int32
	// Failing marks a metric that the HPA tried to read, and could not.
	Failing bool
}

// metricsOf summarizes an HPA's metrics. One whose target has an unknown shape, as in v2beta1, is left out.
func metricsOf(spec *hpaSpec, status *hpaStatus) []Metric {
	if spec.CPUInV1 != nil {
		target := autoscalingv2.MetricTarget{AverageUtilization: spec.CPUInV1}
		reading := autoscalingv2.MetricValueStatus{AverageUtilization: status.CPUInV1}
		return []Metric{newMetric(string(corev1.ResourceCPU), target, reading)}
	}
	if len(spec.EncodedMetrics) > 0 {
		// An error only means another shape, which leaves a target or a reading empty.
		_ = unmarshalJSON(spec.EncodedMetrics, &spec.Metrics)
		_ = unmarshalJSON(status.EncodedMetrics, &status.CurrentMetrics)
	}
	// The status has an entry in the place of each metric, unless it was written for another spec.
	statusMatchesSpec := len(status.CurrentMetrics) == len(spec.Metrics)
	var metrics []Metric
	for i := range spec.Metrics {
		var entry *autoscalingv2.MetricStatus
		if statusMatchesSpec {
			entry = &status.CurrentMetrics[i]
		}
		if metric := summarizeMetric(&spec.Metrics[i], entry); metric.Target != "" {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// summarizeMetric joins a metric of the spec with its entry in the status, which may be nil.
func summarizeMetric(spec *autoscalingv2.MetricSpec, entry *autoscalingv2.MetricStatus) Metric {
	name, target := metricTarget(spec)
	if entry == nil {
		return newMetric(name, target, autoscalingv2.MetricValueStatus{})
	}
	nameInStatus, reading := metricReading(entry)
	if nameInStatus != name {
		reading = autoscalingv2.MetricValueStatus{}
	}
	metric := newMetric(name, target, reading)
	// The HPA leaves the entry empty if it could not read the metric.
	metric.Failing = nameInStatus == ""
	isTotalPerPod := (spec.External != nil || spec.Object != nil) && target.AverageValue != nil
	if isTotalPerPod && metric.Current != "" {
		const precisionOfStatus = 0.001
		metric.Rounding = precisionOfStatus / target.AverageValue.AsApproximateFloat64()
	}
	return metric
}

// newMetric compares a reading with a target of any of the three types. Target is empty if it has none of them.
func newMetric(name string, target autoscalingv2.MetricTarget, reading autoscalingv2.MetricValueStatus) Metric {
	metric := Metric{Name: name}
	switch {
	case target.AverageUtilization != nil:
		metric.Utilization = *target.AverageUtilization
		metric.setValues(percentage(target.AverageUtilization), percentage(reading.AverageUtilization), "%")
	case target.AverageValue != nil:
		metric.setValues(target.AverageValue, reading.AverageValue, "")
	case target.Value != nil:
		metric.setValues(target.Value, reading.Value, "")
	}
	return metric
}

// setValues sets Target, and also Current and Ratio if there is a reading to compare with the target.
func (m *Metric) setValues(target, reading *resource.Quantity, unit string) {
	m.Target = formatQuantity(target) + unit
	if reading == nil || target.Sign() <= 0 {
		return
	}
	m.Current = formatQuantity(reading) + unit
	m.Ratio = reading.AsApproximateFloat64() / target.AsApproximateFloat64()
}

// percentage converts a utilization to a Quantity, and nil to nil.
func percentage(utilization *int32) *resource.Quantity {
	if utilization == nil {
		return nil
	}
	return resource.NewQuantity(int64(*utilization), resource.DecimalExponent)
}

// formatQuantity writes a quantity for a person: 8334m becomes 8.334. Amounts below 1, such as
// 500m of CPU, keep the form that Kubernetes gives them, as do binary and very large ones.
func formatQuantity(quantity *resource.Quantity) string {
	number := quantity.AsApproximateFloat64()
	readsWellAsDecimal := quantity.Format != resource.BinarySI && number >= 1 && number < 1e6
	if readsWellAsDecimal {
		return fmt.Sprintf("%.6g", number)
	}
	return quantity.String()
}

// metricTarget returns the name and the target of a metric of any type.
func metricTarget(m *autoscalingv2.MetricSpec) (string, autoscalingv2.MetricTarget) {
	switch {
	case m.Resource != nil:
		return string(m.Resource.Name), m.Resource.Target
	case m.ContainerResource != nil:
		return m.ContainerResource.Container + "/" + string(m.ContainerResource.Name), m.ContainerResource.Target
	case m.Pods != nil:
		return m.Pods.Metric.Name, m.Pods.Target
	case m.Object != nil:
		return m.Object.Metric.Name, m.Object.Target
	case m.External != nil:
		return m.External.Metric.Name, m.External.Target
	}
	return "", autoscalingv2.MetricTarget{}
}

// metricReading returns the name and the reading of a metric of any type. Both are empty for an empty entry.
func metricReading(m *autoscalingv2.MetricStatus) (string, autoscalingv2.MetricValueStatus) {
	switch {
	case m.Resource != nil:
		return string(m.Resource.Name), m.Resource.Current
	case m.ContainerResource != nil:
		return m.ContainerResource.Container + "/" + string(m.ContainerResource.Name), m.ContainerResource.Current
	case m.Pods != nil:
		return m.Pods.Metric.Name, m.Pods.Current
	case m.Object != nil:
		return m.Object.Metric.Name, m.Object.Current
	case m.External != nil:
		return m.External.Metric.Name, m.External.Current
	}
	return "", autoscalingv2.MetricValueStatus{}
}
