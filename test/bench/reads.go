package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// findsStuck checks output against the fleet. The plugin's rows are told by a
// word; without one, each line is NAMESPACE/NAME.
func (f fleet) findsStuck(word string) func(string) error {
	return func(output string) error {
		var found []string
		for line := range strings.Lines(output) {
			cells := strings.Fields(line)
			if word == "" {
				found = append(found, cells...)
			} else if slices.Contains(cells, word) {
				found = append(found, cells[0]+"/"+strings.TrimPrefix(cells[1], "deployment/"))
			}
		}
		slices.Sort(found)
		if !slices.Equal(found, f.stuck()) {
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

func occurs(word string, times int) func(string) error {
	return func(output string) error {
		if n := strings.Count(output, word); n != times {
			return fmt.Errorf("the output has %q %d times, not %d", word, n, times)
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
	far, err := b.farKubeconfig(ctx, "heal", "default")
	if err != nil {
		return err
	}
	jq := []string{"jq", "-rn", stuckFilter}
	printing := b.pipeline("`kubectl get deploy,rs -A -o json | jq`", b.fleet.findsStuck(""), []string{b.plane.Kubectl(), "get", "deploy,rs", "-A", "-o", "json", "--chunk-size=0"}, jq)
	printing.once = true
	costs, err := b.race(ctx, 2*b.rounds+1, b.scan(),
		b.command("The same at 80 ms", b.fleet.findsStuck("Stuck"), b.plugin, "heal", "--dry-run", "-A", "--kubeconfig", far),
		b.command("Floor: the same bytes, discarded", mentions(""),
			b.probe, "fetch", config.Host, string(config.CAData), config.BearerToken, "/apis/apps/v1/deployments", "/apis/apps/v1/replicasets"),
		b.pipeline("`kubectl get --raw | jq`", b.fleet.findsStuck(""),
			[]string{"sh", "-c", `"$0" get --raw /apis/apps/v1/deployments && "$0" get --raw /apis/apps/v1/replicasets`, b.plane.Kubectl()}, jq),
		printing)
	if err != nil {
		return err
	}
	plugin := costs[0]
	atDistance := costs[1]
	floor := costs[2]
	raw := costs[3]
	peer := costs[4]
	b.results.atMost("`heal`: time over the floor's", ratio(plugin.Wall, floor.Wall), 1.2)
	b.results.atMost("`heal`: time at 80 ms over that on loopback", ratio(atDistance.Wall, plugin.Wall), 2)
	b.results.atLeast("`heal`: times faster than `kubectl get --raw` and jq", ratio(raw.Wall, plugin.Wall), 1)
	b.results.atLeast("`heal`: times faster than `kubectl get -o json` and jq", ratio(peer.Wall, plugin.Wall), 15)
	b.results.atLeast("`heal`: times less memory than those", ratio(peer.PeakBytes, plugin.PeakBytes), 20)
	return nil
}

func (b *bench) get(ctx context.Context) error {
	last := b.fleet.services()[b.fleet.size-1]
	against := func(share, kind string) func(int) error {
		return func(short int) error {
			isRight := func(output string) error {
				return cmp.Or(b.fleet.findsStuck("ReplicaSetAnnotationDrift")(output), occurs("PodsNotReady", short)(output))
			}
			costs, err := b.race(ctx, 2*b.rounds+1, b.command("`get -A`, "+share+" short of pods", isRight, b.plugin, "get", "-A"),
				b.command("`kubectl get "+kind+" -A`", mentions(last.name), b.plane.Kubectl(), "get", kind, "-A"))
			if err != nil {
				return err
			}
			b.results.atMost("`get`, "+share+" short: time over that of `kubectl get "+kind+"`", ratio(costs[0].Wall, costs[1].Wall), 1)
			b.results.atMost("The same: memory", ratio(costs[0].PeakBytes, costs[1].PeakBytes), 0.5)
			return nil
		}
	}
	if err := b.whileShort(ctx, 100, against("1%", "deploy")); err != nil {
		return err
	}
	return b.whileShort(ctx, 2, against("half", "pods"))
}

// contexts takes each namespace for a cluster.
func (b *bench) contexts(ctx context.Context) error {
	names := namespacesOf(b.fleet.services())
	far, err := b.farKubeconfig(ctx, "contexts", names...)
	if err != nil {
		return err
	}
	const script = `config=$1; shift; for c in "$@"; do "$0" get deploy --kubeconfig "$config" --context "$c" || exit; done`
	loop := b.command("A shell loop of `kubectl get deploy`", occurs("svc-", b.fleet.size), append([]string{"sh", "-c", script, b.plane.Kubectl(), far}, names...)...)
	// The first run fills kubectl's discovery cache.
	if _, err := loop.run(ctx); err != nil {
		return err
	}
	loop.once = true
	title := fmt.Sprintf("`get --contexts`, %d of %d workloads, at 80 ms", len(names), b.fleet.size/len(names))
	costs, err := b.race(ctx, b.rounds, b.command(title, occurs("deployment/svc-", b.fleet.size), b.plugin, "get", "--contexts", "*", "--kubeconfig", far), loop)
	if err != nil {
		return err
	}
	b.results.atLeast("`get --contexts`: times faster than the loop", ratio(costs[1].Wall, costs[0].Wall), 10)
	b.results.atMost("`get --contexts`: MiB", ratio(costs[0].PeakBytes, 1<<20), 300)
	return nil
}

func (b *bench) dumps(ctx context.Context) error {
	jsonPath := filepath.Join(b.dir, "fleet.json")
	yamlPath := filepath.Join(b.dir, "fleet.yaml")
	if err := errors.Join(b.fleet.dump(jsonPath, kubectlJSON), b.fleet.dump(yamlPath, kubectlYAML)); err != nil {
		return err
	}
	read := func(format, path string) contender {
		name := fmt.Sprintf("`heal --dry-run --local`, %s of %d MB", format, megabytes(path))
		return b.command(name, b.fleet.findsStuck("Stuck"), b.plugin, "heal", "--dry-run", "--local", "-f", path)
	}
	costs, err := b.race(ctx, b.rounds, read("JSON", jsonPath), read("YAML", yamlPath),
		b.command("jq on that JSON", b.fleet.findsStuck(""), "jq", "-rn", stuckFilter, jsonPath))
	if err != nil {
		return err
	}
	fromJSON := costs[0]
	fromYAML := costs[1]
	jq := costs[2]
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
