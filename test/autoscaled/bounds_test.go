package autoscaled

import (
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestIntentsMoveTheBoundsAndGiveThemBack(t *testing.T) {
	ns := autoscaled(t, 3)
	before := hpaOf(ns, "web")
	ns.WantChange(0, "adopt web", apply.Unchanged, 3, 3)
	if intents := ns.ServiceScale("web").Spec.Intents; len(intents) > 0 || len(ns.Deployment("web").Annotations[v1alpha1.GenerationAnnotation]) > 0 {
		t.Errorf("adoption wrote the intents %v, or the Deployment", intents)
	}
	wantOwnBounds(t, ns, 2, 6)

	ns.WantChange(0, "set web --intent x --at-least 4 --dry-run=server", apply.Planned, 3, 4)
	wantOwnBounds(t, ns, 2, 6)
	c := ns.WantChange(0, "set web --intent x --at-least 4 --wait", apply.Scaled, 3, 4)
	rig.WantEqual(t, "bounds", *c.Bounds, inspect.Bounds{Autoscaler: "HPA web", Own: inspect.Range{Min: 2, Max: 6}, Current: inspect.Range{Min: 2, Max: 6}, Desired: inspect.Range{Min: 4, Max: 6}})
	wantBounds(t, ns, 4, 6)
	ledger := strings.Join(strings.Fields(ns.Do("explain web").WantExit(0).Stdout), " ")
	rig.WantIn(t, ledger, "(own bounds) 2 to 6", "x at least 4", "(in force) 4 to 6")

	user, proxy := ns.Proxied()
	user.Do("apply web").WantExit(0)
	rig.WantNoWrites(t, proxy)

	c = ns.WantChange(0, "set web --intent x --at-least 7", apply.Scaled, 4, 7)
	rig.WantIn(t, strings.Join(c.Warnings, "\n"), "7 is above its autoscaler's own maximum of 6")
	wantBounds(t, ns, 7, 7)
	ns.WantChange(0, "set web --intent x --at-most 1", apply.Scaled, 7, 1)
	wantBounds(t, ns, 1, 1)
	ns.Do("set web --intent more --percent 200").WantExit(2).WantStderr("--at-least 2")
	ns.WantChange(0, "unset web --intent x", apply.Scaled, 1, 2)
	wantOwnBounds(t, ns, 2, 6)
	rig.WantEqual(t, "the HPA's spec", hpaOf(ns, "web").Spec, before.Spec)
}

func TestUnderAFloorTheHPAFollowsARisingMetric(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 1), rig.LoadedHPA("web", 1, 8, 1))
	ns.WantChange(0, "set web --intent sale --at-least 3 --adopt --wait", apply.Scaled, 1, 3)
	setLoad(t, ns, 5)
	ns.WaitReplicas(web, 5)
	ns.WaitRollout("web")
	ns.WantChange(0, "apply web", apply.Unchanged, 5, 5)
	ns.Do("wait web --intent sale").WantExit(0)
	ns.AwaitFindings()

	ns.WantChange(0, "set web --intent budget --at-most 4", apply.Scaled, 5, 4)
	if report := ns.AwaitFindings(inspect.CodeAutoscalerAtLimit); report.HasProblem() {
		t.Errorf("a cap that holds is a problem: %+v", report.Findings)
	}
	ns.Do("release web").WantExit(0).WantStderr("budget (at most 4)")
	wantOwnBounds(t, ns, 1, 8)
	ns.WaitReplicas(web, 5)
}

