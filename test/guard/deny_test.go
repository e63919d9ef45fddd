package guard

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestDeny(t *testing.T) {
	needsPolicies(t)
	cluster.Namespace(t).Do("install --guard deny").WantExit(0)
	for name, test := range map[string]func(*testing.T, *rig.Namespace){
		"a direct scale":          refusesADirectScale,
		"a cut":                   refusesACutAndSuggestsNoPin,
		"every kind":              refusesEveryKind,
		"a deploy":                refusesADeployWithAnotherCount,
		"a Helm upgrade":          refusesAHelmUpgrade,
		"a person, autoscaled":    refusesAPersonOnAnAutoscaledWorkload,
		"a write with no manager": refusalOfOurOwnWriteIsReported,
		"break-glass":             passesBreakGlass,
		"a failover":              passesAFailover,
		"the controller":          passesTheController,
		"heal and a rollout":      passesHealAndARollout,
		"an HPA":                  passesAnHPA,
		"a new autoscaler":        passesAnAutoscalerThatNoReconcileHasSeen,
		"its own controller":      passesAWorkloadsOwnController,
		"suspended or released":   passesASuspendedOrReleasedWorkload,
		"at rest":                 passesAWorkloadAtRest,
		"no ServiceScale":         passesAWorkloadWhoseServiceScaleIsGone,
		"a copied label":          passesAWorkloadWithAnothersLabel,
		"not in charge":           passesWhatAServiceScaleDoesNotSize,
		"an exempt namespace":     passesAnExemptNamespace,
	} {
		t.Run(name, func(t *testing.T) { test(t, cluster.Parallel(t)) })
	}
}
