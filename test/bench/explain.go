package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// autoscaler returns the manifest of the service's HPA.
func (s service) autoscaler() string {
	return fmt.Sprintf(`{"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"name":%q},`+
		`"spec":{"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":%[1]q},"minReplicas":2,"maxReplicas":50}}`, s.name)
}

// stageDrop has real Helm take a service from 20 pods to its own count, of which one is crashing.
func (b *bench) stageDrop(ctx context.Context, s service) error {
	helm, err := controlplane.Helm(ctx, controlplane.Helm3)
	if err != nil {
		return err
	}
	chart := filepath.Join(b.dir, "chart")
	for _, count := range []int32{20, s.replicas} {
		if err := s.writeChart(chart, count); err != nil {
			return err
		}
		upgrade := b.command("", mentions("deployed"), helm, "upgrade", "--install", "shop", chart, "-n", s.namespace)
		if _, err := upgrade.run(ctx); err != nil {
			return err
		}
	}
	owner, err := b.plane.Client.AppsV1().Deployments(s.namespace).Get(ctx, s.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := s.seedDependents(ctx, b.plane.Client, owner); err != nil {
		return err
	}
	return b.setFirstPod(ctx, s, crashing)
}

// writeChart writes a chart of the service's Deployment, with this count, and its HPA.
func (s service) writeChart(dir string, count int32) error {
	deployment := s.deployment()
	deployment.Spec.Replicas = &count
	deployment.UID = ""
	manifest, err := json.Marshal(deployment)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, "templates"), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "templates", "all.yaml"), fmt.Append(manifest, "\n---\n", s.autoscaler()), 0o600)
}

// explain compares "explain" with "kubectl describe", on a distant workload that Helm has just shrunk.
func (b *bench) explain(ctx context.Context) error {
	checkout := service{name: "checkout", namespace: b.fleet.services()[0].namespace, replicas: podsEach, wave: noWave}
	kubeconfig, err := b.distantKubeconfig(ctx, "explain", checkout.namespace)
	if err != nil {
		return err
	}
	if err := b.stageDrop(ctx, checkout); err != nil {
		return err
	}
	isComplete := allOf(mentions("fell from 20 to 5"), mentions("revision 2"), mentions("CrashLoopBackOff"))
	explain := b.command("`explain` with pods, Helm and the recent change, at 80 ms", isComplete,
		b.plugin, "explain", checkout.name, "--kubeconfig", kubeconfig)
	describe := b.command("`kubectl describe` of it and its HPA", mentions("Max replicas"),
		b.plane.Kubectl(), "describe", "deploy/"+checkout.name, "hpa/"+checkout.name, "--kubeconfig", kubeconfig)
	costs, err := b.compare(ctx, 4*b.rounds+1, explain, describe)
	if err != nil {
		return err
	}
	b.results.atMost("`explain`: time over that of `kubectl describe`", ratio(costs[0].Wall, costs[1].Wall), 1)
	return nil
}
