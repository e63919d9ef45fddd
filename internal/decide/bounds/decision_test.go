package bounds

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func repointedHPA(t *testing.T) *workload.Autoscaler {
	t.Helper()
	return decode[*workload.Autoscaler](t, "autoscaling/v2", "HorizontalPodAutoscaler", `
metadata: {name: repointed}
spec: {scaleTargetRef: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: web}, minReplicas: 3, maxReplicas: 30}`)
}

// setAutoscaledReason gives the status the condition Autoscaled, unless the reason is empty.
func setAutoscaledReason(serviceScale *workload.ServiceScale, reason string) {
	if reason != "" {
		serviceScale.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAutoscaled, Reason: reason}}
	}
}

// modesOf names the fields of a decision that say how its workload is autoscaled.
func modesOf(d *Decision) string {
	var modes []string
	for name, isSet := range map[string]bool{
		"BoundsPlan":  d.BoundsPlan != nil,
		"Conflicting": d.ConflictingAutoscalers != nil,
		"Unread":      d.Unread != nil,
		"Repointed":   d.Repointed != nil,
	} {
		if isSet {
			modes = append(modes, name)
		}
	}
	return strings.Join(modes, " and ")
}

func TestHowAWorkloadIsAutoscaled(t *testing.T) {
	direct := hpa(t, "minReplicas: 3, maxReplicas: 30")
	kedasHPA := hpa(t, "minReplicas: 3, maxReplicas: 30")
	kedasHPA.ScaledObject = "unread"
	type objects = []workload.Object
	for name, c := range map[string]struct {
		autoscalers objects
		reason      string
		want        string
	}{
		"no autoscaler":                 {nil, "", ""},
		"one on the workload":           {objects{direct}, "", "BoundsPlan"},
		"one on the ServiceScale":       {objects{repointedHPA(t)}, "", "Repointed"},
		"one on each":                   {objects{direct, repointedHPA(t)}, "", "Conflicting"},
		"only the status shows one":     {nil, ReasonOwnBounds, "Unread"},
		"its ScaledObject was not read": {objects{kedasHPA}, "", "Unread"},
	} {
		t.Run(name, func(t *testing.T) {
			serviceScale := serviceScaleWith(t, "steady: {replicas: 8}")
			setAutoscaledReason(serviceScale, c.reason)
			view := viewOf(serviceScale, 5, c.autoscalers...)
			d := Decide(view, serviceScale, view.Now())
			if got := modesOf(&d); got != c.want || d.Resolution.Count != 8 {
				t.Errorf("got %q and a count of %d, want %q and 8", got, d.Resolution.Count, c.want)
			}
		})
	}
}

func TestTheCountThatARepointedAutoscalerStartsFrom(t *testing.T) {
	const none = -1
	for name, c := range map[string]struct {
		intents, reason string
		live, want      int32
	}{
		"no intent":                     {"", "", 5, 5},
		"it has written its intent":     {"autoscaler: {replicas: 2}", "", 5, none},
		"a lower count from before":     {"autoscaler: {replicas: 2}", ReasonOwnBounds, 5, 5},
		"a higher count from before":    {"autoscaler: {replicas: 9}", ReasonOwnBounds, 5, none},
		"the reconciler had stopped it": {"", ReasonStopped, 0, 3},
		"someone else had stopped it":   {"", "", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			serviceScale := serviceScaleWith(t, c.intents)
			setAutoscaledReason(serviceScale, c.reason)
			view := viewOf(serviceScale, c.live, repointedHPA(t))
			d := Decide(view, serviceScale, view.Now())
			if got := ptr.Deref(d.InitialAutoscalerCount, none); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}
