package live

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestOnlyAChangeOfSpecMakesAWorkloadUrgent(t *testing.T) {
	ref := web(3).Ref
	scaledBy := func(manager string) *workload.Workload {
		w := web(4, workload.FieldOwner{Manager: manager, ViaScale: true})
		w.Generation++
		return w
	}
	hpa := func(maximum int32) *workload.Autoscaler {
		autoscaler := &workload.Autoscaler{Target: ref, Min: 1, Max: maximum}
		autoscaler.Ref = workload.HPAKind.Ref("shop", "web")
		autoscaler.Bounds.Max = &maximum
		return autoscaler
	}
	adopted := &workload.ServiceScale{}
	adopted.Ref = workload.ServiceScaleKind.Ref("shop", "web")
	adopted.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: web(3).APIVersion, Kind: ref.Kind, Name: ref.Name}
	for name, tc := range map[string]struct {
		object   workload.Object
		isUrgent bool
	}{
		"a person's scale":    {scaledBy("kubectl"), true},
		"moved bounds":        {hpa(5), true},
		"an adoption":         {adopted, true},
		"the HPA's own scale": {scaledBy("kube-controller-manager"), false},
		"the HPA's status":    {hpa(9), false},
		"its own status":      {refused("no"), false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, web(3), hpa(9))
			s.put(tc.object)
			if got := s.urgent(s.now).Has(ref); got != tc.isUrgent {
				t.Errorf("urgent: %t, want %t", got, tc.isUrgent)
			}
			if later := s.urgent(s.now.Add(time.Minute)); len(later) > 0 {
				t.Errorf("still urgent after a minute: %v", later)
			}
		})
	}
}
