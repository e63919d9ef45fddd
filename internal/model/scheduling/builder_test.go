package scheduling

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// clusterOf returns a cluster of objects of one core kind. Each is the members of a YAML mapping.
func clusterOf(t *testing.T, kind string, objects ...string) *Cluster {
	t.Helper()
	builder := NewBuilder()
	for _, object := range objects {
		data, err := yaml.YAMLToJSON([]byte("{" + object + "}"))
		if err != nil {
			t.Fatal(err)
		}
		builder.AddFromFile(workload.Encoded{APIVersion: "v1", Kind: kind, Data: data, DefaultNamespace: "shop"})
	}
	return builder.Cluster()
}

func TestOnlyLikePodsShareTheirParts(t *testing.T) {
	const plain = "containers: [{name: a, resources: {requests: {cpu: 1}}}]"
	for difference, spec := range map[string]string{
		"":              plain + ", nodeName: other",
		"requests":      "containers: [{name: a, resources: {requests: {cpu: 2}}}]",
		"a container":   "containers: [{name: a, resources: {requests: {cpu: 1}}}, {name: b}]",
		"a port":        "containers: [{name: a, resources: {requests: {cpu: 1}}, ports: [{hostPort: 80}]}]",
		"the priority":  plain + ", priority: 1",
		"the policy":    plain + ", preemptionPolicy: Never",
		"the selector":  plain + ", nodeSelector: {pool: gpu}",
		"the scheduler": plain + ", schedulerName: volcano",
		"a gate":        plain + ", schedulingGates: [{name: queue}]",
	} {
		pods := clusterOf(t, "Pod", "metadata: {name: a}, spec: {"+plain+"}", "metadata: {name: b}, spec: {"+spec+"}").Pods
		if isShared := pods[0].Spec == pods[1].Spec; isShared != (difference == "") || pods[0].Identity != pods[1].Identity {
			t.Errorf("with a difference in %q, the spec is shared: %t", difference, isShared)
		}
	}
}

func TestPodsAreSortedAndFinishedOnesLeftOut(t *testing.T) {
	cluster := clusterOf(t, "Pod",
		"metadata: {name: a}", "metadata: {namespace: batch, name: z}", "metadata: {name: done}, status: {phase: Succeeded}", "metadata: {name: a}")
	if len(cluster.Pods) != 2 || cluster.Pods[0].Name != "z" || cluster.Pods[1].Name != "a" {
		t.Errorf("got %v", cluster.Pods)
	}
}

func TestAPodKeepsItsOwnRequestsUntilAResizeIsDone(t *testing.T) {
	const status = "status: {resources: {requests: {cpu: 3}}, allocatedResources: {cpu: 3}}"
	pod := clusterOf(t, "Pod", "metadata: {name: a}, spec: {resources: {requests: {cpu: 1}}, containers: [{name: a}]}, "+status).Pods[0]
	if got := pod.Spec.Request(corev1.ResourceCPU); got != 3000 {
		t.Errorf("got %dm", got)
	}
}

func TestTheVersionIsThatOfTheNewestKubelet(t *testing.T) {
	var nodes []string
	for i, kubelet := range []string{"v1.35.4", "v1.36.0-gke.100", "fake", ""} {
		nodes = append(nodes, fmt.Sprintf("metadata: {name: n%d}, status: {nodeInfo: {kubeletVersion: %q}}", i, kubelet))
	}
	if got := clusterOf(t, "Node", nodes...).MinorVersion; got != 36 {
		t.Errorf("got %d", got)
	}
}

func TestAnotherConfigMapIsNoGap(t *testing.T) {
	cluster := clusterOf(t, "ConfigMap", "metadata: {name: settings}, data: {status: fine}")
	if cluster.ClusterAutoscaler != nil || len(cluster.Unread) > 0 {
		t.Errorf("got %+v", cluster)
	}
}
