package autoscaling

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func cpu(current, target int32) workload.Metric {
	return workload.Metric{Name: "cpu", Current: fmt.Sprint(current, "%"), Target: fmt.Sprint(target, "%"), Ratio: float64(current) / float64(target), Utilization: target}
}

func TestTheCountThatMetricsAskFor(t *testing.T) {
	roundedUp := workload.Metric{Current: "334m", Ratio: 1.67, Rounding: 0.005}
	for name, test := range map[string]struct {
		metrics []workload.Metric
		want    int32
	}{
		"within the tolerance":       {[]workload.Metric{cpu(65, 60)}, 6},
		"a fraction rounds up":       {[]workload.Metric{cpu(71, 60)}, 8},
		"a whole number stays whole": {[]workload.Metric{cpu(40, 60)}, 4},
		"a reading was rounded up":   {[]workload.Metric{roundedUp}, 10},
		"the most of several":        {[]workload.Metric{cpu(10, 60), cpu(120, 60), {Failing: true}}, 12},
		"no reading":                 {[]workload.Metric{{Failing: true}}, 0},
	} {
		metric, got := DecidingMetric(&workload.Autoscaler{Current: 6, Metrics: test.metrics})
		if got != test.want || (metric == nil) != (test.want == 0) {
			t.Errorf("%s: got %d by %+v, want %d", name, got, metric, test.want)
		}
	}
}

func TestRestraint(t *testing.T) {
	scaleDown := func(rules autoscalingv2.HPAScalingRules) *autoscalingv2.HorizontalPodAutoscalerBehavior {
		return &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleDown: &rules}
	}
	low := []workload.Metric{cpu(6, 60)}
	high := []workload.Metric{cpu(180, 60)}
	policies := []autoscalingv2.HPAScalingPolicy{{Type: "Pods", Value: 1, PeriodSeconds: 60}, {Type: "Percent", Value: 10, PeriodSeconds: 300}}
	for want, a := range map[string]workload.Autoscaler{
		"":                         {Desired: 8, Metrics: []workload.Metric{cpu(63, 60)}},
		"held at its minimum":      {Desired: 2, Metrics: low, Limited: workload.TooFewReplicas},
		"its metrics ask for more": {Desired: 10, Metrics: high, Limited: workload.TooManyReplicas, Stabilized: workload.ScaleDownStabilized},
		"it shrinks after its stabilization window of 10m": {
			Desired: 10, Metrics: low, Limited: workload.TooManyReplicas, Stabilized: workload.ScaleDownStabilized,
			Behavior: scaleDown(autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(600))}),
		},
		"its behavior limits scaling down to 1 pod every 60s or 10% every 5m, whichever is more": {
			Desired: 7, Metrics: low, Limited: workload.ScaleDownLimit, Behavior: scaleDown(autoscalingv2.HPAScalingRules{Policies: policies}),
		},
		"its behavior disables scaling down": {
			Desired: 8, Metrics: low, Limited: workload.ScaleDownLimit, Behavior: scaleDown(autoscalingv2.HPAScalingRules{SelectPolicy: new(autoscalingv2.DisabledPolicySelect)}),
		},
		"it at most doubles in one step":                         {Desired: 10, Metrics: high, Limited: workload.ScaleUpLimit},
		"it will not scale down while lag fails":                 {Metrics: append(low, workload.Metric{Name: "lag", Failing: true}), MetricsFailure: "no"},
		"it has no metrics":                                      {Metrics: []workload.Metric{{Name: "lag", Failing: true}}, MetricsFailure: "no"},
		"it allows for pods that are unready or have no metrics": {Desired: 8, Metrics: []workload.Metric{cpu(75, 60)}},
	} {
		a.Current = 8
		a.Min, a.Max = 2, 10
		if got := Restraint(&a); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheStatedLoadIsTheHighestAtWhichItShrinks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stated := regexp.MustCompile(`shrinks at (\d+)%`)
	for range 2000 {
		pods := 2 + random.Int32N(40)
		target := 10 + random.Int32N(90)
		at := func(load int32) *workload.Autoscaler {
			return &workload.Autoscaler{Current: pods, Min: 1, Max: 100, Metrics: []workload.Metric{cpu(load, target)}}
		}
		match := stated.FindStringSubmatch(Arithmetic(at(target)))
		load, err := strconv.ParseInt(match[1], 10, 32)
		_, atStated := DecidingMetric(at(int32(load)))
		_, above := DecidingMetric(at(int32(load) + 1))
		if err != nil || atStated >= pods || above != pods {
			t.Fatalf("%d pods with a target of %d%%: %d at %d%%, and %d just above", pods, target, atStated, load, above)
		}
	}
}
