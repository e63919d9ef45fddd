package inventory

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// This file builds the objects of the tests. All are in the namespace of web.

type objects = []workload.Object

var (
	web = workload.Deployment.Ref("shop", "web")
	api = workload.Deployment.Ref("shop", "api")

	fromCluster = Origin{Live: true}
	fromFiles   = Origin{}
)

func inventoryOf(origin Origin, all ...workload.Object) *Inventory {
	inv := New(origin, time.Time{})
	inv.Put(all...)
	return inv
}

func metaOf(kind *workload.Kind, name string) workload.Meta {
	return workload.Meta{Ref: kind.Ref("shop", name)}
}

// deploymentAt returns the Deployment web.
func deploymentAt(replicas int32) *workload.Workload {
	return &workload.Workload{
		Meta:        workload.Meta{Ref: web, APIVersion: "apps/v1"},
		Replicas:    replicas,
		PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
	}
}

func revisionOf(owner workload.Ref, name string, replicas int32) *workload.Workload {
	revision := &workload.Workload{Meta: metaOf(workload.ReplicaSet, name), Replicas: replicas}
	revision.Controller = &workload.Owner{Ref: owner}
	return revision
}

// podOf returns a pod that web's selector matches.
func podOf(controller workload.Ref) *workload.Pod {
	pod := &workload.Pod{Meta: metaOf(workload.PodKind, "pod")}
	pod.Labels = labels.Set{"app": "web"}
	pod.Controller = &workload.Owner{Ref: controller}
	return pod
}

func serviceScaleOf(deployment workload.Ref, name string) *workload.ServiceScale {
	target := v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: deployment.Kind, Name: deployment.Name}
	return &workload.ServiceScale{Meta: metaOf(workload.ServiceScaleKind, name), Spec: v1alpha1.ServiceScaleSpec{TargetRef: target}}
}

func hpaOf(target workload.Ref, name string) *workload.Autoscaler {
	return &workload.Autoscaler{Meta: metaOf(workload.HPAKind, name), Target: target}
}

// wantNames fails unless the objects have these names, in this order.
func wantNames[T workload.Object](t *testing.T, got []T, want ...string) {
	t.Helper()
	var names []string
	for _, object := range got {
		names = append(names, object.Metadata().Name)
	}
	wantEqual(t, names, want)
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
