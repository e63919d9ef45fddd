package cluster

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// UnfinishedPods is the field selector for the pods that run or may yet run, terminating ones included.
const UnfinishedPods = "status.phase!=Succeeded,status.phase!=Failed"

// UnboundPods is the field selector for the unfinished pods that have no node.
const UnboundPods = "spec.nodeName=," + UnfinishedPods

// ListUnfinishedPods lists such pods of a namespace, uncached. It fails if one cannot be decoded, since that may run too.
func (c *Client) ListUnfinishedPods(ctx context.Context, namespace, labelSelector string) ([]*workload.Pod, error) {
	query := Query{Kind: workload.PodKind, Namespace: namespace, LabelSelector: labelSelector, FieldSelector: UnfinishedPods}
	list, err := c.List(ctx, query)
	if err != nil {
		return nil, err
	}
	var pods []*workload.Pod
	for _, object := range list.Objects {
		switch object := object.(type) {
		case *workload.Pod:
			pods = append(pods, object)
		case *inventory.Undecodable:
			return nil, fmt.Errorf("cannot decode %s: %w", object.Ref, object.Err)
		}
	}
	return pods, nil
}

// DryRunPod returns a pod as admission would make it, and creates nothing.
func (c *Client) DryRunPod(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	if err := checkNames(pod.Namespace); err != nil {
		return nil, err
	}
	sent := *pod
	sent.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: workload.PodKind.Name}
	data, err := utiljson.Marshal(&sent)
	if err != nil {
		return nil, err
	}
	pods := endpoint{kind: workload.PodKind, version: sent.APIVersion}
	// A policy's warning about this pod would read as one about the user's command.
	request := c.request(http.MethodPost, pods, pod.Namespace).WarningHandler(rest.NoWarnings{})
	body, err := c.send(ctx, probe.addTo(request, runtime.ContentTypeJSON, data))
	if err != nil {
		return nil, err
	}
	var admitted corev1.Pod
	return &admitted, decodeEither(body, &admitted)
}

// ListControllersOfJobs returns the controller, such as a CronJob, of each Job of a namespace that has one.
func (c *Client) ListControllersOfJobs(ctx context.Context, namespace string) (map[workload.Ref]workload.Ref, error) {
	const onlyMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	jobs := endpoint{kind: workload.JobKind, version: workload.JobKind.Versions[0]}
	body, err := c.send(ctx, c.request(http.MethodGet, jobs, namespace).SetHeader("Accept", onlyMetadata))
	if err != nil {
		return nil, err
	}
	var list metav1.PartialObjectMetadataList
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, fmt.Errorf("cannot read the list of jobs: %w", err)
	}
	controllers := map[workload.Ref]workload.Ref{}
	for i := range list.Items {
		job := &list.Items[i]
		if owner := metav1.GetControllerOfNoCopy(job); owner != nil {
			controllers[workload.JobKind.Ref(namespace, job.Name)] = workload.NewRef(owner.APIVersion, owner.Kind, namespace, owner.Name)
		}
	}
	return controllers, nil
}
