package autoscaling

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The amounts, in thousandths, beyond which a unit was more likely left out or mistyped than meant.
const (
	leastLikelyMemory = 1000 << 20
	mostLikelyCPU     = 100 * 1000
)

// Advice returns sentences on what the metric that weighs most really measures, where that often surprises.
func Advice(hpa *workload.Autoscaler, pods *Pods, sum Sum) []string {
	proposal := cmp.Or(sum.Deciding, estimate(hpa))
	if proposal == nil || !hasFreshReadings(hpa) {
		return nil
	}
	metric := proposal.Metric
	return withoutEmpty(
		unitSlip(hpa), adviceOnValue(hpa, metric, pods), adviceOnStrangers(metric, pods),
		adviceOnRequests(metric, pods.Requests.Containers()), adviceOnMemory(hpa, proposal),
	)
}

func withoutEmpty(sentences ...string) []string {
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

// unitSlip points out the first target that is far from any likely amount of its resource.
func unitSlip(hpa *workload.Autoscaler) string {
	for _, metric := range hpa.Metrics {
		switch {
		case metric.Form != workload.PodAverage:
		case metric.Resource == corev1.ResourceMemory && metric.Goal < leastLikelyMemory:
			return fmt.Sprintf("the target for %s, %s, means %g bytes; a unit such as Mi may be meant",
				metric.Name, metric.Target, float64(metric.Goal)/1000)
		case metric.Resource == corev1.ResourceCPU && metric.Goal >= mostLikelyCPU:
			return fmt.Sprintf("the target for %s, %s, means %d cores; the unit m may be meant",
				metric.Name, metric.Target, metric.Goal/1000)
		}
	}
	return ""
}

// adviceOnValue explains a Value target that is exceeded.
func adviceOnValue(hpa *workload.Autoscaler, metric *workload.Metric, pods *Pods) string {
	isExceeded := metric.Ratio() > 1 && !isTolerated(hpa, metric.Ratio())
	switch {
	case metric.Form != workload.Total || !isExceeded:
		return ""
	case pods.Unready > 0:
		return "for a Value target it multiplies by the ready pods alone, so it may shrink under load until more are ready. " +
			"Raise its minimum, or use AverageValue"
	}
	return "a Value target is not shared among the pods, so it keeps growing until the total falls; AverageValue is shared"
}

func adviceOnStrangers(metric *workload.Metric, pods *Pods) string {
	if len(pods.Strangers) == 0 || metric.Form == workload.TotalPerPod {
		return ""
	}
	names := slices.Sorted(slices.Values(pods.Strangers))
	return "it also counts pods that the selector matches and that are not this workload's: " + text.Few(names)
}

// adviceOnRequests says what a utilization is a share of: if that is several containers' requests, or is exceeded.
func adviceOnRequests(metric *workload.Metric, containers []workload.ContainerRequests) string {
	if metric.Container != "" {
		containers = slices.DeleteFunc(containers, func(c workload.ContainerRequests) bool { return c.Name != metric.Container })
	}
	var total int64
	for _, container := range containers {
		total += container.Of(metric.Resource)
	}
	switch {
	case metric.Form != workload.Utilization || total == 0:
		return ""
	case len(containers) > 1:
		return describeShares(metric, containers, total)
	case metric.Reading > 100:
		return fmt.Sprintf("utilization is a share of the request, %s, and not of the limit", amountOf(metric.Resource, total))
	}
	return ""
}

// describeShares says how a pod's request is divided, and whether its main container alone can make the HPA grow.
func describeShares(metric *workload.Metric, containers []workload.ContainerRequests, total int64) string {
	var shares []string
	for _, container := range containers {
		shares = append(shares, amountOf(metric.Resource, container.Of(metric.Resource))+" by "+container.Name)
	}
	sentence := fmt.Sprintf("utilization is of all containers together, which request %s: %s",
		amountOf(metric.Resource, total), text.Few(shares))
	main := containers[0]
	mainShare := 100 * float64(main.Of(metric.Resource)) / float64(total)
	isDiluted := mainShare <= float64(metric.Goal)*(1+defaultTolerance) && metric.Ratio() <= 1+defaultTolerance
	if isDiluted {
		return fmt.Sprintf("%s. With the others idle, %s at its full request reads as %d%%; "+
			"a ContainerResource metric would follow it alone",
			sentence, main.Name, int(mainShare))
	}
	return sentence + "; a ContainerResource metric follows just one"
}

func amountOf(resource corev1.ResourceName, thousandths int64) string {
	if resource == corev1.ResourceMemory {
		return text.Bytes(float64(thousandths) / 1000)
	}
	return text.Cores(float64(thousandths))
}

// adviceOnMemory is for memory that keeps the count above the minimum.
func adviceOnMemory(hpa *workload.Autoscaler, proposal *Proposal) string {
	keepsCountUp := proposal.Count >= hpa.Current && hpa.Current > max(hpa.Min, 1)
	if proposal.Metric.Resource != corev1.ResourceMemory || !keepsCountUp || unitSlip(hpa) != "" {
		return ""
	}
	return "a pod's memory seldom falls with its load, so the count may stay up"
}

// missingRequest matches the controller's words for a request that it cannot divide by. Older releases name no container.
var missingRequest = regexp.MustCompile(`missing request for (cpu|memory)(?: in container (\S+) of Pod (\S+))?`)

// CureForMetrics says what to do about a failure of metrics whose cause is known, or returns "".
func CureForMetrics(hpa *workload.Autoscaler, template *workload.Template) string {
	match := missingRequest.FindStringSubmatch(hpa.MetricsFailure)
	if match == nil {
		return ""
	}
	resource := corev1.ResourceName(match[1])
	named := match[2]
	pod := match[3]
	measured := containersMeasured(hpa, resource)
	var all, lacking []string
	for _, container := range template.Requests().Containers() {
		all = append(all, container.Name)
		needsRequest := measured == nil || slices.Contains(measured, container.Name)
		if needsRequest && container.Of(resource) == 0 {
			lacking = append(lacking, container.Name)
		}
	}
	rule := fmt.Sprintf("utilization needs a %s request on every container", resource)
	cure := "Give it a request, or use a ContainerResource metric"
	if measured != nil {
		rule = fmt.Sprintf("utilization needs a %s request on %s", resource, text.Few(measured))
		cure = "Give it a request"
	}
	var others string
	if len(lacking) > 0 {
		others = "the template has none for " + text.Few(lacking)
	}
	isTemplateAtFault := slices.Contains(lacking, named) || (named == "" && len(lacking) > 0)
	switch {
	case isTemplateAtFault:
		return rule + ", and " + others
	case named == "" || len(all) == 0:
		return rule + ", even if it is injected"
	case slices.Contains(all, named):
		outdated := fmt.Sprintf("the template has one for %s, so %s is outdated, or only shares its labels", named, pod)
		return text.Sentences(rule, outdated, others)
	}
	injected := fmt.Sprintf("the template has no container %s, so it is injected, or its pod only shares the labels", named)
	return text.Sentences(rule, injected, cure, others)
}

// containersMeasured returns the containers whose utilization of a resource an HPA follows, or nil if that is all of them.
func containersMeasured(hpa *workload.Autoscaler, resource corev1.ResourceName) []string {
	var names []string
	for _, metric := range hpa.Metrics {
		switch {
		case metric.Resource != resource || metric.Form != workload.Utilization:
		case metric.Container == "":
			return nil
		case !slices.Contains(names, metric.Container):
			names = append(names, metric.Container)
		}
	}
	return names
}
