package hpasum

import (
	"fmt"
	"math/rand/v2"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// podState is how a pod looks to the HPA controller.
type podState string

const (
	measured podState = "measured"
	pending  podState = "pending"
	// unready runs and has metrics, and crashing runs and has none.
	unready  podState = "unready"
	crashing podState = "crashing"
	// fresh has just become ready, and has no metrics yet.
	fresh podState = "fresh"
	// unscraped has long been ready and has no metrics, which no object shows.
	unscraped podState = "unscraped"
)

// scenario is a Deployment, the state and usage of its pods, and the metrics of its HPA.
type scenario struct {
	name string
	pods []podState
	// surges gives it a rollout that waits with one more pod.
	surges   bool
	requests []corev1.Container
	usage    [][]standin.ContainerUsage
	metrics  []autoscalingv2.MetricSpec
	// isHeldByBounds chooses between bounds and a behavior to restrain the HPA.
	isHeldByBounds bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomLoad returns a ratio of reading to target. Many lie on an edge of the tolerance, or give a whole number of pods.
func randomLoad(random *rand.Rand) float64 {
	if random.IntN(2) == 0 {
		return pick(random, 0, 0.5, 0.89, 0.9, 1, 1.1, 1.1, 1.11, 1.2, 1.4, 2)
	}
	return 0.1 + 2.5*random.Float64()
}

func randomScenario(random *rand.Rand, name string) *scenario {
	s := &scenario{name: name, isHeldByBounds: random.IntN(2) == 0}
	s.pods = slices.Repeat([]podState{measured}, pick(random, 1, 2, 3, 3, 4, 5, 5, 6, 7, 10))
	switch trouble := random.IntN(10); {
	case trouble == 0:
		s.surges = true
	case trouble <= 3:
		// The first pod stays measured, or a metric of pods would fail.
		for i := len(s.pods) - 1; i > 0 && i >= len(s.pods)-2; i-- {
			s.pods[i] = pick(random, pending, unready, crashing, fresh, unscraped)
		}
	}
	for _, container := range []string{"app", "proxy"}[:1+random.IntN(2)] {
		requests := amounts(pick[float64](random, 100, 200, 500), pick[float64](random, 100, 200, 500))
		s.requests = append(s.requests, corev1.Container{Name: container, Image: rig.Image, Resources: corev1.ResourceRequirements{Requests: requests}})
	}
	utilization := pick[int32](random, 50, 60, 70, 80)
	s.addUsage(random, float64(utilization)/100*randomLoad(random))
	for range pick(random, 1, 1, 1, 2) {
		s.metrics = append(s.metrics, s.randomMetric(random, utilization))
	}
	return s
}

func amounts(millicores, megabytes float64) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(millicores+0.5), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(megabytes*1e6+0.5), resource.DecimalSI),
	}
}

// addUsage has each container use a share of its request: all the same, or spread around it.
func (s *scenario) addUsage(random *rand.Rand, share float64) {
	spread := pick(random, 0, 0.6)
	for range s.pods {
		var usage []standin.ContainerUsage
		for _, container := range s.requests {
			own := share * (1 + spread*(random.Float64()-0.5))
			requests := container.Resources.Requests
			used := amounts(own*float64(requests.Cpu().MilliValue()), own*float64(requests.Memory().Value())/1e6)
			usage = append(usage, standin.ContainerUsage{Name: container.Name, Usage: used})
		}
		s.usage = append(s.usage, usage)
	}
}

func (s *scenario) randomMetric(random *rand.Rand, utilization int32) autoscalingv2.MetricSpec {
	name := pick(random, corev1.ResourceCPU, corev1.ResourceMemory)
	ofPods := func(target autoscalingv2.MetricTarget) autoscalingv2.MetricSpec {
		if random.IntN(3) == 0 {
			source := &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: pick(random, s.requests...).Name, Target: target}
			return autoscalingv2.MetricSpec{Type: "ContainerResource", ContainerResource: source}
		}
		return autoscalingv2.MetricSpec{Type: "Resource", Resource: &autoscalingv2.ResourceMetricSource{Name: name, Target: target}}
	}
	goal := pick(random, 0.25, 1, 7, 10, 100)
	switch random.IntN(6) {
	case 0, 1:
		return ofPods(autoscalingv2.MetricTarget{Type: "Utilization", AverageUtilization: &utilization})
	case 2:
		return ofPods(autoscalingv2.MetricTarget{Type: "AverageValue", AverageValue: new(amounts(200, 200)[name])})
	case 3:
		return external(goal*randomLoad(random), autoscalingv2.MetricTarget{Type: "Value", Value: thousandths(goal)})
	}
	total := goal * randomLoad(random) * float64(len(s.pods))
	return external(total, autoscalingv2.MetricTarget{Type: "AverageValue", AverageValue: thousandths(goal)})
}

func thousandths(value float64) *resource.Quantity {
	return resource.NewMilliQuantity(int64(1000*value+0.5), resource.DecimalSI)
}

func external(value float64, target autoscalingv2.MetricTarget) autoscalingv2.MetricSpec {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{standin.MetricLabel: thousandths(value).String()}}
	return autoscalingv2.MetricSpec{Type: "External", External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: standin.MetricName, Selector: selector}, Target: target,
	}}
}

func (s *scenario) count() int32 { return int32(len(s.pods)) }

// isPlain reports whether it has just its count of pods, all ready and measured.
func (s *scenario) isPlain() bool {
	return !s.surges && !slices.ContainsFunc(s.pods, func(state podState) bool { return state != measured })
}

func (s *scenario) String() string {
	return fmt.Sprintf("%s (pods %v, surge %t)", s.name, s.pods, s.surges)
}

func (s *scenario) deployment() *appsv1.Deployment {
	deployment := rig.Deployment(s.name, s.count())
	deployment.Spec.Template.Labels[kubelet.ManualLabel] = "true"
	deployment.Spec.Template.Spec.Containers = s.requests
	return deployment
}

// freeHPA has nothing to restrain it, so its desired count is its sum.
func (s *scenario) freeHPA() *autoscalingv2.HorizontalPodAutoscaler {
	const plenty = 10000
	atOnce := &autoscalingv2.HPAScalingRules{
		StabilizationWindowSeconds: new(int32(0)),
		Policies:                   []autoscalingv2.HPAScalingPolicy{{Type: "Pods", Value: plenty, PeriodSeconds: 1}},
	}
	hpa := rig.HPA(s.name, 1, plenty)
	hpa.Spec.Metrics = s.metrics
	hpa.Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: atOnce, ScaleDown: atOnce}
	return hpa
}

// restraint is a patch that keeps the HPA at the present count, so that its status no longer gives its sum.
func (s *scenario) restraint() string {
	if s.isHeldByBounds {
		return fmt.Sprintf(`{"spec":{"minReplicas":%d,"maxReplicas":%[1]d}}`, s.count())
	}
	return `{"spec":{"behavior":{"scaleUp":{"selectPolicy":"Disabled"},"scaleDown":{"selectPolicy":"Disabled"}}}}`
}
