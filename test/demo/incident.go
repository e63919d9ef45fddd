package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

const (
	namespace    = "shop"
	podStartTime = 2 * time.Second
	// syncEvery is how often the manifest of search is applied again.
	syncEvery = 10 * time.Second
	// The failover comes once the fight has had time to show.
	failoverAfter = 25 * time.Second

	apply = "kubectl apply --validate=false -f -"
)

// shop runs ordinary commands in its namespace. No annotation is edited.
type shop struct{ plugin, kubectl, home string }

// step is a command line, and its input.
type step struct{ line, stdin string }

func (s *shop) do(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		words := strings.Fields(step.line)
		cmd := s.command(ctx, map[string]string{"kubectl": s.kubectl, "servicescale": s.plugin}[words[0]], words[1:])
		cmd.Stdin = strings.NewReader(step.stdin)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", step.line, err, out)
		}
	}
	return nil
}

func ready(name string, pods int) step {
	return step{line: fmt.Sprintf("kubectl wait deploy/%s --timeout=3m --for=jsonpath={.status.readyReplicas}=%d", name, pods)}
}

func search() string { return deployment("search", "4.1.0", 2, 2) }

func catalog(version string) string { return deployment("catalog", version, 2, 3) }

func (s *shop) stage(ctx context.Context) error {
	return s.do(ctx,
		step{line: "kubectl create namespace " + namespace},
		step{apply, deployment("checkout", "2.3.0", 2, 3) + search() + deployment("storefront", "7.0.3", 2, 0) + deployment("accounts", "3.9.1", 2, 2) +
			catalog("1.8.0") + autoscaler("search", 8) + autoscaler("storefront", 3)},
		// No manifest is kept for these, so none fights their ServiceScales.
		step{"kubectl create --validate=false -f -", deployment("payments", "5.2.0", 0, 4) + deployment("recommend", "0.9.4", 3, 8) + deployment("reports", "1.1.0", 4, 3)},
		step{line: "kubectl scale deploy catalog --replicas=20"},
		ready("checkout", 3),
		// checkout is replaced without touching its pods, and meanwhile someone adds one.
		step{line: "kubectl delete deploy checkout --cascade=orphan"},
		step{line: "kubectl scale rs -l app=checkout --replicas=4"},
		step{apply, deployment("checkout", "2.3.1", 2, 4)},
		step{line: "servicescale adopt payments recommend reports"},
		ready("checkout", 4), ready("search", 8), ready("catalog", 20),
		// Before anyone is looking, a deploy resets the count.
		step{apply, catalog("1.8.1")},
		step{line: "kubectl rollout status deploy/catalog"})
}

// unfold returns when ctx ends, or when a command fails.
func (s *shop) unfold(parent context.Context) error {
	all, ctx := errgroup.WithContext(parent)
	after := func(d time.Duration, steps ...step) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(d):
			return s.do(ctx, steps...)
		}
	}
	all.Go(func() error {
		for pause := time.Second; ; pause = syncEvery {
			if err := after(pause, step{apply, search()}); err != nil {
				return err
			}
		}
	})
	all.Go(func() error {
		return after(failoverAfter, step{"servicescale failover - -n " + namespace, failoverPlan})
	})
	err := all.Wait()
	if parent.Err() == nil {
		return err
	}
	return nil
}

const failoverPlan = `
apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata: {name: west}
spec:
  tiers:
  - {selector: tier=4, percent: 0}
  - {selector: tier=3, percent: 25}
  - {selector: tier=0, percent: 200}
`

// deployment leaves replicas out of the manifest if it is 0.
func deployment(name, version string, tier, replicas int) string {
	manifest := fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, labels: {app: %[1]s, tier: "%[3]d"}}
spec:
  selector: {matchLabels: {app: %[1]s}}
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: %[1]s, image: "shop/%[1]s:%[2]s"}]}
`, name, version, tier)
	if replicas > 0 {
		manifest += fmt.Sprintf("  replicas: %d\n", replicas)
	}
	return manifest
}

// autoscaler settles at the given count.
func autoscaler(name string, count int) string {
	return fmt.Sprintf(`---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: 2
  maxReplicas: 12
  metrics:
  - type: External
    external: {metric: {name: %[2]s}, target: {type: AverageValue, averageValue: "%[3]d"}}
`, name, standin.MetricName, standin.MetricValue/count)
}