func TestABoundThatItsOwnerChangesIsTheNewOwnBound(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 2))
	ns.Apply(hpaManifest("web", 2, 6), "--server-side")
	ns.Do("set web --intent x --at-least 4 --adopt").WantExit(0).WantStderr("--force-conflicts")

	ns.Apply(hpaManifest("web", 3, 7), "--server-side", "--force-conflicts")
	report := ns.Explain("web")
	outOfSync := slices.Index(rig.Codes(&report), inspect.CodeOutOfSync)
	if outOfSync < 0 {
		t.Fatalf("the findings are %+v", report.Findings)
	}
	rig.WantIn(t, report.Findings[outOfSync].Message, "HPA web has the bounds 3 to 7 but its intents give 4 to 7, since kubectl")
	ns.Do("wait web --timeout 0").WantExit(1).WantStdout("Without a controller, run apply")
	ns.WantChange(0, "apply web", apply.Unchanged, 4, 4)
	wantBounds(t, ns, 4, 7)
	ns.Do("unset web --intent x").WantExit(0)
	wantOwnBounds(t, ns, 3, 7)
}

func TestLiveBoundsThatAreAppliedAgainAreNotItsOwn(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 2))
	asFlux := []string{"--server-side", "--force-conflicts", "--field-manager", "kustomize-controller"}
	ns.Apply(hpaManifest("web", 2, 6), asFlux...)
	for _, end := range []string{"unset web --intent pin", "release web"} {
		ns.Do("set web --pin 1 --adopt").WantExit(0)
		ns.Apply(hpaManifest("web", 1, 1), asFlux...)
		ns.Do("apply web").WantExit(0)
		ns.Do(end).WantExit(0)
		wantOwnBounds(t, ns, 2, 6)
	}
}

func TestABoundIsGivenUpAsSoonAsItIsRestored(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 2))
	ns.Apply(hpaManifest("web", 2, 6), "--server-side")
	ns.Do("set web --intent floor --at-least 3 --adopt").WantExit(0)
	ns.Do("set web --intent cap --at-most 4").WantExit(0)
	ns.Do("unset web --intent floor").WantExit(0)
	// None of these applies is forced, so a conflict fails the test.
	ns.Apply(hpaManifest("web", 1, 4), "--server-side")
	ns.Do("set web --intent cap --at-most 3").WantExit(0)

	// A stop moves no bound.
	ns.Do("set web --intent cap --at-most 0").WantExit(0)
	ns.Apply(hpaManifest("web", 1, 9), "--server-side")
	ns.Do("unset web --intent cap").WantExit(0)
	wantOwnBounds(t, ns, 1, 9)
}

func TestOnlyItsOwnStopIsEnded(t *testing.T) {
	ns := adopted(t, 3)
	ns.WantChange(0, "set web --intent night --at-most 0 --wait", apply.Scaled, 3, 0)
	wantBounds(t, ns, 2, 6)
	if report := ns.Explain("web"); report.HasProblem() {
		t.Errorf("a stop is a problem: %+v", report.Findings)
	}
	ns.Scale(web, 2)
	ns.Do("apply web").WantExit(1).WantStdout("--overwrite")
	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 2, 0)

	// An HPA that is replaced loses its annotations.
	rig.Check(t, ns.Resource("hpa").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	ns.Create(rig.HPA("web", 2, 6))
	ns.WantChange(0, "unset web --intent night", apply.Scaled, 0, 3)
	wantOwnBounds(t, ns, 2, 6)

	ns.Scale(web, 0)
	ns.WantChange(0, "set web --intent night --at-most 0", apply.Unchanged, 0, 0)
	ns.WantChange(0, "unset web --intent night", apply.Unchanged, 0, 0)
	ns.WantChange(1, "set web --intent sale --at-least 4", apply.Skipped, 0, 4)
	wantOwnBounds(t, ns, 2, 6)
	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 0, 4)
}

func TestAStopOutlastsItsHPA(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ withHPA, withoutHPA string }{
		"stopped before it was deleted": {"set web --pin 0", "apply web"},
		"stopped while it was gone":     {"apply web", "set web --pin 0 --overwrite"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 3)
			ns.Do(c.withHPA).WantExit(0)
			rig.Check(t, ns.Resource("hpa").Delete(t.Context(), "web", metav1.DeleteOptions{}))
			ns.Do(c.withoutHPA).WantExit(0)
			ns.Create(rig.HPA("web", 2, 6))
			ns.WantChange(0, "release web --dry-run", apply.Planned, 0, 3)
			ns.WantChange(0, "unset web --intent pin --wait", apply.Scaled, 0, 3)
			wantOwnBounds(t, ns, 2, 6)
		})
	}
}

