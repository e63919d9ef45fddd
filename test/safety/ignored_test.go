package safety

import (
	"fmt"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// ignoreWhileMarked creates a Kustomization with the recipe's rules, whose last commit is long past.
func ignoreWhileMarked(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	createCaptured(t, ns, "flux-pin-blocks-kustomization")
	ns.Patch("kustomization/"+ns.Name, `{"spec":{"ignore":[
	  {"paths":["/spec/replicas"],"target":{"annotationSelector":"servicescale.dev/replicas"}},
	  {"paths":["/spec/minReplicas","/spec/maxReplicas"],"target":{"annotationSelector":"servicescale.dev/bounds"}}]}}`)
	reportCommit(ns, time.Now().Add(-time.Hour))
}

// reportCommit has the Kustomization say that it first applied its present manifests at a time.
func reportCommit(ns *rig.Namespace, at time.Time) {
	const format = `{"status":{"conditions":[],"history":[{"firstReconciled":%[1]q,"lastReconciled":%[1]q,` +
		`"lastReconciledDuration":"0s","lastReconciledStatus":"ReconciliationSucceeded","metadata":{"revision":"main@sha1:abc"}}]}}`
	ns.Patch("kustomization/"+ns.Name, fmt.Sprintf(format, at.UTC().Format(time.RFC3339)))
}

func TestACountThatARuleHidACommitFromIsLeftToFlux(t *testing.T) {
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, new(int32(2)))
	ignoreWhileMarked(t, ns)
	ns.WantChange(0, "set web --adopt --pin 4", apply.Scaled, 2, 4)
	ns.WantChange(0, "unset web --intent pin", apply.Scaled, 4, 2)

	ns.WantChange(0, "set web --pin 4", apply.Scaled, 2, 4)
	reportCommit(ns, time.Now())
	rig.WantIn(t, ns.WantChange(0, "unset web --intent pin", apply.Unchanged, 4, 4).Message, "left for Flux")
	rig.WantEqual(t, "the annotation that the rule goes by", ns.Deployment("web").Annotations[v1alpha1.ReplicasAnnotation], "")
}

func TestBoundsThatARuleHidACommitFromAreLeftToFlux(t *testing.T) {
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, nil)
	hpa := rig.HPA("web", 1, 3)
	hpa.TypeMeta = metav1.TypeMeta{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"}
	hpa.Labels = fluxLabels(ns)
	ns.Apply(toJSON(t, hpa), asFlux...)
	ignoreWhileMarked(t, ns)

	ns.WantChange(0, "set web --adopt --pin 4", apply.Scaled, 1, 4)
	reportCommit(ns, time.Now())
	rig.WantIn(t, ns.WantChange(0, "unset web --intent pin", apply.Unchanged, 4, 4).Message, "left for Flux")
	left := rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web")
	rig.WantEqual(t, "the bounds", []int32{*left.Spec.MinReplicas, left.Spec.MaxReplicas}, []int32{4, 4})
	rig.WantEqual(t, "the annotation that the rule goes by", left.Annotations[v1alpha1.BoundsAnnotation], "")
}
