package apply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

var web = workload.Deployment.Ref("default", "web")

// deployment returns the manifest of Deployment web with a count.
func deployment(replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
 spec: {replicas: %[1]d}, status: {replicas: %[1]d, readyReplicas: %[1]d}}`, replicas)
}

// serviceScale returns the manifest of web's ServiceScale. spec holds all of its spec but the targetRef.
func serviceScale(spec string) string {
	return `{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web, uid: web, generation: 3},
 spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, ` + spec + `}}`
}

const hpaFrom2To40 = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
 spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 40}}`

func load(t *testing.T, manifests ...string) *snapshot.Snapshot {
	t.Helper()
	input := strings.NewReader("---\n" + strings.Join(manifests, "\n---\n"))
	snap, err := snapshot.LoadFiles(t.Context(), []string{"-"}, input, snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// planOf returns the plan for web in the manifests.
func planOf(t *testing.T, manifests ...string) *plan.Plan {
	t.Helper()
	snap := load(t, manifests...)
	return plan.New(snap, snap.ServiceScale(web), plan.Options{})
}

func replicas(count int32) v1alpha1.Intent { return v1alpha1.Intent{Replicas: &count} }

func atLeast(count int32) v1alpha1.Intent { return v1alpha1.Intent{AtLeast: &count} }
