package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

const (
	// wholePlanTiers double the tiers up to lastTier, and keep a quarter of shrinkingTier.
	wholePlanTiers = "{selector: wave=0, percent: 200}, {selector: wave=1, percent: 200}, {selector: wave=2, percent: 200}," +
		" {selector: wave=3, percent: 25}"
	// onePodTier takes the first service from 10 pods to 11.
	onePodTier = "{selector: app=svc-00000, percent: 110}"
)

// setFitSizes reads a list of percentages, such as "10,100".
func (b *bench) setFitSizes(list string) error {
	b.fitSizes = nil
	for field := range strings.SplitSeq(list, ",") {
		percent, err := strconv.Atoi(field)
		isPercentage := err == nil && percent >= 1 && percent <= 100
		if !isPercentage {
			return fmt.Errorf("%q is not a whole number from 1 to 100", field)
		}
		b.fitSizes = append(b.fitSizes, percent)
	}
	slices.Sort(b.fitSizes)
	b.fitSizes = slices.Compact(b.fitSizes)
	return nil
}

// fit measures the forecast of a failover at each size, and compares each size with the one before.
func (b *bench) fit(ctx context.Context) error {
	var smaller cost
	for i, percent := range b.fitSizes {
		dryRun, err := b.fitInOwnCluster(ctx, fitFleet{percent: percent})
		if err != nil {
			return err
		}
		if i > 0 {
			b.compareFitSizes(ratio(percent, b.fitSizes[i-1]), smaller, dryRun)
		}
		smaller = dryRun
	}
	return nil
}

// compareFitSizes checks that the dry run grows in step with the cluster. It allows a fifth for noise, as the job growth does.
func (b *bench) compareFitSizes(times float64, smaller, larger cost) {
	limit := times * 6 / 5
	b.results.atMost(fmt.Sprintf("Fit on %.3g times the cluster: time", times), ratio(larger.Wall, smaller.Wall), limit)
	b.results.atMost("The same: CPU", ratio(larger.CPU, smaller.CPU), limit)
	b.results.atMost("The same: memory", ratio(larger.PeakBytes, smaller.PeakBytes), limit)
}

// fitInOwnCluster seeds a fleet into a new control plane, measures it, and returns the cost of the whole dry run.
func (b *bench) fitInOwnCluster(ctx context.Context, f fitFleet) (cost, error) {
	// With 150,000 pods the API server would take 16 GB, beside the 10 of "kubectl get pods".
	plane, err := controlplane.Start(ctx, controlplane.Options{NoControllers: true, SaveMemory: true})
	if err != nil {
		return cost{}, err
	}
	defer plane.Stop()
	restore := b.use(plane)
	defer restore()
	if _, err := b.command("", mentions("created"), b.plugin, "install").run(ctx); err != nil {
		return cost{}, err
	}
	if err := f.seed(ctx, plane); err != nil {
		return cost{}, err
	}
	dryRun, err := b.measureFit(ctx, f)
	if err != nil {
		return cost{}, err
	}
	if f.percent == slices.Max(b.fitSizes) {
		b.stayIfAsked(ctx)
	}
	return dryRun, nil
}

// use has the commands run on a control plane, until restore is called.
func (b *bench) use(plane *controlplane.Plane) (restore func()) {
	formerPlane := b.plane
	formerKubeconfig := b.kubeconfig
	b.plane = plane
	b.kubeconfig = plane.Kubeconfig()
	return func() {
		b.plane = formerPlane
		b.kubeconfig = formerKubeconfig
	}
}

// measureFit compares the dry run of the whole plan with reading the cluster and with "kubectl get pods", and returns its cost.
//
// Reading is the CPU of a dry run that adds one pod, since that reads the same nodes, pods and workloads. Placing is the CPU
// of the whole plan less that. It includes planning and printing every workload, so it errs against the plugin.
func (b *bench) measureFit(ctx context.Context, f fitFleet) (cost, error) {
	growing := f.growing()
	added := podCount(growing)
	nodes := len(f.nodes())
	title := fmt.Sprintf("`failover --dry-run` on %d nodes, %d workloads growing by %d pods", nodes, len(growing), added)
	mostButNotAll := expectedGrowth{workloads: len(growing), asked: added, leastPlaced: added / 2, mostPlaced: added - 1}
	wholePlan, err := b.dryRun(title, "whole", wholePlanTiers, mostButNotAll)
	if err != nil {
		return cost{}, err
	}
	justOne := expectedGrowth{workloads: 1, asked: 1, leastPlaced: 1, mostPlaced: 1}
	onePod, err := b.dryRun("The same, one workload growing by one pod", "one-pod", onePodTier, justOne)
	if err != nil {
		return cost{}, err
	}
	getPods := b.command(fmt.Sprintf("`kubectl get pods -A`, %d of them", f.pods()), occurs(" Running ", f.pods()),
		b.plane.Kubectl(), "get", "pods", "-A")

	costs, err := b.compare(ctx, b.rounds, wholePlan, onePod, getPods)
	if err != nil {
		return cost{}, err
	}
	whole := costs[0]
	reading := costs[1]
	kubectl := costs[2]
	placing := whole.CPU - reading.CPU
	b.results.atMost(fmt.Sprintf("Fit on %d nodes: CPU of placing over that of reading", nodes), ratio(placing, reading.CPU), 1)
	b.results.atMost("The same: time over that of `kubectl get pods`", ratio(whole.Wall, kubectl.Wall), 1)
	b.results.atMost("The same: MiB", ratio(whole.PeakBytes, mebibyte), 500)
	return whole, nil
}

// dryRun writes a plan with these tiers, and returns the contender that forecasts it.
func (b *bench) dryRun(title, planName, tiers string, want expectedGrowth) (contender, error) {
	const layout = "{apiVersion: %s, kind: FailoverPlan, metadata: {name: %s}, spec: {tiers: [%s]}}"
	path := filepath.Join(b.dir, planName+".yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, layout, v1alpha1.APIVersion, planName, tiers), 0o600); err != nil {
		return contender{}, err
	}
	return b.command(title, want.check, b.plugin, "failover", path, "-A", "--adopt", "--dry-run", "-o", "json"), nil
}
