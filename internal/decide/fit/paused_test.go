package fit

import (
	"fmt"
	"testing"
)

func TestAPausedDeployment(t *testing.T) {
	deployment := func(replicas int, request string) object {
		const format = "apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web}, spec: {paused: true, replicas: %d, %s}, status: {replicas: %[1]d}"
		return object(fmt.Sprintf(format, replicas, template("web", cpu(request))))
	}
	revision := func(name string, replicas int, request string) object {
		const format = "apiVersion: apps/v1, kind: ReplicaSet, metadata: {namespace: shop, name: web-%s, %s}, spec: {replicas: %d, %s}"
		return object(fmt.Sprintf(format, name, ownedBy("apps/v1", "Deployment", "web"), replicas, template("web", cpu(request))))
	}
	large := nodes{8, "a1"}
	checkExamples(t, map[string]example{
		"grows its active ReplicaSet": {parts: parts{large, deployment(2, "500m"), revision("v1", 2, "2")}, to: 10, verdict: DoesNotFit, fits: 4},
		"even if an idle one has its template": {
			parts: parts{large, deployment(2, "500m"), revision("v1", 2, "2"), revision("v2", 0, "500m")}, to: 10, verdict: DoesNotFit, fits: 4,
		},
		"with none active, that of its template": {
			parts: parts{large, deployment(0, "1"), revision("v1", 0, "1"), revision("v2", 0, "2")}, to: 10, verdict: DoesNotFit, fits: 8,
		},
		"an idle one's template is not kept": {parts: parts{large, deployment(0, "1"), revision("v1", 0, "2")}, to: 1, verdict: Unknown},
		"what is missing adds up over them": {
			parts: parts{nodes{1, "a1"}, deployment(4, "2"), revision("v1", 2, "3"), revision("v2", 2, "2")}, to: 8, verdict: DoesNotFit,
			says: []string{"find no node request 25 CPU"},
		},
		"several share the count and the surge": {
			parts: parts{nodes{15, "a1"}, deployment(4, "1"), revision("v1", 2, "2"), revision("v2", 2, "1")}, to: 8, verdict: Fits, fits: 10,
			says: []string{"all 10 pods fit, counting the surge of 2"},
		},
	})
}
