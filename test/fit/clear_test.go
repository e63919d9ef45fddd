package fit

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const removeFinalizers = `{"metadata":{"finalizers":null}}`

// clear removes all that a test has staged. Its namespaces are terminating by now, so nothing in them is created again.
// It does the namespace controller's work, since that waits five seconds and then lists every kind.
func (s *stage) clear() {
	s.t.Helper()
	ctx := context.WithoutCancel(s.t.Context())
	core := s.cluster.Client.CoreV1()
	s.cluster.StopScheduler()
	rig.Eventually(s.t, func() error { return s.emptyNamespaces(ctx) })
	rig.Check(s.t, s.deleteVolumes(ctx))
	rig.Check(s.t, core.Nodes().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
	for _, name := range s.namespaces {
		_, err := core.Namespaces().Finalize(ctx, &corev1.Namespace{ObjectMeta: named(name)}, metav1.UpdateOptions{})
		rig.Check(s.t, ignoreNotFound(err))
	}
}

// emptyNamespaces deletes what is in the stage's namespaces, and fails if a pod is left.
func (s *stage) emptyNamespaces(ctx context.Context) error {
	for _, name := range s.namespaces {
		if err := s.emptyNamespace(ctx, name); err != nil {
			return err
		}
	}
	pods, err := s.cluster.Client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err == nil && len(pods.Items) > 0 {
		return fmt.Errorf("pod %s/%s is left", pods.Items[0].Namespace, pods.Items[0].Name)
	}
	return err
}

func (s *stage) emptyNamespace(ctx context.Context, name string) error {
	apps := s.cluster.Client.AppsV1()
	core := s.cluster.Client.CoreV1()
	serviceScales := schema.GroupVersionResource{Group: v1alpha1.Group, Version: v1alpha1.Version, Resource: "servicescales"}
	atOnce := metav1.DeleteOptions{GracePeriodSeconds: new(int64)}
	all := metav1.ListOptions{}
	return errors.Join(
		s.cluster.Dynamic.Resource(serviceScales).Namespace(name).DeleteCollection(ctx, atOnce, all),
		apps.Deployments(name).DeleteCollection(ctx, atOnce, all),
		apps.ReplicaSets(name).DeleteCollection(ctx, atOnce, all),
		apps.StatefulSets(name).DeleteCollection(ctx, atOnce, all),
		apps.DaemonSets(name).DeleteCollection(ctx, atOnce, all),
		core.Pods(name).DeleteCollection(ctx, atOnce, all),
		core.LimitRanges(name).DeleteCollection(ctx, atOnce, all),
	)
}

// deleteVolumes deletes every PersistentVolume and every claim, without waiting for the controllers that protect them.
func (s *stage) deleteVolumes(ctx context.Context) error {
	core := s.cluster.Client.CoreV1()
	volumes, err := core.PersistentVolumes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	claims, err := core.PersistentVolumeClaims(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var errs []error
	for _, volume := range volumes.Items {
		errs = append(errs, forceDelete(ctx, core.PersistentVolumes(), volume.Name))
	}
	for _, claim := range claims.Items {
		errs = append(errs, forceDelete(ctx, core.PersistentVolumeClaims(claim.Namespace), claim.Name))
	}
	return errors.Join(errs...)
}

// volumeClient is the part of a client that forceDelete needs.
type volumeClient[T corev1.PersistentVolume | corev1.PersistentVolumeClaim] interface {
	Delete(ctx context.Context, name string, opts metav1.DeleteOptions) error
	Patch(ctx context.Context, name string, kind types.PatchType, data []byte, opts metav1.PatchOptions, subresources ...string) (*T, error)
}

// forceDelete deletes an object, and then removes its finalizers.
func forceDelete[T corev1.PersistentVolume | corev1.PersistentVolumeClaim](ctx context.Context, client volumeClient[T], name string) error {
	if err := client.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return ignoreNotFound(err)
	}
	_, err := client.Patch(ctx, name, types.MergePatchType, []byte(removeFinalizers), metav1.PatchOptions{})
	return ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
