package owners

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// An HPA with a minimum of 0 is still on while its workload is at 0, so it would end a stop for load.

// setLoad makes the metric of an HPA from scaleToZeroHPA ask for this many pods.
func (f *fixture) setLoad(pods int) {
	f.t.Helper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, standin.MetricAnnotation, strconv.Itoa(pods*standin.MetricValue))
	_, err := f.Client.CoreV1().Namespaces().Patch(f.t.Context(), f.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	rig.Check(f.t, err)
}

// scaleToZeroHPA returns the manifest of an HPA of 0 to 5. behavior may be nil.
func (f *fixture) scaleToZeroHPA(behavior *autoscalingv2.HorizontalPodAutoscalerBehavior) string {
	hpa := rig.LoadedHPA("web", 0, 5, 1)
	hpa.APIVersion = "autoscaling/v2"
	hpa.Kind = "HorizontalPodAutoscaler"
	hpa.Spec.Behavior = behavior
	return toJSON(f.t, hpa)
}

func ownScaleUp() *autoscalingv2.HorizontalPodAutoscalerBehavior {
	return &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: &autoscalingv2.HPAScalingRules{
		SelectPolicy: new(autoscalingv2.MinChangePolicySelect),
		Policies:     []autoscalingv2.HPAScalingPolicy{{Type: autoscalingv2.PodsScalingPolicy, Value: 9, PeriodSeconds: 1}},
	}}
}

func ownScaleDown() *autoscalingv2.HorizontalPodAutoscalerBehavior {
	return &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(1))}}
}

// stopUnderLoad stops the workload, gives it a load of 3, and checks that it stays at 0.
func (f *fixture) stopUnderLoad() {
	f.t.Helper()
	f.must("set web --adopt --intent maintenance --at-most 0")
	versions := rig.Record[appsv1.Deployment](f.Namespace, web)
	f.setLoad(3)
	isLimited := func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return c.Type == autoscalingv2.ScalingLimited && c.Reason == "ScaleUpLimit"
	}
	// From Kubernetes 1.37, an HPA is off at a 0 that it did not set itself.
	isOff := func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool { return c.Reason == "ScalingDisabled" }
	rig.Eventually(f.t, func() error {
		conditions := f.hpa().Status.Conditions
		f.WantReplicas(web, 0)
		if !slices.ContainsFunc(conditions, isLimited) && !slices.ContainsFunc(conditions, isOff) {
			return errors.New("the HPA has not seen the load")
		}
		return nil
	})
	for _, version := range versions.Versions() {
		rig.WantEqual(f.t, "the count during the stop", *version.Object.Spec.Replicas, 0)
	}
}

func TestStopHoldsUnderAnAutoscalerThatScalesToZero(t *testing.T) {
	t.Parallel()
	loads := map[string]int{"idle": 0, "running": 2}
	behaviors := map[string]*autoscalingv2.HorizontalPodAutoscalerBehavior{"no behavior": nil, "own behavior": ownScaleUp()}
	enders := map[string]func(*fixture){
		// Without --wait, the marks stay for a later reconcile if the Deployment controller is slow to act.
		"unset":   func(f *fixture) { f.must("unset web --intent maintenance --wait") },
		"release": func(f *fixture) { f.must("release web") },
		"deletion": func(f *fixture) {
			f.startController()
			f.remove("servicescale/web")
		},
	}
	for state, load := range loads {
		for kind, behavior := range behaviors {
			for ender, end := range enders {
				t.Run(state+", "+kind+", "+ender, func(t *testing.T) {
					f := newFixture(t)
					f.setLoad(load)
					f.Deploy("web", 1)
					serverSideApply.deploy(f, f.scaleToZeroHPA(behavior))
					f.WaitReplicas(web, int32(load))
					own := f.hpa().Spec

					f.stopUnderLoad()
					end(f)
					f.WaitReplicas(web, 3)
					rig.Eventually(t, f.checkNoMarks)
					rig.WantEqual(t, "the HPA's spec", f.hpa().Spec, own)
				})
			}
		}
	}
}

func TestBehaviorDeployedDuringAStopIsKept(t *testing.T) {
	t.Parallel()
	behaviors := map[string]*autoscalingv2.HorizontalPodAutoscalerBehavior{"none": nil, "scale-up": ownScaleUp(), "scale-down": ownScaleDown()}
	for name, behavior := range behaviors {
		t.Run(name, func(t *testing.T) {
			eachTool(t, []deployTool{serverSideApply, argoCD}, func(f *fixture, deploy func(string)) {
				// With no load, the HPA has no cause to end the stop between the deploy and the reconcile.
				f.setLoad(0)
				f.Deploy("web", 0)
				deploy(f.scaleToZeroHPA(nil))
				f.must("set web --adopt --intent maintenance --at-most 0")

				deploy(f.scaleToZeroHPA(behavior))
				f.wantHeld(0)
				rig.WantEqual(f.t, "the scale-up policy", *f.hpa().Spec.Behavior.ScaleUp.SelectPolicy, autoscalingv2.DisabledPolicySelect)

				f.must("unset web --intent maintenance")
				f.wantNoMarks()
				rig.WantEqual(f.t, "the HPA's behavior", f.hpa().Spec.Behavior, f.defaulted(behavior))
			})
		})
	}
}

// defaulted returns a behavior as the server stores it.
func (f *fixture) defaulted(behavior *autoscalingv2.HorizontalPodAutoscalerBehavior) *autoscalingv2.HorizontalPodAutoscalerBehavior {
	f.t.Helper()
	hpa := rig.HPA("other", 1, 2)
	hpa.Spec.Behavior = behavior
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	hpa, err := f.Client.AutoscalingV2().HorizontalPodAutoscalers(f.Name).Create(f.t.Context(), hpa, dryRun)
	rig.Check(f.t, err)
	return hpa.Spec.Behavior
}

func TestOwnersDisabledScaleUpOutlastsAStop(t *testing.T) {
	f := newFixture(t)
	behavior := ownScaleUp()
	behavior.ScaleUp.SelectPolicy = new(autoscalingv2.DisabledPolicySelect)
	f.setLoad(1)
	f.Deploy("web", 1)
	f.Apply(f.scaleToZeroHPA(behavior))
	own := f.hpa().Spec
	f.stopUnderLoad()
	f.must("unset web --intent maintenance")
	f.wantNoMarks()
	rig.WantEqual(t, "the HPA's spec", f.hpa().Spec, own)
}
