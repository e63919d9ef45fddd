package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const (
	namespace = "fleet"
	manager   = "bench"
	workers   = 16
)

// fleet is in one namespace, which is the harder case for the overlap check.
type fleet struct {
	client kubernetes.Interface
	size   int
	// next counts the changes so far.
	next int
}

func serviceName(i int) string { return "service-" + strconv.Itoa(i) }

// newFleet creates this many Deployments, each with a ReplicaSet.
func newFleet(ctx context.Context, plane *controlplane.Plane, size int) (*fleet, error) {
	config := plane.Config()
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	home := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	if _, err := client.CoreV1().Namespaces().Create(ctx, home, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	var writes errgroup.Group
	writes.SetLimit(workers)
	for i := range size {
		writes.Go(func() error { return createService(ctx, client, serviceName(i)) })
	}
	if err := writes.Wait(); err != nil {
		return nil, fmt.Errorf("seeding: %w", err)
	}
	return &fleet{client: client, size: size}, nil
}

func createService(ctx context.Context, client kubernetes.Interface, name string) error {
	owner, err := client.AppsV1().Deployments(namespace).Create(ctx, rig.Deployment(name, 1), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	rs := rig.ReplicaSet(name, 1)
	rs.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("Deployment"))}
	_, err = client.AppsV1().ReplicaSets(namespace).Create(ctx, rs, metav1.CreateOptions{})
	return err
}

// churn resizes the workloads in turn, so many a second, until ctx ends. It returns how many writes landed.
func (f *fleet) churn(ctx context.Context, rate int) int {
	if rate <= 0 {
		return 0
	}
	deployments := f.client.AppsV1().Deployments(namespace)
	var landed atomic.Int64
	var writes errgroup.Group
	writes.SetLimit(workers)
	start := time.Now()
	for sent := 0; ctx.Err() == nil; sent++ {
		due := start.Add(time.Duration(sent) * time.Second / time.Duration(rate))
		time.Sleep(time.Until(due))
		scale := f.nextScale()
		writes.Go(func() error {
			_, err := deployments.UpdateScale(context.WithoutCancel(ctx), scale.Name, scale, metav1.UpdateOptions{FieldManager: manager})
			if err == nil {
				landed.Add(1)
			}
			return nil
		})
	}
	_ = writes.Wait()
	return int(landed.Load())
}

// nextScale returns the next change. Each pass over the fleet has another count, from 2 to 8.
func (f *fleet) nextScale() *autoscalingv1.Scale {
	index := f.next % f.size
	pass := f.next / f.size
	f.next++
	return &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Name: serviceName(index)},
		Spec:       autoscalingv1.ScaleSpec{Replicas: int32(2 + pass%7)},
	}
}
