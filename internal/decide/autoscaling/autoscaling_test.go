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

func cpu(current, target int64) workload.Metric {
	return workload.Metric{Name: "cpu", Current: fmt.Sprint(current, "%"), Target: fmt.Sprint(target, "%"), Reading: current, Goal: target, Resource: "cpu"}
}

// queue returns an external metric. Its amounts are in thousandths.
func queue(form workload.MetricForm, current, target int64) workload.Metric {
	return workload.Metric{
		Name: "queue", Current: fmt.Sprint(float64(current) / 1000), Target: fmt.Sprint(float64(target) / 1000), Reading: current, Goal: target, Form: form,
	}
}

func TestTheCountThatMetricsAskFor(t *testing.T) {
	for name, test := range map[string]struct {
		metrics []workload.Metric
		want    int32
	}{
		"within the tolerance":       {[]workload.Metric{cpu(65, 60)}, 6},
		"at its upper edge":          {[]workload.Metric{cpu(77, 70)}, 6},
		"a fraction rounds up":       {[]workload.Metric{cpu(71, 60)}, 8},
		"a whole number stays whole": {[]workload.Metric{cpu(40, 60)}, 4},
		"a reading was rounded up":   {[]workload.Metric{queue(workload.TotalPerPod, 334, 200)}, 10},
		"the most of several":        {[]workload.Metric{cpu(10, 60), cpu(120, 60), {Failing: true}}, 12},
		"no reading":                 {[]workload.Metric{{Failing: true}}, 0},
	} {
		got := estimate(&workload.Autoscaler{Current: 6, Metrics: test.metrics})
		if (got == nil) != (test.want == 0) || got != nil && got.Count != test.want {
			t.Errorf("%s: got %+v, want %d", name, got, test.want)
		}
	}
}

func TestArithmetic(t *testing.T) {
	type hpa = workload.Autoscaler
	ready := allReady(4)
	oneUnready := Pods{Spec: 4, Replicas: 4, Ready: 3, Unready: 1}
	surging := Pods{Spec: 4, Replicas: 5, Ready: 5}
	atMaximum := hpa{Desired: 4, Limited: workload.TooManyReplicas}
	for name, test := range map[string]struct {
		metric workload.Metric
		status hpa
		pods   Pods
		// want follows the reading and its target.
		want string
	}{
		"plain":                       {cpu(70, 60), hpa{Desired: 5}, ready, ": 4 pods × 70% / 60% = 4.67, rounded up to 5"},
		"just after it scaled":        {cpu(120, 60), hpa{Desired: 8}, allReady(8), ": 4 pods × 120% / 60% = 8"},
		"an unready pod is set aside": {cpu(120, 60), hpa{Desired: 6}, oneUnready, ": 3 ready pods × 120% / 60% = 6"},
		"an unready pod is measured":  {cpu(120, 60), hpa{Desired: 8}, oneUnready, ": 4 pods × 120% / 60% = 8"},
		"an unready pod stops growth": {cpu(84, 60), hpa{Desired: 4}, oneUnready, ", but it counts 1 unready pod as idle, and so does not grow"},
		"an unready pod lacks metrics": {
			cpu(6, 60), hpa{Desired: 2}, oneUnready, ", with 1 unready pod. Pods without metrics count as busy, which slows its shrinking",
		},
		"another count for no visible cause": {
			cpu(120, 60), hpa{Desired: 6}, ready,
			", which alone does not give 6. Pods without metrics count as idle, which slows its growth; or the cluster has another tolerance",
		},
		"limited":                    {cpu(120, 60), atMaximum, ready, ": 4 pods × 120% / 60% = 8"},
		"limited, with a new pod":    {cpu(120, 60), atMaximum, Pods{Spec: 4, Replicas: 4, Ready: 4, Fresh: 1}, ""},
		"limited, with unknown pods": {cpu(120, 60), atMaximum, Pods{}, ""},
		"limited the other way":      {cpu(6, 60), atMaximum, ready, ""},
		"a surge":                    {cpu(120, 60), hpa{Desired: 10}, surging, ": 5 pods (1 more than its count) × 120% / 60% = 10"},
		"a share, in a surge": {
			queue(workload.TotalPerPod, 1000, 1000), hpa{Desired: 5}, surging,
			", within the 10% tolerance, so it asks for the 5 pods that there are, a rollout's surge included",
		},
		"a share goes by all pods":   {queue(workload.TotalPerPod, 2000, 1000), atMaximum, oneUnready, ": 4 pods × 2 / 1 = 8"},
		"a value goes by ready pods": {queue(workload.Total, 2000, 1000), atMaximum, oneUnready, ": 3 ready pods × 2 / 1 = 6"},
	} {
		a := test.status
		a.Current = 4
		a.Metrics = []workload.Metric{test.metric}
		got := Arithmetic(&a, &test.pods, Add(&a, &test.pods))
		if want := describeReading(&test.metric) + test.want; got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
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
		pods := allReady(8)
		if got := Restraint(&a, Add(&a, &pods)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEqualBoundsAreARestraint(t *testing.T) {
	hpa := &workload.Autoscaler{Current: 3, Desired: 3, Min: 3, Max: 3, Metrics: []workload.Metric{cpu(60, 60)}}
	if got := Restraint(hpa, Sum{}); got != "held at its minimum, which is also its maximum" {
		t.Errorf("got %q", got)
	}
}

func TestTheStatedLoadIsTheHighestAtWhichItShrinks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stated := regexp.MustCompile(`shrinks at (\d+)%`)
	for range 2000 {
		pods := 2 + random.Int32N(40)
		target := 10 + random.Int64N(90)
		at := func(load int64) *workload.Autoscaler {
			return &workload.Autoscaler{Current: pods, Desired: pods, Min: 1, Max: 100, Metrics: []workload.Metric{cpu(load, target)}}
		}
		ready := allReady(pods)
		match := stated.FindStringSubmatch(Arithmetic(at(target), &ready, Add(at(target), &ready)))
		load, err := strconv.ParseInt(match[1], 10, 32)
		atStated := estimate(at(load)).Count
		above := estimate(at(load + 1)).Count
		if err != nil || atStated >= pods || above != pods {
			t.Fatalf("%d pods with a target of %d%%: %d at %d%%, and %d just above", pods, target, atStated, load, above)
		}
	}
}
