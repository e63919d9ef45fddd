package workload

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhetherAWorkloadIsShortOfPods(t *testing.T) {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	for name, test := range map[string]struct {
		workload            Workload
		isShort, mayBeShort bool
	}{
		"all are ready":              {Workload{Replicas: 2, Current: 2, Ready: 2}, false, false},
		"one is missing":             {Workload{Replicas: 2, Current: 1, Ready: 1}, true, true},
		"a surge pod is unready":     {Workload{Replicas: 2, Current: 3, Ready: 2}, true, true},
		"one is on standby":          {Workload{Replicas: 2, Current: 3, Ready: 2, Standby: 1}, false, false},
		"stopped":                    {Workload{Current: 1}, false, false},
		"being deleted":              {Workload{Replicas: 2, Meta: Meta{Deleting: true}}, false, false},
		"a Rollout's counters froze": {Workload{Replicas: 2, Current: 2, Ready: 2, Available: 1, Rollout: &RolloutState{}}, false, true},
		"only its pods can tell":     {Workload{Replicas: 2, ReadinessUnknown: true, PodSelector: selector}, false, true},
		"its pods cannot be found":   {Workload{Replicas: 2, ReadinessUnknown: true}, false, false},
		"a manifest, which has none": {*(&Workload{Replicas: 2, PodSelector: selector}).FromFile(), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, test.workload.IsShort(), test.isShort)
			wantEqual(t, test.workload.MayBeShort(), test.mayBeShort)
		})
	}
}

func TestKindCalled(t *testing.T) {
	for word, want := range map[string]*Kind{
		"deploy":               Deployment,
		"Deployment":           Deployment,
		"deployments.apps":     Deployment,
		"deployments.v1.apps":  Deployment,
		"deployments.v2.apps":  nil,
		"rollouts.argoproj.io": Rollout,
		"rollouts.kruise.io":   nil,
		"servicescale":         ServiceScaleKind,
		"hpa":                  nil,
	} {
		if got := KindCalled(word); got != want {
			t.Errorf("%s: got %v, want %v", word, got, want)
		}
	}
}
