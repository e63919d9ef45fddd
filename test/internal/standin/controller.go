package standin

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// controller keeps the status of one resource up to date.
type controller struct {
	resource schema.GroupVersionResource
	// manager is the field manager of the real controller.
	manager string
	// nextStatus does the work of one sync, and returns the status to write.
	nextStatus func(context.Context, kubernetes.Interface, *workload) (status, error)

	client dynamic.Interface
	typed  kubernetes.Interface
}

type nameQueue = workqueue.TypedDelayingInterface[cache.ObjectName]

// run syncs each object whenever it changes, until ctx ends.
func (c controller) run(ctx context.Context) {
	queue := workqueue.NewTypedDelayingQueue[cache.ObjectName]()
	context.AfterFunc(ctx, queue.ShutDown)
	var watches sync.WaitGroup
	defer watches.Wait()
	watches.Go(func() { c.watchObjects(ctx, queue) })
	if c.resource == Rollouts() {
		watches.Go(func() { c.watchReplicaSets(ctx, queue) })
	}
	for {
		name, shutdown := queue.Get()
		if shutdown {
			return
		}
		if err := c.sync(ctx, name); err != nil {
			queue.AddAfter(name, retryDelay)
		}
		queue.Done(name)
	}
}

// watchObjects queues each object of the controller's resource that is added or changed.
func (c controller) watchObjects(ctx context.Context, queue nameQueue) {
	all := c.client.Resource(c.resource)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
				return all.List(ctx, opts)
			},
			WatchFuncWithContext: all.Watch,
		},
		Handler: onAddOrUpdate(func(obj metav1.Object) { queue.Add(cache.MetaObjectToName(obj)) }),
		// Stands in for a watch on the Deployments that Rollouts refer to.
		ResyncPeriod: 5 * time.Second,
	})
	informer.RunWithContext(ctx)
}

// watchReplicaSets queues a Rollout when one of its ReplicaSets is added or changed.
func (c controller) watchReplicaSets(ctx context.Context, queue nameQueue) {
	onlyOfRollouts := func(opts *metav1.ListOptions) { opts.LabelSelector = hashLabel }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType:    &appsv1.ReplicaSet{},
		ListerWatcher: cache.NewFilteredListWatchFromClient(c.typed.AppsV1().RESTClient(), "replicasets", "", onlyOfRollouts),
		Handler: onAddOrUpdate(func(rs metav1.Object) {
			if owner := metav1.GetControllerOf(rs); owner != nil {
				queue.Add(cache.NewObjectName(rs.GetNamespace(), owner.Name))
			}
		}),
	})
	informer.RunWithContext(ctx)
}

func onAddOrUpdate(handle func(metav1.Object)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { handle(obj.(metav1.Object)) },
		UpdateFunc: func(_, obj any) { handle(obj.(metav1.Object)) },
	}
}

// sync reads one object, and writes its next status if that differs.
func (c controller) sync(ctx context.Context, name cache.ObjectName) error {
	client := c.client.Resource(c.resource).Namespace(name.Namespace)
	obj, err := client.Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if _, isManual := obj.GetAnnotations()[ManualAnnotation]; isManual {
		return nil
	}
	current, err := c.decodeWithReference(ctx, obj)
	if err != nil {
		return err
	}
	next, err := c.nextStatus(ctx, c.typed, current)
	if err != nil {
		return err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&next)
	if err != nil {
		return err
	}
	if reflect.DeepEqual(obj.Object["status"], fields) {
		return nil
	}
	obj.Object["status"] = fields
	_, err = client.UpdateStatus(ctx, obj, metav1.UpdateOptions{FieldManager: c.manager})
	return err
}

// decodeWithReference decodes an object, and reads the Deployment that its workloadRef names, if it has one.
func (c controller) decodeWithReference(ctx context.Context, obj *unstructured.Unstructured) (*workload, error) {
	decoded, err := decode(obj)
	if err != nil || decoded.Spec.WorkloadRef == nil {
		return decoded, err
	}
	deployments := c.client.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(obj.GetNamespace())
	deployment, err := deployments.Get(ctx, decoded.Spec.WorkloadRef.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	decoded.referenced, err = decode(deployment)
	return decoded, err
}

func decode(obj *unstructured.Unstructured) (*workload, error) {
	data, err := obj.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var decoded workload
	return &decoded, json.Unmarshal(data, &decoded)
}
