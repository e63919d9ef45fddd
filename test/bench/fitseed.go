package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// podSet is the pods of one owner.
type podSet struct {
	// original is the first pod, as the API server stored it. The others are copies of it.
	original *corev1.Pod
	// nodes has the node of each pod.
	nodes       []node
	isDaemonSet bool
}

// seed creates the fleet in a cluster with no controller manager. The workloads and one pod of each go through
// the API server, which gives them their defaults and managedFields. The nodes and the other pods go
// straight to etcd while the API server is down, which is many times as fast.
func (f fitFleet) seed(ctx context.Context, plane *controlplane.Plane) error {
	start := time.Now()
	nodes := f.nodes()
	services := f.services()
	log.Printf("seeding %d nodes, %d Deployments and %d pods", len(nodes), len(services), f.pods())
	sets, err := seedWorkloads(ctx, plane.Client, services, nodes)
	if err != nil {
		return err
	}
	dryRun := metav1.CreateOptions{FieldManager: "kubelet", DryRun: []string{metav1.DryRunAll}}
	registered, err := plane.Client.CoreV1().Nodes().Create(ctx, nodes[0].object(), dryRun)
	if err != nil {
		return err
	}
	log.Printf("created the workloads after %.0f s", time.Since(start).Seconds())

	plane.StopAPIServer()
	etcd := newEtcdWriter(plane.EtcdURL())
	if err := storeNodes(ctx, etcd, nodes, registered.ManagedFields); err != nil {
		return err
	}
	if err := storePods(ctx, etcd, sets); err != nil {
		return err
	}
	log.Printf("stored the nodes and pods after %.0f s", time.Since(start).Seconds())

	if err := plane.StartAPIServer(ctx); err != nil {
		return err
	}
	log.Printf("the API server is ready after %.0f s", time.Since(start).Seconds())
	return nil
}

// pods returns how many pods the fleet has.
func (f fitFleet) pods() int { return podCount(f.services()) + len(daemonSetNames)*len(f.nodes()) }

// seedWorkloads creates the DaemonSets and the Deployments, each with its first pod, and chooses the nodes of all pods.
func seedWorkloads(ctx context.Context, client kubernetes.Interface, services []service, nodes []node) ([]*podSet, error) {
	if err := seedNamespaces(ctx, client, services); err != nil {
		return nil, err
	}
	scheduler := newBinder(nodes)
	var sets []*podSet
	for _, name := range daemonSetNames {
		original, err := seedDaemonSet(ctx, client, name, nodes)
		if err != nil {
			return nil, err
		}
		scheduler.bindEverywhere(original.Spec)
		sets = append(sets, &podSet{original: original, nodes: nodes, isDaemonSet: true})
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, s := range services {
		bound, err := scheduler.bind(&s)
		if err != nil {
			return nil, err
		}
		set := &podSet{nodes: bound}
		sets = append(sets, set)
		group.Go(func() (err error) {
			set.original, err = s.seedWithFirstPod(ctx, client, bound[0])
			return err
		})
	}
	return sets, group.Wait()
}

// seedWithFirstPod creates the service's Deployment and ReplicaSets, and its first pod on a node.
func (s service) seedWithFirstPod(ctx context.Context, client kubernetes.Interface, on node) (*corev1.Pod, error) {
	owner, err := s.createDeployment(ctx, client)
	if err != nil {
		return nil, err
	}
	serving, err := s.seedReplicaSets(ctx, client, owner)
	if err != nil {
		return nil, err
	}
	return createOriginal(ctx, client, podOf(serving), on)
}

// createOriginal names a pod as its owner's first, and creates it on a node.
func createOriginal(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod, on node) (*corev1.Pod, error) {
	pod.GenerateName = pod.OwnerReferences[0].Name + "-"
	pod.Name = podName(pod, 0)
	pod.Spec.NodeName = on.name
	return createReadyPod(ctx, client, pod)
}

func podName(original *corev1.Pod, index int) string {
	return fmt.Sprintf("%s%05d", original.GenerateName, index)
}

func storeNodes(ctx context.Context, etcd *etcdWriter, nodes []node, managedFields []metav1.ManagedFieldsEntry) error {
	for _, n := range nodes {
		object := n.object()
		object.ManagedFields = managedFields
		if err := etcd.put(ctx, "/registry/minions/"+n.name, object); err != nil {
			return err
		}
	}
	return etcd.flush(ctx)
}

// storePods stores every pod. The first of each set replaces its original.
func storePods(ctx context.Context, etcd *etcdWriter, sets []*podSet) error {
	for _, set := range sets {
		for i := range set.nodes {
			pod := set.pod(i)
			if err := etcd.put(ctx, "/registry/pods/"+pod.Namespace+"/"+pod.Name, pod); err != nil {
				return err
			}
		}
	}
	return etcd.flush(ctx)
}

// pod returns a pod of the set. It shares with the original what they have in common.
func (set *podSet) pod(index int) *corev1.Pod {
	on := set.nodes[index]
	pod := *set.original
	pod.Name = podName(set.original, index)
	pod.UID = uidFrom(service{name: pod.Name}.digest("pod", 0))
	pod.ResourceVersion = ""
	pod.CreationTimestamp = metav1.NewTime(pod.Status.StartTime.Add(-time.Duration(index) * time.Second))
	pod.Spec.NodeName = on.name
	if set.isDaemonSet {
		pod.Spec.Affinity = onlyOn(on)
	}
	withStatus(&pod, healthy)
	pod.Status.HostIP = on.address
	return &pod
}