func TestABaselineOf0IsNoStopForANewHPAToEnd(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 1))
	ns.Do("set web --intent steady --replicas 0 --adopt").WantExit(0)
	ns.Create(rig.HPA("web", 2, 6))
	ns.WantChange(0, "apply web", apply.Unchanged, 0, 0)
}

func TestWhatCannotBeSteeredIsWithheld(t *testing.T) {
	ns := adopted(t, 3)
	wantWithheld := func(line, reason string) {
		t.Helper()
		if c := ns.Change(1, line); c.Outcome != apply.Skipped || c.Reason != reason {
			t.Errorf("%s: got %s, %s: %s", line, c.Outcome, c.Reason, c.Message)
		}
		wantBounds(t, ns, 2, 6)
		ns.WantReplicas(web, 3)
	}
	second := rig.HPA("web", 1, 9)
	second.Name = "second"
	ns.Create(second)
	wantWithheld("set web --pin 1", "MultipleAutoscalers")
	rig.Check(t, ns.Resource("hpa").Delete(t.Context(), "second", metav1.DeleteOptions{}))

	ns.Patch("hpa/web", `{"metadata":{"annotations":{"servicescale.dev/bounds":"{\"own\":{\"max\":6},\"later\":1}"}}}`)
	wantWithheld("apply web", "AutoscalerUnsupported")
	ns.Do("release web").WantExit(2).WantStderr("cannot be read")
	ns.Patch("hpa/web", `{"metadata":{"annotations":null}}`)

	// Someone who cannot see the HPA must not take the workload for a plain one.
	blind := ns.Restricted(rig.Allow("*", "deployments,deployments/scale,replicasets,servicescales,servicescales/status"))
	if c := blind.Change(0, "set web --pin 1"); c.Outcome != apply.Deferred || c.To != nil {
		t.Errorf("got %+v", c)
	}
	blind.Do("release web").WantExit(2).WantStderr("horizontalpodautoscalers could not be read")
	ns.WantReplicas(web, 3)

	rig.Check(t, ns.Resource("hpa").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	ns.Do("apply web").WantExit(1).WantStdout("the autoscaler that kept it at 3 is gone")
	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 3, 1)
}

func TestABrokenListOfHPAsIsNoDenial(t *testing.T) {
	ns := adopted(t, 3)
	ns.Patch(web, `{"metadata":{"labels":{"tier":"0"}}}`)
	user, proxy := ns.Proxied()
	mend := proxy.Hook(faultproxy.On("list", "horizontalpodautoscalers"), faultproxy.Fail(500))
	for _, line := range []string{"set web --pin 5 --dry-run=server", "wait web", "set web --pin 5", "apply web"} {
		user.Do(line).WantExit(2).WantStderr("it is autoscaled, and horizontalpodautoscalers could not be read", "try again")
	}
	for line, stdin := range map[string]string{
		"apply web":                   "",
		"apply -f -":                  `{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`,
		"failover - -n " + ns.Name:    plan,
		"failback west -n " + ns.Name: "",
	} {
		user.WithStdin(stdin).Do(line+" --dry-run=client").WantExit(0).WantStderr("horizontalpodautoscalers could not be read", "leaves out what an autoscaler does")
	}
	ns.WantReplicas(web, 3)
	mend()
	user.WantChange(0, "set web --pin 5", apply.Scaled, 3, 5)
}

