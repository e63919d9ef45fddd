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
)

// shop runs ordinary commands in its namespace. No annotation is edited.
type shop struct{ plugin, kubectl, home string }

// step is a command line, and its input.
type step struct{ line, stdin string }

// do runs the steps in order, until one fails. Each line starts with kubectl or servicescale.
func (s *shop) do(ctx context.Context, steps ...step) error {
	programs := map[string]string{"kubectl": s.kubectl, "servicescale": s.plugin}
	for _, step := range steps {
		words := strings.Fields(step.line)
		cmd := s.command(ctx, programs[words[0]], words[1:])
		cmd.Stdin = strings.NewReader(step.stdin)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", step.line, err, out)
		}
	}
	return nil
}

func apply(manifests ...string) step {
	return step{line: "kubectl apply --validate=false -f -", stdin: strings.Join(manifests, "")}
}

func create(manifests ...string) step {
	return step{line: "kubectl create --validate=false -f -", stdin: strings.Join(manifests, "")}
}

func awaitReady(name string, pods int) step {
	return step{line: fmt.Sprintf("kubectl wait deploy/%s --timeout=3m --for=jsonpath={.status.readyReplicas}=%d", name, pods)}
}

func search() string {
	return deployment{name: "search", version: "4.1.0", tier: 2, replicas: 2}.manifest()
}

func catalog(version string) string {
	return deployment{name: "catalog", version: version, tier: 2, replicas: 3}.manifest()
}

func checkout(version string, replicas int) string {
	return deployment{name: "checkout", version: version, tier: 2, replicas: replicas}.manifest()
}

// stage sets up what has happened before the screen opens.
func (s *shop) stage(ctx context.Context) error {
	return s.do(ctx,
		step{line: "kubectl create namespace " + namespace},
		apply(
			checkout("2.3.0", 3),
			search(),
			deployment{name: "storefront", version: "7.0.3", tier: 2}.manifest(),
			deployment{name: "accounts", version: "3.9.1", tier: 2, replicas: 2}.manifest(),
			catalog("1.8.0"),
			autoscaler("search", 8),
			autoscaler("storefront", 3),
		),
		// No manifest is kept for these, so none fights their ServiceScales.
		create(
			deployment{name: "payments", version: "5.2.0", tier: 0, replicas: 4}.manifest(),
			deployment{name: "recommend", version: "0.9.4", tier: 3, replicas: 8}.manifest(),
			deployment{name: "reports", version: "1.1.0", tier: 4, replicas: 3}.manifest(),
		),
		step{line: "kubectl scale deploy catalog --replicas=20"},
		awaitReady("checkout", 3),
		// checkout is replaced without touching its pods, and meanwhile someone adds one.
		step{line: "kubectl delete deploy checkout --cascade=orphan"},
		step{line: "kubectl scale rs -l app=checkout --replicas=4"},
		apply(checkout("2.3.1", 4)),
		step{line: "servicescale adopt payments recommend reports"},
		awaitReady("checkout", 4),
		awaitReady("search", 8),
		awaitReady("catalog", 20),
		// Before anyone is looking, a deploy resets the count.
		apply(catalog("1.8.1")),
		step{line: "kubectl rollout status deploy/catalog"},
	)
}

// unfold keeps applying the manifest of search, and runs a failover. It returns when parent ends, or when a command fails.
func (s *shop) unfold(parent context.Context) error {
	group, ctx := errgroup.WithContext(parent)
	group.Go(func() error {
		for pause := time.Second; ; pause = syncEvery {
			if err := s.doAfter(ctx, pause, apply(search())); err != nil {
				return err
			}
		}
	})
	group.Go(func() error {
		return s.doAfter(ctx, failoverAfter, step{line: "servicescale failover - -n " + namespace, stdin: failoverPlan})
	})
	err := group.Wait()
	if parent.Err() == nil {
		return err
	}
	return nil
}

func (s *shop) doAfter(ctx context.Context, pause time.Duration, next step) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return s.do(ctx, next)
	}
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

type deployment struct {
	name, version string
	tier          int
	// replicas is left out of the manifest if it is 0.
	replicas int
}

func (d deployment) manifest() string {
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
`, d.name, d.version, d.tier)
	if d.replicas > 0 {
		manifest += fmt.Sprintf("  replicas: %d\n", d.replicas)
	}
	return manifest
}

// autoscaler returns the manifest of an HPA that settles at this count.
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
