package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// bareWorkers is how many requests the benchmark itself sends at once.
	bareWorkers = 32
	longestWait = 15 * time.Minute
)

func (b *bench) client() (*cluster.Client, error) {
	return cluster.New(b.plane.Config(), inventory.Origin{}, nil)
}

// scalePath returns the path of the ServiceScales in the service's namespace.
func (s service) scalePath() string {
	return "/apis/" + v1alpha1.APIVersion + "/namespaces/" + s.namespace + "/" + v1alpha1.Resource
}

// adoptAll gives every Deployment a ServiceScale, and those that are autoscaled their HPA.
func (b *bench) adoptAll(ctx context.Context) error {
	if b.isAdopted {
		return nil
	}
	b.isAdopted = true
	if _, err := b.command("", mentions("created"), b.plugin, "install").run(ctx); err != nil {
		return err
	}
	return forEachService(b.fleet.services(), bareWorkers, func(s service) error { return b.adopt(ctx, s) })
}

func (b *bench) adopt(ctx context.Context, s service) error {
	intents := fmt.Sprintf(`{"steady":{"replicas":%d}}`, s.replicas)
	if s.autoscaled {
		intents = "{}"
		if err := b.createHPA(ctx, s); err != nil {
			return err
		}
	}
	manifest := fmt.Appendf(nil, `{"apiVersion":%q,"kind":"ServiceScale","metadata":{"name":%q},"spec":{`+
		`"targetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":%[2]q},"intents":%s}}`,
		v1alpha1.APIVersion, s.name, intents)
	return b.plane.Client.Discovery().RESTClient().Post().AbsPath(s.scalePath()).Body(manifest).Do(ctx).Error()
}

func (b *bench) createHPA(ctx context.Context, s service) error {
	request := b.plane.Client.AutoscalingV2().RESTClient().Post().Namespace(s.namespace).Resource(workload.HPAKind.Resource)
	return request.SetHeader("Content-Type", "application/json").Body([]byte(s.autoscaler())).Do(ctx).Error()
}

// writeIntent sets an intent to some JSON, or removes it for null.
// It returns the value of the generation annotation that goes with the write.
func (b *bench) writeIntent(ctx context.Context, s service, name, intent string) (string, error) {
	patch := fmt.Appendf(nil, `{"spec":{"intents":{%q:%s}}}`, name, intent)
	request := b.plane.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(s.scalePath(), s.name)
	body, err := request.Body(patch).DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var written metav1.PartialObjectMetadata
	err = json.Unmarshal(body, &written)
	return fmt.Sprintf("%s/%d", written.UID, written.Generation), err
}

// writeTarget writes a Deployment's count, with the annotations that the plugin would add.
func (b *bench) writeTarget(ctx context.Context, s service, generation string, count int32) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q,%q:"%d"}},"spec":{"replicas":%[4]d}}`,
		v1alpha1.GenerationAnnotation, generation, v1alpha1.ReplicasAnnotation, count)
	return b.patchDeployment(ctx, s, patch)
}

// patchDeployment patches under the plugin's field manager, and does not decode the reply.
func (b *bench) patchDeployment(ctx context.Context, s service, patch []byte, subresource ...string) error {
	return b.plane.Client.AppsV1().RESTClient().Patch(types.MergePatchType).
		Namespace(s.namespace).Resource("deployments").Name(s.name).SubResource(subresource...).
		Param("fieldManager", v1alpha1.FieldManager).Body(patch).Do(ctx).Error()
}

// writeAutoscaled patches a service's HPA, and then writes its count through the scale subresource.
func (b *bench) writeAutoscaled(ctx context.Context, s service, hpaPatch []byte, count int32) error {
	autoscalers := b.plane.Client.AutoscalingV2().HorizontalPodAutoscalers(s.namespace)
	options := metav1.PatchOptions{FieldManager: v1alpha1.FieldManager}
	if _, err := autoscalers.Patch(ctx, s.name, types.MergePatchType, hpaPatch, options); err != nil {
		return err
	}
	return b.patchDeployment(ctx, s, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, count), "scale")
}

// watchDeployments sends each version of each Deployment from now on, until stop is called.
func (b *bench) watchDeployments(ctx context.Context) (versions <-chan *workload.Workload, stop func(), err error) {
	client, err := b.client()
	if err != nil {
		return nil, nil, err
	}
	present, err := b.plane.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, nil, err
	}
	ctx, stop = context.WithCancel(ctx)
	seen := make(chan *workload.Workload)
	go sendVersions(ctx, client, present.ResourceVersion, seen)
	return seen, stop, nil
}

// sendVersions sends the Deployments that are written after a resourceVersion, and closes the channel on an error.
// It resumes a watch that ends, since the server drops one that falls behind in a burst of writes.
func sendVersions(ctx context.Context, client *cluster.Client, after string, versions chan<- *workload.Workload) {
	defer close(versions)
	for {
		events, err := client.Watch(ctx, cluster.Query{Kind: workload.Deployment}, after, longestWait)
		if err != nil {
			return
		}
		for event, err := range events {
			if err != nil {
				return
			}
			after = event.Object.Metadata().ResourceVersion
			if version, ok := event.Object.(*workload.Workload); ok {
				select {
				case versions <- version:
				case <-ctx.Done():
				}
			}
		}
	}
}

// awaitCounts returns once versions has shown each service at its count.
func awaitCounts(versions <-chan *workload.Workload, services []service, count func(service) int32) error {
	awaited := map[string]int32{}
	for _, s := range services {
		awaited[s.name] = count(s)
	}
	deadline := time.After(longestWait)
	for len(awaited) > 0 {
		select {
		case <-deadline:
			return fmt.Errorf("%d targets were never written", len(awaited))
		case version, ok := <-versions:
			if !ok {
				return errors.New("the watch ended")
			}
			if awaited[version.Name] == version.Replicas {
				delete(awaited, version.Name)
			}
		}
	}
	return nil
}
