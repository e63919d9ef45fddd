package diff_test

import (
	"fmt"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const web = "deployment/web"

// wantOne returns the prediction for the only workload.
func wantOne(t *testing.T, user *rig.User, manifests string, outcome diff.Outcome, parts ...string) diff.Diff {
	t.Helper()
	exit := 0
	if (&diff.Diff{Outcome: outcome}).Fails(diff.FailOnAny) {
		exit = 1
	}
	d := predict(user, exit, manifests)[0]
	rig.WantIn(t, d.Message, parts...)
	if d.Outcome != outcome {
		t.Fatalf("got %s, want %s: %s", d.Outcome, outcome, d.Message)
	}
	return d
}

func viewer(ns *rig.Namespace) *rig.User {
	return ns.Restricted(rig.Allow("get,list", "deployments,replicasets,statefulsets,replicationcontrollers,clonesets,rollouts,horizontalpodautoscalers,scaledobjects,servicescales"))
}

func TestAChartThatResetsTheCountAndOneThatDoesNot(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		careless := workload("Deployment", "web", "3") + hpa("minReplicas: 3, maxReplicas: 30")
		wantOne(t, ns.User, careless, diff.Created)
		a.apply(ns, careless).WantExit(0)
		ns.Scale(web, 20)
		user, proxy := ns.Proxied()
		if a.isServerSide() {
			wantOne(t, user, careless, diff.Conflict, "Take replicas out of the manifest now")
		} else {
			user.WithStdin(careless).Do("diff -f -").WantExit(1).WantStdout("20     3", "Changed", "HPA web then follows its metrics between 3 and 30", "drops it to 1")
		}
		rig.WantNoWrites(t, proxy)

		good := workload("Deployment", "web", "") + hpa("minReplicas: 3, maxReplicas: 30")
		a.apply(ns, good).WantExit(0)
		if !a.isServerSide() {
			// The HPA's answer to the drop to 1 must not land after the scale.
			ns.WaitReplicas(web, 3)
		}
		ns.Scale(web, 20)
		good = strings.Replace(good, "image: app", `image: "app:2"`, 1)
		if result := user.WithStdin(good).Do("diff -f -").WantExit(0); result.Stdout+result.Stderr != "" {
			t.Errorf("it is not silent:\n%s", result)
		}
		if a.applier == nextapply.Helm3 {
			wantOne(t, viewer(ns), good, diff.Unknown, "list Secrets", "default of 1")
		} else {
			wantOne(t, viewer(ns), good, diff.Unchanged)
		}
		a.apply(ns, good).WantExit(0)
		ns.WantReplicas(web, 20)
	})
}

func TestACountFromLookupIsUnknown(t *testing.T) {
	ns := cluster.Parallel(t)
	chart := workload("Deployment", "web", `{{ dig "spec" "replicas" 3 (lookup "apps/v1" "Deployment" .Release.Namespace "web") }}`)
	helm3.apply(ns, chart).WantExit(0)
	ns.Scale(web, 20)
	wantOne(t, ns.User, ns.Helm(helm3.helm, "template", "shop", ns.Chart(chart)).WantExit(0).Stdout, diff.Unknown, "lookup", "--dry-run=server")
	wantOne(t, ns.User, ns.Helm(helm3.helm, "template", "shop", ns.Chart(chart), "--dry-run=server").WantExit(0).Stdout, diff.Unchanged)
}

func boundsOf(ns *rig.Namespace) string {
	spec := rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web").Spec
	return fmt.Sprintf("%d to %d", *spec.MinReplicas, spec.MaxReplicas)
}

func TestBounds(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		chart := func(bounds string) string { return workload("Deployment", "web", "") + hpa(bounds) }
		a.apply(ns, chart("minReplicas: 3, maxReplicas: 30")).WantExit(0)
		ns.WaitReplicas(web, 3)
		ns.Scale(web, 20)

		wantOne(t, ns.User, chart("maxReplicas: 30"), diff.Unchanged, "1 to 30 in place of 3 to 30")
		a.apply(ns, chart("maxReplicas: 30")).WantExit(0)
		rig.WantEqual(t, "bounds", boundsOf(ns), "1 to 30")

		lowered := chart("minReplicas: 2, maxReplicas: 10")
		d := wantOne(t, ns.User, lowered, diff.Changed, "then takes it to 10")
		rig.WantEqual(t, "to and next", []int32{*d.To, *d.Next}, []int32{20, 10})
		a.apply(ns, lowered).WantExit(0)
		ns.WaitReplicas(web, 10)

		ns.Do("set web --adopt --intent failover-west --at-least 8").WantExit(0)
		if cluster.HasHold() {
			wantOne(t, ns.User, lowered, diff.Unchanged, "holds it at 8")
			a.apply(ns, lowered).WantExit(0)
			rig.WantEqual(t, "bounds", boundsOf(ns), "8 to 10")
			return
		}
		if a.isServerSide() {
			wantOne(t, ns.User, lowered, diff.Conflict, "minReplicas", "its ServiceScale owns")
			a.apply(ns, lowered).WantExit(1)
			rig.WantIn(t, predict(ns.User, 1, lowered, "--force-conflicts")[0].Message, "undoes the intents in force")
			a.apply(ns, lowered, "--force-conflicts").WantExit(0)
		} else {
			wantOne(t, ns.User, lowered, diff.Changed, "2 to 10 in place of 8 to 10", "undoes the intents in force")
			a.apply(ns, lowered).WantExit(0)
		}
		rig.WantEqual(t, "bounds", boundsOf(ns), "2 to 10")
	})
}

