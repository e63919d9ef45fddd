package autoscaled

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func waitSucceeded(t *testing.T, ns *rig.Namespace, count int32) {
	t.Helper()
	rig.Eventually(t, func() error {
		if s := ns.ServiceScale("web"); s.Status.ObservedGeneration != s.Generation || s.Status.WorkflowStatus != v1alpha1.WorkflowSucceeded || *s.Status.DesiredReplicas != count {
			return fmt.Errorf("the status is %+v, want Succeeded at %d", s.Status, count)
		}
		return nil
	})
}

func TestTheControllerNeverUndoesAnAutoscalersWrite(t *testing.T) {
	ns := autoscaled(t, 2)
	startController(t, ns)
	ns.Do("adopt web --autoscaler").WantExit(0)
	// Its manifest, which still targets the Deployment, is applied again.
	ns.Apply(hpaManifest("web", 4, 6))
	ns.WaitReplicas(web, 4)
	waitSucceeded(t, ns, 4)
	ns.Scale(web, 5)
	waitSucceeded(t, ns, 5)
	events, err := ns.Client.CoreV1().Events(ns.Name).List(t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.kind=ServiceScale"})
	rig.Check(t, err)
	if len(events.Items) > 0 {
		t.Errorf("the controller recorded: %s", events.Items[0].Message)
	}

	// Pointed at the ServiceScale again, it does not fall back to its old number.
	ns.Patch("hpa/web", `{"spec":{"scaleTargetRef":{"apiVersion":"servicescale.dev/v1alpha1","kind":"ServiceScale"}}}`)
	ns.WaitReplicas("servicescale/web", 5)
	waitSucceeded(t, ns, 5)
}

func TestTheControllerKeepsTheBoundsUntilTheIntentExpires(t *testing.T) {
	ns := adopted(t, 2)
	controller := startController(t, ns)
	ns.Do("set web --intent sale --at-least 4 --reconcile=false --wait").WantExit(0)
	wantBounds(t, ns, 4, 6)
	ns.PatchByHand("hpa/web", `{"spec":{"minReplicas":3}}`)
	rig.Eventually(t, func() error { return checkBounds(ns, 4, 6) })

	// A tool that resets them again and again is not fought for ever.
	rig.Eventually(t, func() error {
		if strings.Contains(controller.Stderr(), "WritersFighting") {
			return nil
		}
		ns.PatchByHand("hpa/web", `{"spec":{"minReplicas":3}}`)
		return errors.New("the controller has not backed off")
	})
	ns.Do("set web --intent sale --at-least 5 --for 1s --reconcile=false").WantExit(0)
	rig.Eventually(t, func() error {
		if s := ns.ServiceScale("web"); s.Status.ObservedGeneration != s.Generation {
			return errNotYet
		}
		return errors.Join(checkBounds(ns, 3, 6), checkNoTrace(ns, "hpa/web"))
	})
}

func TestAnAutoscalerThatCannotReadItsServiceScaleIsNotSucceeded(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 4)
	hpa := rig.HPA("web", 2, 6)
	hpa.Spec.ScaleTargetRef.APIVersion, hpa.Spec.ScaleTargetRef.Kind = "servicescale.dev/v9", "ServiceScale"
	ns.Create(hpa)
	ns.Apply(`{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web},
  spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {steady: {replicas: 1}}}}`)
	rig.Eventually(t, func() error {
		if len(hpaOf(ns, "web").Status.Conditions) == 0 {
			return errNotYet
		}
		return nil
	})
	ns.AwaitFindings(inspect.CodeAutoscalerNotReady)
	ns.Do("wait web --timeout 0").WantExit(1).WantStdout("has yet to be given a count to start from")
	ns.Do("apply web --dry-run").WantExit(0).WantStdout("would be seeded at 4")
	if c := ns.Change(0, "apply web"); *c.To != 4 {
		t.Errorf("got %+v", c)
	}
	ns.WantReplicas(web, 4)
	ns.Do("apply web --wait").WantExit(0)
}
