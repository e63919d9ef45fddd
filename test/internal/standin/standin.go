// Package standin provides small CRDs for OpenKruise's CloneSet, Argo's Rollout
// and an unrelated scalable kind, and controllers that behave as the real ones were
// measured to. Only Rollouts get pods. Nothing with "bad" in an image becomes ready.
package standin

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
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
		{resource: CloneSets("v1alpha1"), manager: "kruise-manager", nextStatus: syncCloneSet, client: client, typed: typed},
		{resource: Rollouts(), manager: rolloutsManager, nextStatus: syncRollout, client: client, typed: typed},
		{resource: Widgets(), manager: "widget-controller", nextStatus: syncWidget, client: client, typed: typed},
	}
	for _, c := range controllers {
		err := waitUntilServed(ctx, func(ctx context.Context) error {
			_, err := client.Resource(c.resource).List(ctx, metav1.ListOptions{})
			return err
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
	return func() {
		cancel()
		done.Wait()
	}, nil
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

// waitUntilServed repeats a read until it succeeds.
func waitUntilServed(ctx context.Context, read func(context.Context) error) error {
	return wait.PollUntilContextTimeout(ctx, retryDelay, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		return read(ctx) == nil, nil
	})
}

// postJSON creates an object of a kind that the typed client does not know.
func postJSON(ctx context.Context, client kubernetes.Interface, path string, body []byte) error {
	request := client.Discovery().RESTClient().Post().AbsPath(path).SetHeader("Content-Type", "application/json")
	return request.Body(body).Do(ctx).Error()
}
