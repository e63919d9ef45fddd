package diff_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func serviceScale(spec string) string {
	return "---\n{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web}, " +
		"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, " + spec + "}}\n"
}

// wantNext holds a predicted follow-up to what the apply and a reconcile then do.
func wantNext(t *testing.T, ns *rig.Namespace, a tool, manifests string, next int32, words string) {
	t.Helper()
	rig.WantEqual(t, "next", wantOne(t, ns.User, manifests, diff.Changed, words).Next, &next)
	a.apply(ns, manifests).WantExit(0)
	ns.Do("apply web --overwrite").WantExit(0)
	ns.WantReplicas(web, next)
}

func TestAnIntentInTheFilesMovesAnAutoscaledCount(t *testing.T) {
	ns := cluster.Parallel(t)
	chart := workload("Deployment", "web", "") + hpa("minReplicas: 1, maxReplicas: 30")
	kubectl.apply(ns, chart).WantExit(0)
	ns.Scale(web, 5)
	wantOne(t, ns.User, chart+serviceScale("intents: {launch: {atLeast: 4}}"), diff.Unchanged, "ServiceScale web is new")
	wantNext(t, ns, kubectl, chart+serviceScale("intents: {launch: {atMost: 2}}"), 2, "ServiceScale web then takes it to 2")
}

func TestAPauseOfAScaledObject(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		const pause = "autoscaling.keda.sh/paused-replicas"
		chart := func(annotation string) string {
			return workload("Deployment", "web", "") + "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web, annotations: {team: shop, " +
				annotation + "}}, spec: {scaleTargetRef: {name: web}, minReplicaCount: 2}}\n"
		}
		applyAndWant := func(manifests, want string) {
			a.apply(ns, manifests).WantExit(0)
			rig.WantEqual(t, "the pause", rig.Get[metav1.PartialObjectMetadata](ns, "scaledobject/web").Annotations[pause], want)
		}
		applyAndWant(chart(""), "")
		ns.Scale(web, 6)
		wantOne(t, ns.User, chart(pause+`: "0"`), diff.Changed, "holds it at 0")
		applyAndWant(chart(pause+`: "0"`), "0")

		ns.Scale(web, 0)
		wantOne(t, ns.User, chart(""), diff.Changed, "the pause of KEDA ScaledObject web ends", "takes it to 2")
		applyAndWant(chart(""), "")

		// Someone else's pause stays.
		ns.Kubectl("annotate", "scaledobject/web", pause+"=0").WantExit(0)
		wantOne(t, ns.User, chart(""), diff.Unchanged)
		applyAndWant(chart(""), "0")
	})
}

func TestAServiceScaleThatLeavesTheChartIsDeleted(t *testing.T) {
	ns := cluster.Parallel(t)
	bare := workload("Deployment", "web", "")
	helm4.apply(ns, bare+serviceScale("intents: {steady: {replicas: 1}}")).WantExit(0)
	// This user may not read Helm's record.
	wantOne(t, viewer(ns), bare, diff.Unchanged, "Helm deletes it")
	wantOne(t, ns.Restricted(rig.Allow("list", "deployments,secrets")), bare, diff.Unknown, "Helm deletes ServiceScale web", "could not be read")
	helm4.apply(ns, bare).WantExit(0)
	ns.Kubectl("get", "servicescale/web").WantExit(1)
}

func TestBoundsThatTheServerRejects(t *testing.T) {
	ns := cluster.Parallel(t)
	chart := workload("Deployment", "web", "") + hpa("maxReplicas: 10")
	kubectl.apply(ns, chart).WantExit(0)
	ns.Do("set web --adopt --intent failover-west --pin 20 --allow-reset").WantExit(0)
	if cluster.HasHold() {
		wantOne(t, ns.User, chart, diff.Unchanged, "maxReplicas: 10, but intent failover-west holds it at 20")
		kubectl.apply(ns, chart).WantExit(0)
	} else {
		wantOne(t, ns.User, chart, diff.Conflict, "minReplicas of 20 stays")
		kubectl.apply(ns, chart).WantExit(1)
	}
	rig.WantEqual(t, "bounds", boundsOf(ns), "20 to 20")
}
