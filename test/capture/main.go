// Command capture stages a small incident on a real control plane, by ordinary
// kubectl and Helm commands, and writes a dump of it. "make incident" runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

const header = `# A capture of a real control plane, made by "make incident". The rollout of checkout is stuck,
# the next one of cart will be, and the manifest of search fights its HPA. storefront and
# orders-db are healthy. Pod readiness and the HPAs' metric are simulated.
`

// incidents holds, by the name of a file, the function that stages its incident and returns its content.
var incidents = map[string]func(*shop, context.Context) string{
	"incident.yaml": (*shop).drift,
	"drop.yaml":     (*shop).drop,
}

func main() {
	if len(os.Args) != 2 || incidents[filepath.Base(os.Args[1])] == nil {
		fmt.Fprintln(os.Stderr, "usage: capture DIR/incident.yaml|DIR/drop.yaml")
		os.Exit(2)
	}
	if err := capture(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func capture(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	var stopMetrics func()
	startMetrics := func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		return err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{Setup: startMetrics})
	if err != nil {
		return err
	}
	defer stopMetrics()
	defer plane.Stop()

	s := &shop{plane: plane}
	s.kubectl(ctx, "create namespace shop")
	stage := incidents[filepath.Base(path)]
	dump := stage(s, ctx)
	if s.err != nil {
		return s.err
	}
	return os.WriteFile(path, []byte(dump), 0o644)
}

// shop runs commands in its namespace until one fails.
type shop struct {
	plane *controlplane.Plane
	err   error
}

// drift stages the incident that header describes, and returns its dump.
func (s *shop) drift(ctx context.Context) string {
	s.apply(ctx,
		deployment("checkout", "2.3.0", 3),
		deployment("cart", "1.8.2", 2),
		deployment("search", "4.1.0", 2),
		deployment("storefront", "7.0.3", noReplicas),
		statefulSet("orders-db", "16.4", 2),
	)
	s.waitReady(ctx, "deploy/checkout", 3)
	s.waitReady(ctx, "deploy/cart", 2)
	s.waitReady(ctx, "sts/orders-db", 2)
	s.apply(ctx, autoscaler("search", 4), autoscaler("storefront", 3))

	// Two Deployments are replaced without touching their pods, and meanwhile
	// someone adds a pod to each. No annotation is edited.
	s.kubectl(ctx, "delete deploy checkout cart --cascade=orphan")
	s.kubectl(ctx, "scale rs -l app=checkout --replicas=4")
	s.kubectl(ctx, "scale rs -l app=cart --replicas=3")
	s.apply(ctx, deployment("checkout", "2.3.1", 4), deployment("cart", "1.8.2", 3))

	s.waitReady(ctx, "deploy/checkout", 4)
	s.waitReady(ctx, "deploy/cart", 3)
	s.waitReady(ctx, "deploy/search", 4)
	s.waitReady(ctx, "deploy/storefront", 3)
	s.kubectl(ctx, "wait hpa/search --timeout=2m --for=jsonpath={.status.currentReplicas}=4")
	s.kubectl(ctx, "wait hpa/storefront --timeout=2m --for=jsonpath={.status.currentReplicas}=3")
	objects := s.kubectl(ctx, "get deploy,rs,sts,hpa,pods -o yaml --show-managed-fields")
	events := s.kubectl(ctx, "get events -o yaml --field-selector involvedObject.kind!=ReplicaSet")
	return header + objects + "---\n" + events
}

func (s *shop) waitReady(ctx context.Context, workload string, pods int) {
	s.kubectl(ctx, fmt.Sprintf("wait %s --timeout=2m --for=jsonpath={.status.readyReplicas}=%d", workload, pods))
}

func (s *shop) apply(ctx context.Context, manifests ...string) {
	s.run(ctx, strings.Join(manifests, ""), s.plane.Kubectl(), "apply --validate=false -f -")
}

func (s *shop) kubectl(ctx context.Context, line string) string {
	return s.run(ctx, "", s.plane.Kubectl(), line)
}

// run runs a program and returns its output. It notes a failure in s.err, and does nothing after one.
func (s *shop) run(ctx context.Context, stdin, program, line string) string {
	if s.err != nil {
		return ""
	}
	cmd := exec.CommandContext(ctx, program, append(strings.Fields(line), "-n", "shop")...)
	cmd.Env = []string{"KUBECONFIG=" + s.plane.Kubeconfig(), "HOME=" + filepath.Dir(s.plane.Kubeconfig())}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	if err != nil {
		s.err = fmt.Errorf("%s %s: %w", filepath.Base(program), line, err)
	}
	return string(out)
}