func TestAMinimumThatWasPatchedIn(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		chart := func(bounds string) string { return workload("Deployment", "web", "") + hpa(bounds) }
		a.apply(ns, chart("maxReplicas: 30")).WantExit(0)
		ns.Kubectl("patch", "hpa/web", "-p", `{"spec":{"minReplicas":15}}`).WantExit(0)
		ns.WaitReplicas(web, 15)

		rig.WantEqual(t, "the message", wantOne(t, ns.User, chart("maxReplicas: 30"), diff.Unchanged).Message, "")
		a.apply(ns, chart("maxReplicas: 30")).WantExit(0)
		rig.WantEqual(t, "bounds", boundsOf(ns), "15 to 30")

		// Unlike a field that is left out, one with no value is written.
		null := chart("minReplicas: null, maxReplicas: 30")
		if a.isServerSide() {
			wantOne(t, ns.User, null, diff.Conflict, "minReplicas")
			a.apply(ns, null).WantExit(1)
			return
		}
		wantOne(t, ns.User, null, diff.Unchanged, "1 to 30 in place of 15 to 30")
		a.apply(ns, null).WantExit(0)
		rig.WantEqual(t, "bounds", boundsOf(ns), "1 to 30")
	})
}

func TestAManifestWhoseCountHasNoValueResetsItEachTime(t *testing.T) {
	t.Parallel()
	for _, a := range []tool{kubectl, helm3} {
		t.Run(string(a.applier), func(t *testing.T) {
			ns := cluster.Parallel(t)
			null := workload("Deployment", "web", "null")
			a.apply(ns, null).WantExit(0)
			for _, next := range []string{null, workload("Deployment", "web", "")} {
				ns.Scale(web, 20)
				ns.Do("explain web").WantExit(0).WantStdout("ManifestDiffers", "sets it back to 1")
				wantOne(t, ns.User, next, diff.Changed)
				a.apply(ns, next).WantExit(0)
				ns.WantReplicas(web, 1)
			}
		})
	}
}

func TestIntents(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		chart := func(intents string) string {
			return workload("Deployment", "web", "") + "---\n{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web}, " +
				"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}" + intents + "}}\n"
		}
		steady := func(n int) string { return chart(fmt.Sprintf(", intents: {steady: {replicas: %d}}", n)) }
		rig.WantEqual(t, "next", *wantOne(t, ns.User, steady(4), diff.Created).Next, 4)
		a.apply(ns, steady(4)).WantExit(0)
		ns.Do("set web --intent failover-west --percent 200").WantExit(0)
		wantOne(t, ns.User, steady(4), diff.Unchanged)

		wantOne(t, ns.User, steady(5), diff.Changed, "intent steady becomes 5", "then takes it to 10")
		a.apply(ns, steady(5)).WantExit(0)
		ns.Do("apply web").WantExit(0)
		ns.WantReplicas(web, 10)

		exit := 1
		if a.isServerSide() {
			exit = 0
		}
		d := predict(ns.User, exit, chart(""))[0]
		a.apply(ns, chart("")).WantExit(0)
		_, kept := ns.ServiceScale("web").Spec.Intents["failover-west"]
		if kept != a.isServerSide() || kept == strings.Contains(d.Message, "wipes intent failover-west") {
			t.Errorf("the failover is kept: %t, after: %s", kept, d.Message)
		}
	})
}

func TestAScaledObjectUnderHelm3IsPatchedOnlyWhereItsChartChanges(t *testing.T) {
	ns := cluster.Parallel(t)
	chart := func(maximum int) string {
		return workload("Deployment", "web", "") + fmt.Sprintf("---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, "+
			"spec: {scaleTargetRef: {name: web}, minReplicaCount: 1, maxReplicaCount: %d}}\n", maximum)
	}
	helm3.apply(ns, chart(9)).WantExit(0)
	ns.Do("set web --adopt --intent failover-west --pin 6").WantExit(0)
	wantOne(t, ns.User, chart(9), diff.Unchanged)
	helm3.apply(ns, chart(9)).WantExit(0)
	ns.Kubectl("get", "scaledobject/web", "-o", "jsonpath={.spec.minReplicaCount},{.spec.maxReplicaCount}").WantExit(0).WantStdout("6,6")
	if cluster.HasHold() {
		wantOne(t, ns.User, chart(20), diff.Unchanged, "maxReplicaCount: 20, but intent failover-west holds it at 6")
		return
	}
	wantOne(t, ns.User, chart(20), diff.Changed, "6 to 20 in place of 6 to 6", "undoes the intents")
}
