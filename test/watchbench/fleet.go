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

func name(i int) string { return "service-" + strconv.Itoa(i) }

func newFleet(ctx context.Context, plane *controlplane.Plane, size int) (*fleet, error) {
	config := plane.Config()
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	if _, err := client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	var all errgroup.Group
	all.SetLimit(workers)
	for i := range size {
		all.Go(func() error {
			owner, err := client.AppsV1().Deployments(namespace).Create(ctx, rig.Deployment(name(i), 1), metav1.CreateOptions{})
			if err != nil {
				return err
			}
			rs := rig.ReplicaSet(name(i), 1)
			rs.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("Deployment"))}
			_, err = client.AppsV1().ReplicaSets(namespace).Create(ctx, rs, metav1.CreateOptions{})
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return nil, fmt.Errorf("seeding: %w", err)
	}
	return &fleet{client: client, size: size}, nil
}

// churn resizes the workloads in turn until ctx ends, and returns how many writes landed.
func (f *fleet) churn(ctx context.Context, rate int) int {
	var landed atomic.Int64
	var all errgroup.Group
	all.SetLimit(workers)
	start := time.Now()
	for sent := 0; rate > 0 && ctx.Err() == nil; sent++ {
		time.Sleep(time.Until(start.Add(time.Duration(sent) * time.Second / time.Duration(rate))))
		scale := &autoscalingv1.Scale{
			ObjectMeta: metav1.ObjectMeta{Name: name(f.next % f.size)},
			Spec:       autoscalingv1.ScaleSpec{Replicas: int32(2 + f.next/f.size%7)},
		}
		f.next++
		all.Go(func() error {
			if _, err := f.client.AppsV1().Deployments(namespace).UpdateScale(context.WithoutCancel(ctx), scale.Name, scale, metav1.UpdateOptions{FieldManager: manager}); err == nil {
				landed.Add(1)
			}
			return nil
		})
	}
	_ = all.Wait()
	return int(landed.Load())
}
