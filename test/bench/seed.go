package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"
)

const controllerManager = "kube-controller-manager"

// each runs do on every service with a bounded number of workers.
func each(services []service, workers int, do func(service) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, s := range services {
		group.Go(func() error { return do(s) })
	}
	return group.Wait()
}

// seed needs a plane with no controller manager, which would start pods.
func (f fleet) seed(ctx context.Context, client kubernetes.Interface) error {
	services := f.services()
	made := map[string]bool{}
	for _, s := range services {
		if !made[s.namespace] {
			made[s.namespace] = true
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
			if _, err := client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
				return err
			}
		}
	}
	return each(services, 8, func(s service) error {
		owner, err := client.AppsV1().Deployments(s.namespace).Create(ctx, s.deployment(), metav1.CreateOptions{FieldManager: "deployer"})
		if err != nil {
			return err
		}
		return s.seedUnder(ctx, client, owner)
	})
}

// seedUnder does what the controllers would for a new Deployment.
func (s service) seedUnder(ctx context.Context, client kubernetes.Interface, owner *appsv1.Deployment) error {
	owner.Status = s.deployment().Status
	owner.Status.ObservedGeneration = owner.Generation
	if _, err := client.AppsV1().Deployments(s.namespace).UpdateStatus(ctx, owner, metav1.UpdateOptions{FieldManager: controllerManager}); err != nil {
		return err
	}
	replicaSets := client.AppsV1().ReplicaSets(s.namespace)
	for _, wanted := range s.replicaSets(owner) {
		rs, err := replicaSets.Create(ctx, wanted, metav1.CreateOptions{FieldManager: controllerManager})
		if err != nil {
			return err
		}
		rs.Status = wanted.Status
		if _, err := replicaSets.UpdateStatus(ctx, rs, metav1.UpdateOptions{FieldManager: controllerManager}); err != nil {
			return err
		}
		if err := seedPods(ctx, client, rs); err != nil {
			return err
		}
	}
	return nil
}

// format is how a List is laid out in a file.
type format struct {
	head, between, tail string
	item                func(runtime.Object) ([]byte, error)
}

// kubectlJSON and kubectlYAML are what "kubectl get -o" writes.
var (
	kubectlJSON = format{
		head: "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", between: ",\n        ", tail: "\n    ],\n    \"kind\": \"List\"\n}\n",
		item: func(object runtime.Object) ([]byte, error) { return json.MarshalIndent(object, "        ", "    ") },
	}
	kubectlYAML = format{
		head: "apiVersion: v1\nitems:\n", tail: "kind: List\n",
		item: func(object runtime.Object) ([]byte, error) { return yaml.Marshal([]runtime.Object{object}) },
	}
	compactJSON = format{
		head: `{"apiVersion":"v1","items":[`, between: ",\n", tail: `],"kind":"List"}`,
		item: func(object runtime.Object) ([]byte, error) { return json.Marshal(object) },
	}
)

func (f fleet) dump(path string, as format) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
	separator := as.head
	for _, s := range f.services() {
		owner := s.deployment()
		objects := []runtime.Object{owner}
		for _, rs := range s.replicaSets(owner) {
			objects = append(objects, rs)
		}
		for _, object := range objects {
			data, err := as.item(object)
			if err != nil {
				return err
			}
			// The writer keeps its first error for Flush.
			_, _ = out.WriteString(separator)
			_, _ = out.Write(data)
			separator = as.between
		}
	}
	_, err = out.WriteString(as.tail)
	return err
}

// stuckFilter is the script that someone would write for want of the plugin: a
// single pass and one sort, so that jq is not handicapped.
var stuckFilter = strings.Join([]string{
	`[inputs | .kind as $list | .items[] | if (.kind // $list) | startswith("Deployment")`,
	`then {owner: .metadata.uid, id: (.metadata.namespace + "/" + .metadata.name), count: .spec.replicas}`,
	`elif .spec.replicas > 0 then {owner: .metadata.ownerReferences[0].uid, size: .spec.replicas,`,
	`desired: .metadata.annotations["deployment.kubernetes.io/desired-replicas"]} else empty end]`,
	`| group_by(.owner)[] | sort_by(.id)`,
	`| select(length == 2 and .[0].size == .[1].count and .[0].desired != (.[1].count | tostring)) | .[1].id`,
}, " ")
