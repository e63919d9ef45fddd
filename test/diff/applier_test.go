package diff_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAControllerThatAppliesAFewFieldsIsNotTheApplier(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		a.apply(ns, workload("Deployment", "web", "3")).WantExit(0)
		for _, manager := range []string{"restarter", "kube-green"} {
			patch := "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {annotations: {" + manager + ": now}}}}}"
			_, err := ns.Resource("deployment").Patch(t.Context(), "web", types.ApplyPatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager})
			rig.Check(t, err)
			rig.WantEqual(t, "the applier", wantOne(t, ns.User, workload("Deployment", "web", ""), diff.Changed, "default of 1").Applier, a.applier)
		}
		if a.applier == nextapply.Kubectl {
			ns.Apply("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}", "--server-side", "--field-manager", "handover")
			rig.WantEqual(t, "the applier after a handover", wantOne(t, ns.User, workload("Deployment", "web", ""), diff.Changed).Applier, a.applier)
		}
		a.apply(ns, workload("Deployment", "web", "")).WantExit(0)
		ns.WantReplicas(web, 1)
	})
}

func TestALookupWithNoFallbackIsUnknown(t *testing.T) {
	ns := cluster.Parallel(t)
	chart := strings.Replace(workload("Deployment", "web", ""), "paused:",
		` {{ with lookup "apps/v1" "Deployment" .Release.Namespace "web" }} replicas: {{ .spec.replicas }}, {{ end }} paused:`, 1)
	helm3.apply(ns, chart).WantExit(0)
	ns.Scale(web, 20)
	helm3.apply(ns, chart).WantExit(0)
	wantOne(t, ns.User, ns.Helm(helm3.helm, "template", "shop", ns.Chart(chart)).WantExit(0).Stdout, diff.Unknown, "the files have no count", "--dry-run=server")
	helm3.apply(ns, chart).WantExit(0)
	ns.WantReplicas(web, 20)
}

func TestAManifestThatGainsReplicasIsToldToLeaveThemOut(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		chart := func(replicas string) string { return workload("Deployment", "web", replicas) + hpa("maxReplicas: 30") }
		a.apply(ns, chart("")).WantExit(0)
		ns.Scale(web, 20)
		wantOne(t, ns.User, chart("3"), diff.Changed, "Leave replicas out of the manifest, as the last one did")
		a.apply(ns, chart("")).WantExit(0)
		ns.WantReplicas(web, 20)
	})
}
