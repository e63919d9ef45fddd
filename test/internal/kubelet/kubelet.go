// Package kubelet stands in for the scheduler and the kubelets of a cluster
// that has no machines. It binds pods to nodes, marks them running and ready,
// and finishes deleting them. A pod with "bad" in an image never starts.
package kubelet

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	// ManualLabel does for one pod what Policy.Manual does. Any value will do.
	ManualLabel = "harness.test/manual"

	// Never is a delay that lasts until the policy is changed.
	Never = 100 * 365 * 24 * time.Hour

	// Nodes is how many nodes there are, named node-0 and up.
	Nodes = 3

	workers    = 4
	retryDelay = 100 * time.Millisecond
)

// Policy is how the pods of one namespace are treated.
type Policy struct {
	// Manual leaves binding and status to the test; see Kubelet.SetPod.
	// Deletions are still finished.
	Manual bool
	// ReadyAfter is how long a pod stays pending.
	ReadyAfter time.Duration
	// DeleteAfter is how long a pod on a node stays terminating.
	DeleteAfter time.Duration
}

// Kubelet is a running stand-in.
type Kubelet struct {
	client kubernetes.Interface
	pods   cache.Store
	queue  workqueue.TypedDelayingInterface[string]
	// binds is false beside a real scheduler.
	binds bool
	// bound counts the pods that have been given a node, so that the nodes take turns.
	bound  atomic.Uint64
	cancel context.CancelFunc
	done   sync.WaitGroup

	mu       sync.Mutex
	policies map[string]Policy
	// since is when each pod appeared or began to terminate. The API's own
	// timestamps are whole seconds.
	since map[types.UID]time.Time
}

// Start creates the nodes and looks after pods until Stop.
func Start(ctx context.Context, client kubernetes.Interface) (*Kubelet, error) {
	for i := range uint64(Nodes) {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}}
		if _, err := client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return nil, fmt.Errorf("creating a node: %w", err)
		}
	}
	return start(ctx, client, true), nil
}

// StartWithoutBinding is Start for a cluster with a real scheduler: it creates no nodes, and binds no pods.
func StartWithoutBinding(ctx context.Context, client kubernetes.Interface) *Kubelet {
	return start(ctx, client, false)
}

func start(ctx context.Context, client kubernetes.Interface, binds bool) *Kubelet {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	k := &Kubelet{
		binds:    binds,
		client:   client,
		queue:    workqueue.NewTypedDelayingQueue[string](),
		cancel:   cancel,
		policies: map[string]Policy{},
		since:    map[types.UID]time.Time{},
	}
	var informer cache.Controller
	k.pods, informer = k.newPodInformer()
	k.done.Go(func() { informer.RunWithContext(ctx) })
	for range workers {
		k.done.Go(func() { k.work(ctx) })
	}
	return k
}

func (k *Kubelet) newPodInformer() (cache.Store, cache.Controller) {
	pods := k.client.CoreV1().Pods(metav1.NamespaceAll)
	return cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &corev1.Pod{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
				return pods.List(ctx, opts)
			},
			WatchFuncWithContext: pods.Watch,
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(pod any) { k.observe(nil, pod.(*corev1.Pod)) },
			UpdateFunc: func(old, pod any) { k.observe(old.(*corev1.Pod), pod.(*corev1.Pod)) },
			DeleteFunc: k.forget,
		},
	})
}

// Stop ends the stand-in and waits for it.
func (k *Kubelet) Stop() {
	k.cancel()
	k.queue.ShutDown()
	k.done.Wait()
}

// SetPolicy replaces a namespace's policy, for the pods it already has too.
func (k *Kubelet) SetPolicy(namespace string, policy Policy) {
	k.mu.Lock()
	k.policies[namespace] = policy
	k.mu.Unlock()
	for _, key := range k.pods.ListKeys() {
		if strings.HasPrefix(key, namespace+"/") {
			k.queue.Add(key)
		}
	}
}

// observe queues a pod, and notes the time if it has just appeared or begun to terminate. old may be nil.
func (k *Kubelet) observe(old, pod *corev1.Pod) {
	isNew := old == nil || old.UID != pod.UID
	beganToTerminate := !isNew && old.DeletionTimestamp == nil && pod.DeletionTimestamp != nil
	if isNew || beganToTerminate {
		k.mu.Lock()
		k.since[pod.UID] = time.Now()
		k.mu.Unlock()
	}
	k.queue.Add(cache.MetaObjectToName(pod).String())
}

func (k *Kubelet) forget(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.since, pod.UID)
	}
}

// work syncs the queued pods until the queue is shut down.
func (k *Kubelet) work(ctx context.Context) {
	for {
		key, shutdown := k.queue.Get()
		if shutdown {
			return
		}
		k.sync(ctx, key)
		k.queue.Done(key)
	}
}

// sync takes one step for a pod, and queues it again if the step failed or is not yet due.
func (k *Kubelet) sync(ctx context.Context, key string) {
	obj, exists, _ := k.pods.GetByKey(key)
	if !exists {
		return
	}
	wait, err := k.step(ctx, obj.(*corev1.Pod))
	if err != nil && !apierrors.IsNotFound(err) {
		wait = retryDelay
	}
	if wait > 0 {
		k.queue.AddAfter(key, wait)
	}
}

// step makes the next write that a pod needs, or says how long until it is due.
func (k *Kubelet) step(ctx context.Context, pod *corev1.Pod) (time.Duration, error) {
	k.mu.Lock()
	policy := k.policies[pod.Namespace]
	since := k.since[pod.UID]
	k.mu.Unlock()
	_, hasManualLabel := pod.Labels[ManualLabel]
	isManual := hasManualLabel || policy.Manual

	switch {
	case since.IsZero():
		return 0, nil // in the cache but not yet observed, which will queue it
	case pod.DeletionTimestamp != nil:
		if wait := policy.DeleteAfter - time.Since(since); wait > 0 {
			return wait, nil
		}
		return 0, k.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64),
			Preconditions:      &metav1.Preconditions{UID: &pod.UID},
		})
	case isManual || pod.Status.Phase != corev1.PodPending:
		return 0, nil
	case pod.Spec.NodeName == "" && !k.binds:
		return 0, nil
	case pod.Spec.NodeName == "":
		nextNode := k.bound.Add(1) % Nodes
		return 0, k.bind(ctx, pod, nodeName(nextNode))
	case hasBadImage(pod):
		return 0, nil
	}
	if wait := policy.ReadyAfter - time.Since(since); wait > 0 {
		return wait, nil
	}
	return 0, k.writeStatus(ctx, pod, PodState{Phase: corev1.PodRunning, ReadySince: time.Now()})
}

func nodeName(i uint64) string { return fmt.Sprintf("node-%d", i) }

func hasBadImage(pod *corev1.Pod) bool {
	for _, c := range pod.Spec.Containers {
		if strings.Contains(c.Image, "bad") {
			return true
		}
	}
	return false
}
