package live

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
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
			if got := s.urgent(s.now).Has(ref); got != tc.isUrgent {
				t.Error("asking what is urgent changed the tracker, which the polls only lock for reading")
			}
		})
	}
}

func TestOnlyAnOverrideThatAwaitsAManifestStaysUrgent(t *testing.T) {
	for name, tc := range map[string]struct {
		override override.Override
		isUrgent bool
	}{
		"an undo":             {override.Override{Name: v1alpha1.IntentUndo}, true},
		"the fix of a drop":   {override.Override{Name: "oncall", Withheld: "OverwriteWithheld"}, true},
		"a floor for a month": {override.Override{Name: "sale"}, false},
	} {
		s := newScene(t, web(3))
		s.reported[web(3).Ref].overrides = []override.Override{tc.override}
		if got := s.urgent(s.now.Add(time.Hour)).Has(web(3).Ref); got != tc.isUrgent {
			t.Errorf("%s: urgent: %t, want %t", name, got, tc.isUrgent)
		}
	}
}
