package safety

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// forbidDeletingPods has admission refuse the deletion of any pod in a namespace, until the test ends.
func forbidDeletingPods(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	const policy = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %[1]s},
  webhooks: [{name: these-pods-stay.harness.test, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 1,
    clientConfig: {service: {namespace: %[1]s, name: missing}},
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
    rules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}`
	ns.Apply(fmt.Sprintf(policy, ns.Name))
	t.Cleanup(func() {
		webhooks := ns.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations()
		rig.Check(t, webhooks.Delete(context.WithoutCancel(t.Context()), ns.Name, metav1.DeleteOptions{}))
	})
	rig.Eventually(t, func() error {
		if ns.Kubectl("delete", "pod", ns.Pods("web")[0].Name, "--dry-run=server").ExitCode == 0 {
			return errors.New("the webhook is not in force")
		}
		return nil
	})
}

// awaitExplained returns the finding of a code, once the explanation of a workload has it.
func awaitExplained(t *testing.T, ns *rig.Namespace, name string, code inspect.Code) (finding inspect.Finding) {
	t.Helper()
	rig.Eventually(t, func() error {
		report := ns.Explain(name)
		i := slices.Index(rig.Codes(&report), code)
		if i < 0 {
			return fmt.Errorf("no %s in %+v", code, report.Findings)
		}
		finding = report.Findings[i]
		return nil
	})
	return finding
}

func TestABlockedDrain(t *testing.T) {
	ns := cluster.Parallel(t)
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: ns.Name}, Spec: corev1.NodeSpec{Unschedulable: true}}
	_, err := ns.Client.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
	rig.Check(t, err)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.Deployment("web", 1))
	pod := ns.WaitPods("web", 1)[0]
	ns.SetPod(pod, kubelet.PodState{Node: node.Name, Phase: corev1.PodRunning, ReadySince: metav1.Now().Time})
	ns.WaitReady(web, 1)
	ns.Kubectl("create", "pdb", "keep", "--selector=app=web", "--min-available=1").WantExit(0)

	finding := awaitExplained(t, ns, "web", inspect.CodeDrainBlocked)
	rig.WantIn(t, finding.Message, pod, "PodDisruptionBudget keep")
	// The API server agrees.
	ns.Evict(pod, "All").WantExit(1)
	pasteNowAndLater(t, ns, []string{finding.Fix})
}

func TestAnObjectOfAnotherKindThatFails(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: shop}, spec: {instances: 3}, " +
		"status: {phase: Failed, message: version 99 is unsupported}}")
	finding := awaitExplained(t, ns, "database/shop", inspect.CodeWorkloadNotReady)
	rig.WantIn(t, finding.Message, "version 99 is unsupported")
	ns.Do("get database/shop --exit-code").WantExit(1).WantStdout("Warning: WorkloadNotReady")
	pasteNowAndLater(t, ns, []string{finding.Fix})
}
