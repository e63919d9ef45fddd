package screen

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The refusals are the planner's own, so that this fails if one is reworded and fieldsForFlags is not.
func TestARefusalOfTheFormNamesNoFlag(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	three := new(int32(3))
	inAnHour := new(metav1.NewTime(now.Add(time.Hour)))
	for name, tc := range map[string]struct {
		// stored is the intent "deploy".
		stored v1alpha1.Intent
		name   string
		set    v1alpha1.Intent
	}{
		"a tie":                  {v1alpha1.Intent{Replicas: three}, "oncall", v1alpha1.Intent{Replicas: three}},
		"a tie of pins":          {v1alpha1.Intent{Replicas: three, Priority: intent.PinPriority}, "oncall", v1alpha1.Intent{Replicas: three, Priority: intent.PinPriority}},
		"the baseline replaced":  {v1alpha1.Intent{Replicas: three}, "deploy", v1alpha1.Intent{AtLeast: three}},
		"the baseline would end": {v1alpha1.Intent{Replicas: three}, "deploy", v1alpha1.Intent{Replicas: three, ExpiresAt: inAnHour}},
		"a sum with no baseline": {v1alpha1.Intent{AtLeast: three}, "oncall", v1alpha1.Intent{Add: three}},
	} {
		view := inventory.New(inventory.Origin{Live: true}, now)
		web := &workload.Workload{Replicas: 3}
		web.Ref = workload.Deployment.Ref("shop", "web")
		view.Put(web)
		stored := &workload.ServiceScale{}
		stored.Ref = workload.ServiceScaleKind.Ref("shop", "web")
		stored.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
		stored.Spec.Intents = map[string]v1alpha1.Intent{"deploy": tc.stored}
		view.Put(stored)

		_, err := plan.Set(view, stored, tc.name, tc.set, plan.Options{})
		if err == nil || !strings.Contains(err.Error(), " --") {
			t.Errorf("%s: got %v, want a refusal that names a flag", name, err)
			continue
		}
		if reworded := fieldsForFlags.Replace(err.Error()); strings.Contains(reworded, "--") {
			t.Errorf("%s: the form has no flags, and says %q", name, reworded)
		}
	}
}
