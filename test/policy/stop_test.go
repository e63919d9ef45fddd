package policy

import (
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAStopKeepsAScaledObjectPaused(t *testing.T) {
	ns := begin(t)
	const pause = "autoscaling.keda.sh/paused-replicas"
	for name, test := range map[string]struct {
		allowed limits
		want    string
	}{
		"a stop":                      {stop, "0"},
		"the owner's, beside a floor": {floor(1), ""},
	} {
		o := held(t, ns, scaledObject, "3 30", test.allowed, "3 30")
		o.patch(v1alpha1.FieldManager, `{metadata: {annotations: {`+pause+`: "0"}}}`)
		kubectlReplace(o, "3 30")
		rig.WantEqual(t, "the pause of "+name, o.stored.GetAnnotations()[pause], test.want)
	}
}

func TestAStopKeepsScaleUpDisabled(t *testing.T) {
	ns := begin(t)
	const metrics = `, metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: "1"}}}]`
	wakes := hpaV2
	wakes.rest += metrics
	withBehavior := wakes
	withBehavior.rest += `, behavior: {scaleUp: {selectPolicy: Min}, scaleDown: {stabilizationWindowSeconds: 7}}`
	for name, test := range map[string]struct {
		deployed kind
		allowed  limits
		want     autoscalingv2.ScalingPolicySelect
	}{
		"no behavior":    {wakes, stop, autoscalingv2.DisabledPolicySelect},
		"a behavior":     {withBehavior, stop, autoscalingv2.DisabledPolicySelect},
		"autoscaling/v1": {hpaV1, stop, autoscalingv2.DisabledPolicySelect},
		"no stop":        {withBehavior, floor(0), autoscalingv2.MinChangePolicySelect},
	} {
		o := held(t, ns, wakes, "0 30", test.allowed, "0 30")
		o.patch(v1alpha1.FieldManager, `{spec: {behavior: {scaleUp: {selectPolicy: Disabled}}}}`)
		o.kind = test.deployed
		o.client = cluster.Dynamic.Resource(o.resource()).Namespace(ns.Name)
		// The manifest in autoscaling/v1 has no metric that allows a minimum of 0.
		kubectlReplace(o, "1 20")
		spec := rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/"+o.name).Spec
		if spec.Behavior == nil || spec.MaxReplicas != 20 {
			t.Fatalf("%s: got %+v", name, spec)
		}
		rig.WantEqual(t, name, *spec.Behavior.ScaleUp.SelectPolicy, test.want)
	}
}
