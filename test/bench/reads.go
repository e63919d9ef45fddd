package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
)

// findsStuck checks output against the fleet. The plugin's rows are told by a
// word; without one, each line is NAMESPACE/NAME.
func (f fleet) findsStuck(word string) func(string) error {
	return func(output string) error {
		var found []string
		for line := range strings.Lines(output) {
			if cells := strings.Fields(line); word == "" {
				found = append(found, cells...)
			} else if slices.Contains(cells, word) {
				found = append(found, cells[0]+"/"+strings.TrimPrefix(cells[1], "deployment/"))
			}
		}
		if slices.Sort(found); !slices.Equal(found, f.stuck()) {
			return fmt.Errorf("found %d stuck Deployments, not the %d that were seeded: %.200v", len(found), len(f.stuck()), found)
		}
		return nil
	}
}

func mentions(word string) func(string) error {
	return func(output string) error {
		if !strings.Contains(output, word) {
			return fmt.Errorf("the output lacks %q", word)
		}
		return nil
	}
}

func (b *bench) scan() contender {
	return b.command("`heal --dry-run -A`", b.fleet.findsStuck("Stuck"), b.plugin, "heal", "--dry-run", "-A")
}

func (b *bench) heal(ctx context.Context) error {
	config := b.plane.Config()
	if err := rest.LoadTLSFiles(config); err != nil {
		return err
	}
	costs, err := b.race(ctx, b.rounds, b.scan(),
		b.command("Floor: the same bytes, discarded", mentions(""),
			b.probe, "fetch", config.Host, string(config.CAData), config.BearerToken, "/apis/apps/v1/deployments", "/apis/apps/v1/replicasets"),
		b.pipeline("`kubectl get deploy,rs -A -o json | jq`", b.fleet.findsStuck(""),
			[]string{b.plane.Kubectl(), "get", "deploy,rs", "-A", "-o", "json", "--chunk-size=0"}, []string{"jq", "-r", stuckFilter}))
	if err != nil {
		return err
	}
	plugin, floor, peer := costs[0], costs[1], costs[2]
	b.results.atLeast("`heal`: times faster than kubectl and jq", ratio(peer.Wall, plugin.Wall), 15)
	b.results.atLeast("`heal`: times less memory than kubectl and jq", ratio(peer.PeakBytes, plugin.PeakBytes), 20)
	b.results.atMost("`heal`: time over the floor's", ratio(plugin.Wall, floor.Wall), 1.5)
	return nil
}

func (b *bench) get(ctx context.Context) error {
	last := b.fleet.services()[b.fleet.size-1]
	costs, err := b.race(ctx, 2*b.rounds+1,
		b.command("`get -A`", b.fleet.findsStuck("ReplicaSetAnnotationDrift"), b.plugin, "get", "-A"),
		b.command("`kubectl get deploy -A`", mentions(last.name), b.plane.Kubectl(), "get", "deploy", "-A"))
	if err != nil {
		return err
	}
	b.results.atMost("`get`: time over kubectl's", ratio(costs[0].Wall, costs[1].Wall), 1)
	b.results.atMost("`get`: memory over kubectl's", ratio(costs[0].PeakBytes, costs[1].PeakBytes), 0.5)
	return nil
}

func (b *bench) explain(ctx context.Context) error {
	s := b.fleet.services()[99]
	args := []string{b.plugin, "explain", "deployment/" + s.name, "-n", s.namespace}
	costs, err := b.race(ctx, 10*b.rounds+1,
		b.command("`explain`", mentions("ReplicaSetAnnotationDrift"), args...),
		b.command("`kubectl describe`", mentions(s.name), b.plane.Kubectl(), "describe", "deployment/"+s.name, "-n", s.namespace))
	if err != nil {
		return err
	}
	b.results.atMost("`explain`: time over kubectl describe's", ratio(costs[0].Wall, costs[1].Wall), 1)

	proxy, err := faultproxy.Start(b.plane.Config())
	if err != nil {
		return err
	}
	defer proxy.Stop()
	proxy.Hook(faultproxy.Any, faultproxy.Delay(300*time.Millisecond))
	kubeconfig := filepath.Join(b.dir, "proxied")
	if err := controlplane.WriteKubeconfig(kubeconfig, controlplane.Context{Name: "proxied", Config: proxy.Config()}); err != nil {
		return err
	}
	if _, err := b.command("", mentions(s.name), append(args, "--kubeconfig", kubeconfig)...).run(ctx); err != nil {
		return err
	}
	b.results.atMost("`explain`: round trips in sequence", float64(proxy.Log(faultproxy.Any).RoundTrips()), 3)
	return nil
}

func (b *bench) dumps(ctx context.Context) error {
	jsonPath, yamlPath := filepath.Join(b.dir, "fleet.json"), filepath.Join(b.dir, "fleet.yaml")
	if err := errors.Join(b.fleet.dump(jsonPath, kubectlJSON), b.fleet.dump(yamlPath, kubectlYAML)); err != nil {
		return err
	}
	read := func(format, path string) contender {
		name := fmt.Sprintf("`heal --dry-run --local`, %s of %d MB", format, megabytes(path))
		return b.command(name, b.fleet.findsStuck("Stuck"), b.plugin, "heal", "--dry-run", "--local", "-f", path)
	}
	costs, err := b.race(ctx, b.rounds, read("JSON", jsonPath), read("YAML", yamlPath),
		b.command("jq on that JSON", b.fleet.findsStuck(""), "jq", "-r", stuckFilter, jsonPath))
	if err != nil {
		return err
	}
	fromJSON, fromYAML, jq := costs[0], costs[1], costs[2]
	b.results.atLeast("JSON dump: times faster than jq", ratio(jq.Wall, fromJSON.Wall), 1.5)
	b.results.atLeast("JSON dump: times less memory than jq", ratio(jq.PeakBytes, fromJSON.PeakBytes), 5)
	b.results.atMost("YAML dump: memory over the JSON dump's", ratio(fromYAML.PeakBytes, fromJSON.PeakBytes), 1.5)
	return nil
}

func megabytes(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size() / 1e6
}

// growth shows that nothing is quadratic. It runs get, which has the selector overlap check.
func (b *bench) growth(ctx context.Context) error {
	var contenders []contender
	for i, f := range []fleet{b.fleet, {10 * b.fleet.size, b.fleet.namespaces}, {10 * b.fleet.size, 1}} {
		path := filepath.Join(b.dir, fmt.Sprintf("growth-%d.json", i))
		if err := f.dump(path, compactJSON); err != nil {
			return err
		}
		defer os.Remove(path)
		name := fmt.Sprintf("`get --local`, %d Deployments in %s", f.size, text.Count(f.namespaces, "namespace"))
		contenders = append(contenders, b.command(name, f.findsStuck("ReplicaSetAnnotationDrift"), b.plugin, "get", "--local", "-f", path))
	}
	costs, err := b.race(ctx, b.rounds, contenders...)
	if err != nil {
		return err
	}
	b.results.atMost("Ten times the fleet: time", ratio(costs[1].Wall, costs[0].Wall), 12)
	b.results.atMost("Ten times the fleet in one namespace: time", ratio(costs[2].Wall, costs[0].Wall), 12)
	return nil
}
