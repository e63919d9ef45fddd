package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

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
		d := s.deployment()
		d.Spec.Replicas, d.UID = &count, ""
		manifest, err := json.Marshal(d)
		if err := errors.Join(err, os.MkdirAll(filepath.Join(chart, "templates"), 0o750),
			os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600),
			os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), fmt.Append(manifest, "\n---\n", s.autoscaler()), 0o600)); err != nil {
			return err
		}
		if _, err := b.command("", mentions("deployed"), helm, "upgrade", "--install", "shop", chart, "-n", s.namespace).run(ctx); err != nil {
			return err
		}
	}
	owner, err := b.plane.Client.AppsV1().Deployments(s.namespace).Get(ctx, s.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return errors.Join(s.seedUnder(ctx, b.plane.Client, owner), b.setShort(ctx, s, true))
}

func (b *bench) explain(ctx context.Context) error {
	s := service{name: "checkout", namespace: b.fleet.services()[0].namespace, replicas: podsEach, wave: 9}
	far, err := b.farKubeconfig(ctx, "explain", s.namespace)
	if err := errors.Join(err, b.stageDrop(ctx, s)); err != nil {
		return err
	}
	isWhole := func(output string) error {
		return cmp.Or(mentions("fell from 20 to 5")(output), mentions("revision 2")(output), mentions("CrashLoopBackOff")(output))
	}
	costs, err := b.race(ctx, 4*b.rounds+1,
		b.command("`explain` with pods, Helm and the recent change, at 80 ms", isWhole, b.plugin, "explain", s.name, "--kubeconfig", far),
		b.command("`kubectl describe` of it and its HPA", mentions("Max replicas"), b.plane.Kubectl(), "describe", "deploy/"+s.name, "hpa/"+s.name, "--kubeconfig", far))
	if err != nil {
		return err
	}
	b.results.atMost("`explain`: time over that of `kubectl describe`", ratio(costs[0].Wall, costs[1].Wall), 1)
	return nil
}
