package main

import (
	"context"
	"log"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const controllerManager = "kube-controller-manager"

// forEachService runs do on every service with a bounded number of workers.
func forEachService(services []service, workers int, do func(service) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, s := range services {
		group.Go(func() error { return do(s) })
	}
	return group.Wait()
}

// seed creates the fleet in a cluster. The cluster must have no controller manager, which would start pods.
func (f fleet) seed(ctx context.Context, client kubernetes.Interface) error {
	log.Printf("seeding %d Deployments, %d ReplicaSets and %d pods", f.size, revisions*f.size, podsEach*f.size)
	services := f.services()
	if err := seedNamespaces(ctx, client, services); err != nil {
		return err
	}
	return forEachService(services, 8, func(s service) error {
		owner, err := s.createDeployment(ctx, client)
		if err != nil {
			return err
		}
		return s.seedDependents(ctx, client, owner)
	})
}

func seedNamespaces(ctx context.Context, client kubernetes.Interface, services []service) error {
	for _, name := range namespacesOf(services) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if _, err := client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (s service) createDeployment(ctx context.Context, client kubernetes.Interface) (*appsv1.Deployment, error) {
	return client.AppsV1().Deployments(s.namespace).Create(ctx, s.deployment(), metav1.CreateOptions{FieldManager: "deployer"})
}

// seedDependents does what the controllers would for a new Deployment: it writes the status, the ReplicaSets and the pods.
func (s service) seedDependents(ctx context.Context, client kubernetes.Interface, owner *appsv1.Deployment) error {
	serving, err := s.seedReplicaSets(ctx, client, owner)
	if err != nil {
		return err
	}
	return seedPods(ctx, client, serving)
}

// seedReplicaSets writes a new Deployment's status and ReplicaSets, and returns the one that is to have the pods.
func (s service) seedReplicaSets(ctx context.Context, client kubernetes.Interface, owner *appsv1.Deployment) (*appsv1.ReplicaSet, error) {
	asController := metav1.UpdateOptions{FieldManager: controllerManager}
	owner.Status = s.deployment().Status
	owner.Status.ObservedGeneration = owner.Generation
	if _, err := client.AppsV1().Deployments(s.namespace).UpdateStatus(ctx, owner, asController); err != nil {
		return nil, err
	}
	replicaSets := client.AppsV1().ReplicaSets(s.namespace)
	var serving *appsv1.ReplicaSet
	for _, wanted := range s.replicaSets(owner) {
		rs, err := replicaSets.Create(ctx, wanted, metav1.CreateOptions{FieldManager: controllerManager})
		if err != nil {
			return nil, err
		}
		rs.Status = wanted.Status
		if _, err := replicaSets.UpdateStatus(ctx, rs, asController); err != nil {
			return nil, err
		}
		if rs.Name == s.replicaSetName(s.servingRevision()) {
			serving = rs
		}
	}
	return serving, nil
}
