// Package standin provides small CRDs for OpenKruise's CloneSet, Argo's Rollout
// and an unrelated scalable kind, and controllers that behave as the real ones were
// measured to. Only Rollouts get pods. Nothing with "bad" in an image becomes ready.
package standin

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/yaml"
)

// ManualAnnotation (with any value) makes the controllers leave an object
// alone: its status goes stale, or is the test's to write.
const ManualAnnotation = "harness.test/manual"

const (
	retryDelay      = 200 * time.Millisecond
	rolloutsManager = "rollouts-controller"
)

//go:embed crds
var crds embed.FS

// CloneSets names the CloneSet resource in version v1alpha1 or v1beta1.
func CloneSets(version string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "apps.kruise.io", Version: version, Resource: "clonesets"}
}

// Rollouts names the Rollout resource.
func Rollouts() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "rollouts"}
}

// Widgets names the unrelated resource, whose count is spec.size.
func Widgets() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "example.test", Version: "v1", Resource: "widgets"}
}

// Start installs the CRDs, waits until they are served, and runs their
// controllers until stop is called.
func Start(ctx context.Context, config *rest.Config) (stop func(), err error) {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	if err := installCRDs(ctx, client); err != nil {
		return nil, err
	}
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	controllers := []controller{
		{client, typed, CloneSets("v1alpha1"), "kruise-manager", syncCloneSet},
		{client, typed, Rollouts(), rolloutsManager, syncRollout},
		{client, typed, Widgets(), "widget-controller", syncWidget},
	}
	for _, c := range controllers {
		err := wait.PollUntilContextTimeout(ctx, retryDelay, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
			_, err := client.Resource(c.resource).List(ctx, metav1.ListOptions{})
			return err == nil, nil
		})
		if err != nil {
			return nil, fmt.Errorf("waiting for %s to be served: %w", c.resource.Resource, err)
		}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var done sync.WaitGroup
	for _, c := range controllers {
		done.Go(func() { c.run(ctx) })
	}
	return func() { cancel(); done.Wait() }, nil
}

func installCRDs(ctx context.Context, client dynamic.Interface) error {
	files, err := fs.Glob(crds, "crds/*.yaml")
	if err != nil {
		return err
	}
	definitions := client.Resource(schema.GroupVersionResource{
		Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions",
	})
	for _, file := range files {
		data, err := crds.ReadFile(file)
		if err != nil {
			return err
		}
		var crd unstructured.Unstructured
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if _, err := definitions.Create(ctx, &crd, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

type controller struct {
	client   dynamic.Interface
	typed    kubernetes.Interface
	resource schema.GroupVersionResource
	manager  string
	status   func(context.Context, kubernetes.Interface, *workload) (status, error)
}

func (c controller) run(ctx context.Context) {
	queue := workqueue.NewTypedDelayingQueue[cache.ObjectName]()
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(obj any) { queue.Add(cache.MetaObjectToName(obj.(metav1.Object))) }
	all := c.client.Resource(c.resource)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
				return all.List(ctx, opts)
			},
			WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
				return all.Watch(ctx, opts)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, obj any) { enqueue(obj) }},
		// Stands in for a watch on the Deployments that Rollouts refer to.
		ResyncPeriod: 5 * time.Second,
	})
	var done sync.WaitGroup
	defer done.Wait()
	done.Go(func() { informer.RunWithContext(ctx) })
	if c.resource == Rollouts() {
		enqueueOwner := func(obj any) {
			rs := obj.(metav1.Object)
			if owner := metav1.GetControllerOf(rs); owner != nil {
				queue.Add(cache.NewObjectName(rs.GetNamespace(), owner.Name))
			}
		}
		_, replicaSets := cache.NewInformerWithOptions(cache.InformerOptions{
			ObjectType:    &appsv1.ReplicaSet{},
			ListerWatcher: cache.NewFilteredListWatchFromClient(c.typed.AppsV1().RESTClient(), "replicasets", "", func(opts *metav1.ListOptions) { opts.LabelSelector = hashLabel }),
			Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueueOwner, UpdateFunc: func(_, obj any) { enqueueOwner(obj) }},
		})
		done.Go(func() { replicaSets.RunWithContext(ctx) })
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

func (c controller) sync(ctx context.Context, name cache.ObjectName) error {
	client := c.client.Resource(c.resource).Namespace(name.Namespace)
	obj, err := client.Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	if _, manual := obj.GetAnnotations()[ManualAnnotation]; manual {
		return nil
	}
	w, err := decode(obj)
	if err != nil {
		return err
	}
	if ref := w.Spec.WorkloadRef; ref != nil {
		deployments := schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}
		deployment, err := c.client.Resource(deployments).Namespace(name.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		w.referenced, err = decode(deployment)
		if err != nil {
			return err
		}
	}
	next, err := c.status(ctx, c.typed, w)
	if err != nil {
		return err
	}
	want, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&next)
	if err != nil || reflect.DeepEqual(obj.Object["status"], want) {
		return err
	}
	obj.Object["status"] = want
	_, err = client.UpdateStatus(ctx, obj, metav1.UpdateOptions{FieldManager: c.manager})
	return err
}

func decode(obj *unstructured.Unstructured) (*workload, error) {
	data, err := obj.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var w workload
	return &w, json.Unmarshal(data, &w)
}
