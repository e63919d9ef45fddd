package workload

import (
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Metric is one of an HPA's, with its latest reading.
type Metric struct {
	Name string
	// Current is empty if there is no reading. Both are as a person writes them, such as "60%".
	Current, Target string
	// Ratio is Current over Target.
	Ratio float64
	// Rounding is how much too large Ratio may be. The HPA rounds a total's share of each pod up, for its status alone.
	Rounding float64
	// Utilization is the target in percent; 0 for a target of another type.
	Utilization int32
	// Failing marks one that the HPA tried to read, and could not.
	Failing bool
}

func metricsOf(spec *hpaSpec, status *hpaStatus) (metrics []Metric) {
	if spec.CPUInV1 != nil {
		target := autoscalingv2.MetricTarget{AverageUtilization: spec.CPUInV1}
		return []Metric{newMetric(string(corev1.ResourceCPU), target, autoscalingv2.MetricValueStatus{AverageUtilization: status.CPUInV1})}
	}
	// What has another shape, as in v2beta1, has no target and is left out.
	if len(spec.EncodedMetrics) > 0 {
		_, _ = unmarshalJSON(spec.EncodedMetrics, &spec.Metrics), unmarshalJSON(status.EncodedMetrics, &status.CurrentMetrics)
	}
	for i := range spec.Metrics {
		name, target := metricTarget(&spec.Metrics[i])
		var current autoscalingv2.MetricValueStatus
		failing := false
		// The status has an entry in the place of each metric, which is empty if that failed.
		if len(status.CurrentMetrics) == len(spec.Metrics) {
			read, value := metricReading(&status.CurrentMetrics[i])
			if failing = read == ""; read == name {
				current = value
			}
		}
		if metric := newMetric(name, target, current); metric.Target != "" {
			metric.Failing = failing
			if isTotal := spec.Metrics[i].External != nil || spec.Metrics[i].Object != nil; isTotal && metric.Current != "" && target.AverageValue != nil {
				metric.Rounding = 0.001 / target.AverageValue.AsApproximateFloat64()
			}
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

func newMetric(name string, target autoscalingv2.MetricTarget, current autoscalingv2.MetricValueStatus) Metric {
	m := Metric{Name: name}
	compare := func(wanted, read *resource.Quantity, unit string) {
		if m.Target = formatQuantity(wanted) + unit; read != nil && wanted.Sign() > 0 {
			m.Current, m.Ratio = formatQuantity(read)+unit, read.AsApproximateFloat64()/wanted.AsApproximateFloat64()
		}
	}
	switch {
	case target.AverageUtilization != nil:
		m.Utilization = *target.AverageUtilization
		compare(percentage(target.AverageUtilization), percentage(current.AverageUtilization), "%")
	case target.AverageValue != nil:
		compare(target.AverageValue, current.AverageValue, "")
	case target.Value != nil:
		compare(target.Value, current.Value, "")
	}
	return m
}

func percentage(n *int32) *resource.Quantity {
	if n == nil {
		return nil
	}
	return resource.NewQuantity(int64(*n), resource.DecimalExponent)
}

// formatQuantity writes 8334m as 8.334. Below 1 it keeps the form that CPU is known in.
func formatQuantity(q *resource.Quantity) string {
	if n := q.AsApproximateFloat64(); q.Format != resource.BinarySI && n >= 1 && n < 1e6 {
		return fmt.Sprintf("%.6g", n)
	}
	return q.String()
}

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
