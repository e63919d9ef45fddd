package workload

import (
	"fmt"
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Metric is one of an HPA's metrics, with its latest reading.
type Metric struct {
	Name string
	// Current and Target are as a person writes them, such as "60%". Current is empty if there is no reading.
	Current, Target string
	// Reading and Goal are the same as the HPA controller has them: in percent for a utilization, and else in thousandths.
	Reading, Goal int64
	Form          MetricForm
	// Resource is set for a metric of cpu or memory, and Container if that is of one container alone.
	Resource  corev1.ResourceName
	Container string
	// Failing marks a metric that the HPA tried to read, and could not.
	Failing bool
}

// MetricForm says how a reading is compared with its target, and so which pods the HPA multiplies by.
type MetricForm int

// The values of MetricForm.
const (
	// Utilization is the usage of the pods that have metrics, as a share of their requests.
	Utilization MetricForm = iota
	// PodAverage is the mean of the pods that have metrics.
	PodAverage
	// TotalPerPod is an Object or External metric with an AverageValue target: one number, divided by status.replicas.
	TotalPerPod
	// Total is an Object or External metric with a Value target.
	Total
)

// Ratio returns the reading over the target.
func (m *Metric) Ratio() float64 { return float64(m.Reading) / float64(m.Goal) }

// IsOfEachPod reports whether the metric is measured on each pod, so that a pod can lack it.
func (m *Metric) IsOfEachPod() bool { return m.Form == Utilization || m.Form == PodAverage }

// metricsOf summarizes an HPA's metrics. One whose target has an unknown shape, as in v2beta1, is left out.
func metricsOf(spec *hpaSpec, status *hpaStatus) []Metric {
	if spec.CPUInV1 != nil {
		target := autoscalingv2.MetricTarget{AverageUtilization: spec.CPUInV1}
		reading := autoscalingv2.MetricValueStatus{AverageUtilization: status.CPUInV1}
		metric := Metric{Name: string(corev1.ResourceCPU), Resource: corev1.ResourceCPU}
		metric.compare(target, reading)
		return []Metric{metric}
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
	metric := Metric{Name: name}
	switch {
	case spec.Resource != nil:
		metric.Resource = spec.Resource.Name
	case spec.ContainerResource != nil:
		metric.Resource = spec.ContainerResource.Name
		metric.Container = spec.ContainerResource.Container
	}
	var reading autoscalingv2.MetricValueStatus
	if entry != nil {
		nameInStatus, inStatus := metricReading(entry)
		// The HPA leaves the entry empty if it could not read the metric.
		metric.Failing = nameInStatus == ""
		if nameInStatus == name {
			reading = inStatus
		}
	}
	metric.compare(target, reading)
	isOneNumber := spec.External != nil || spec.Object != nil
	if isOneNumber && metric.Form == PodAverage {
		metric.Form = TotalPerPod
	}
	return metric
}

// compare sets the target and the reading, for a target of any of the three types. Target stays empty if it has none of them.
func (m *Metric) compare(target autoscalingv2.MetricTarget, reading autoscalingv2.MetricValueStatus) {
	// Where a spec has several, the controller takes averageValue, unless the type asks for a value.
	isValue := target.Value != nil && (target.Type == autoscalingv2.ValueMetricType || target.AverageValue == nil)
	switch {
	case isValue && m.Resource == "":
		m.Form = Total
		m.setQuantities(target.Value, reading.Value)
	case target.AverageValue != nil:
		m.Form = PodAverage
		m.setQuantities(target.AverageValue, reading.AverageValue)
	case target.AverageUtilization != nil:
		m.Form = Utilization
		m.setPercentages(*target.AverageUtilization, reading.AverageUtilization)
	}
}

// setPercentages sets the target of a utilization, and its reading if there is one to compare.
func (m *Metric) setPercentages(target int32, reading *int32) {
	m.Goal = int64(target)
	m.Target = fmt.Sprintf("%d%%", target)
	if reading == nil || target <= 0 {
		return
	}
	m.Reading = int64(*reading)
	m.Current = fmt.Sprintf("%d%%", *reading)
}

// setQuantities sets a target that is an amount, and its reading if there is one to compare.
func (m *Metric) setQuantities(target, reading *resource.Quantity) {
	m.Goal = target.MilliValue()
	m.Target = formatQuantity(target)
	if reading == nil || m.Goal <= 0 {
		return
	}
	// At 0 pods the controller divides by zero, and stores whatever integer that gives.
	const overflow = 9e15
	if math.Abs(reading.AsApproximateFloat64()) > overflow {
		return
	}
	m.Reading = reading.MilliValue()
	m.Current = formatQuantity(reading)
	if m.Resource == corev1.ResourceMemory {
		// The status has it in thousandths of a byte.
		m.Current = text.Bytes(reading.AsApproximateFloat64())
	}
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