func TestAFailoverWarnsWhenALaterListOfHPAsBreaks(t *testing.T) {
	ns := autoscaled(t, 3)
	ns.Patch(web, `{"metadata":{"labels":{"tier":"0"}}}`)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "horizontalpodautoscalers").After(1), faultproxy.Fail(500))
	user.WithStdin(plan).Do("failover - --adopt -n " + ns.Name).WantExit(2).WantStderr("leaves out what an autoscaler does")
}

func TestADenialOfHPAsHidesNoBrokenListOfScaledObjects(t *testing.T) {
	ns := underKEDA(t, 3, "minReplicaCount: 2, maxReplicaCount: 6")
	ns.Do("adopt web").WantExit(0)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "horizontalpodautoscalers"), faultproxy.Fail(403))
	proxy.Hook(faultproxy.On("list", "scaledobjects"), faultproxy.Fail(500))
	user.Do("set web --pin 5").WantExit(2).WantStderr("it is autoscaled, and scaledobjects could not be read")
	ns.WantReplicas(web, 3)
}

func TestBoundsThatAdmissionChangesAreNotTakenForItsOwn(t *testing.T) {
	ns := adopted(t, 2)
	rig.Admit(ns, "horizontalpodautoscalers", func(hpa *autoscalingv2.HorizontalPodAutoscaler) *admissionv1.AdmissionResponse {
		switch {
		case hpa.Spec.MaxReplicas > 6:
			return rig.Denied(403, "no more than 6")
		case *hpa.Spec.MinReplicas > 3:
			return rig.Replaced("/spec/minReplicas", 3)
		}
		return rig.Allowed()
	})
	ns.Do("set web --pin 7").WantExit(2).WantStderr("no more than 6")
	ns.WantReplicas(web, 2)
	ns.Do("set web --pin 5").WantExit(2).WantStderr("admission changed the bounds")
	ns.Do("wait web").WantExit(1).WantStdout("admission changed the bounds")
	ns.Do("unset web --intent pin").WantExit(0)
	wantOwnBounds(t, ns, 2, 6)
}

func TestBoundsThatAreLeftBehindAreFoundAndReleased(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do("set web --pin 3").WantExit(0)
	rig.Check(t, ns.Resource("servicescale").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	rig.WantIn(t, ns.Do("explain web").WantExit(0).Stdout, "OutOfSync", "servicescale release deployment/web")
	ns.Do("release --all").WantExit(0).WantStdout("its own bounds of 2 to 6 again")
	wantOwnBounds(t, ns, 2, 6)
	ns.WantReplicas(web, 3)
}

func TestEveryKindIsScaledWithinItsBounds(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.StatefulSet("sts", 1), rig.ReplicaSet("rs", 1), rig.ReplicationController("rc", 1), rig.CloneSet("v1alpha1", "clone", 1), rig.Rollout("canary", 1))
	for name, target := range map[string][2]string{
		"sts": {"apps/v1", "StatefulSet"}, "rs": {"apps/v1", "ReplicaSet"}, "rc": {"v1", "ReplicationController"},
		"clone": {"apps.kruise.io/v1alpha1", "CloneSet"}, "canary": {"argoproj.io/v1alpha1", "Rollout"},
	} {
		hpa := rig.HPA(name, 1, 3)
		hpa.Spec.ScaleTargetRef.APIVersion, hpa.Spec.ScaleTargetRef.Kind = target[0], target[1]
		ns.Create(hpa)
	}
	for _, step := range []struct {
		line string
		want int32
	}{{"set --all --adopt --pin 0 --wait", 0}, {"unset --all --intent pin --wait", 1}} {
		changes := rig.Items[apply.Change](ns.Do(step.line + " -o json").WantExit(0))
		for _, c := range changes {
			ns.WantReplicas(c.Ref().String(), step.want)
		}
		rig.WantEqual(t, "workloads", len(changes), 5)
	}
	for _, name := range []string{"sts", "rs", "rc", "clone", "canary"} {
		rig.Check(t, checkNoTrace(ns, "hpa/"+name))
	}
}
