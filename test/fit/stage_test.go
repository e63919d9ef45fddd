package fit

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// stage is a whole cluster, lent to one test. A test on a stage must not be parallel.
type stage struct {
	t          testing.TB
	cluster    *rig.Cluster
	namespaces []string
	// lingering names the namespaces whose terminating pods never go.
	lingering map[string]bool
}

// newStage stops the scheduler until the first settle, so that the test decides where its pods start.
// The cluster is emptied when the test ends.
func newStage(t testing.TB, cluster *rig.Cluster) *stage {
	t.Helper()
	s := &stage{t: t, cluster: cluster, lingering: map[string]bool{}}
	cluster.StopScheduler()
	t.Cleanup(s.clear)
	return s
}

// namespace creates a namespace. One with a LimitRange needs a name that no other test uses,
// since admission may remember a namespace's LimitRanges for 30 seconds.
func (s *stage) namespace(name string) *rig.Namespace {
	s.t.Helper()
	ns := s.cluster.NamespaceNamed(s.t, name)
	ns.SetKubelet(kubelet.Policy{})
	s.namespaces = append(s.namespaces, name)
	return ns
}

// lingeringNamespace creates a namespace whose terminating pods never go. settle does not wait for them.
func (s *stage) lingeringNamespace(name string) *rig.Namespace {
	s.t.Helper()
	ns := s.namespace(name)
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	s.lingering[name] = true
	return ns
}

func (s *stage) addNodes(nodes ...*corev1.Node) {
	s.t.Helper()
	for _, node := range nodes {
		s.cluster.CreateNode(s.t, node)
	}
}

// addPod creates a pod, and returns its name.
func (s *stage) addPod(ns *rig.Namespace, pod *corev1.Pod) string {
	s.t.Helper()
	created, err := ns.Client.CoreV1().Pods(ns.Name).Create(s.t.Context(), pod, metav1.CreateOptions{})
	rig.Check(s.t, err)
	return created.Name
}

// place starts the pods of a new workload on these nodes, one for each entry, whatever the scheduler would say.
// It takes at most 20, and must come before the first settle.
func (s *stage) place(ns *rig.Namespace, workload string, nodes ...string) {
	s.t.Helper()
	var unbound []corev1.Pod
	for i, node := range nodes {
		if len(unbound) == 0 {
			unbound = s.awaitUnbound(ns, workload, i)
		}
		ns.SetPod(unbound[0].Name, kubelet.PodState{Node: node, Phase: corev1.PodRunning, ReadySince: readySince(i)})
		unbound = unbound[1:]
	}
}

// awaitUnbound waits until a workload has more pods than those that are placed, and returns the unbound ones by name.
func (s *stage) awaitUnbound(ns *rig.Namespace, workload string, placed int) (unbound []corev1.Pod) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		unbound = filter(podsOf(ns, workload), isWaiting)
		if len(unbound) == 0 {
			return fmt.Errorf("%s has no more than %d pods", workload, placed)
		}
		return nil
	})
	return unbound
}

// readySince returns when a workload's i-th pod became ready: twice as long ago as the one before.
// A ReplicaSet that shrinks compares the logarithms of these ages, so ages of a few seconds
// would put its pods in one order during a dry run and in another during the run.
func readySince(i int) time.Time {
	const youngest = 13 * time.Minute
	return time.Now().Add(-youngest << i)
}
