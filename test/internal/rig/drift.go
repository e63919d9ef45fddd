package rig

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The helpers in this file make drift as people do, by ordinary writes while the controller runs.
// None edits an annotation.

// Latent makes a Deployment of 3 ready pods whose only ReplicaSet is annotated
// for 2. It looks healthy, and its next rollout will not start.
func (ns *Namespace) Latent(name string) {
	ns.t.Helper()
	ns.adoptResized(name, Image, func(d *appsv1.Deployment) { ns.Create(d) })
}

// Stuck is Latent with a change to NextImage waiting.
func (ns *Namespace) Stuck(name string) {
	ns.t.Helper()
	ns.StuckBy(name, func(d *appsv1.Deployment) { ns.Create(d) })
}

// StuckBy is Stuck, with the caller's way to create a Deployment.
func (ns *Namespace) StuckBy(name string, create func(*appsv1.Deployment)) {
	ns.t.Helper()
	ns.adoptResized(name, NextImage, create)
}

// adoptResized replaces a Deployment without touching its pods, and resizes its
// ReplicaSet while that has no owner to keep the annotations right.
func (ns *Namespace) adoptResized(name, image string, create func(*appsv1.Deployment)) {
	ns.t.Helper()
	create(Deployment(name, 2))
	ns.WaitRollout(name)
	ctx := ns.t.Context()
	deployments := ns.Client.AppsV1().Deployments(ns.Name)
	replicaSet := "replicaset/" + ns.ReplicaSets(name)[0].Name

	orphaning := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}
	Check(ns.t, deployments.Delete(ctx, name, orphaning))
	Eventually(ns.t, func() error {
		if _, err := deployments.Get(ctx, name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return fmt.Errorf("deployment/%s is not gone", name)
		}
		return nil
	})
	ns.Scale(replicaSet, 3)
	ns.WaitReady(replicaSet, 3)

	replacement := Deployment(name, 3)
	replacement.Spec.Template.Spec.Containers[0].Image = image
	create(replacement)
	ns.WaitReady("deployment/"+name, 3)
}

// StuckRecreate makes a Recreate Deployment that wants 3 pods of NextImage, and
// has 2 ready pods of Image and 1 of BadImage. Its rollout stalled, and then
// one write changed the image, the strategy and the count.
func (ns *Namespace) StuckRecreate(name string) {
	ns.t.Helper()
	ns.Deploy(name, 2)
	ns.SetImage("deployment/"+name, BadImage)
	Eventually(ns.t, func() error {
		status := ns.Deployment(name).Status
		if status.Replicas != 3 || status.UpdatedReplicas != 1 {
			return fmt.Errorf("deployment/%s has not surged: %d pods, %d up to date", name, status.Replicas, status.UpdatedReplicas)
		}
		return nil
	})
	ns.Patch("deployment/"+name, fmt.Sprintf(`{"spec":{"replicas":3,"strategy":{"type":"Recreate","rollingUpdate":null},`+
		`"template":{"spec":{"containers":[{"name":"app","image":%q}]}}}}`, NextImage))
	ns.WaitObserved(name)
}
