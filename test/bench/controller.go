package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

func (b *bench) controller(ctx context.Context) error {
	scan, err := b.scan().run(ctx)
	if err != nil {
		return err
	}
	if err := b.adoptAll(ctx); err != nil {
		return err
	}
	p, err := b.start(nil, io.Discard, b.plugin, "controller", "--heal=none")
	if err != nil {
		return err
	}
	var reactions, patches []time.Duration
	err = b.awaitReconciled(ctx)
	if err == nil {
		reactions, patches, err = b.timeReactions(ctx)
	}
	used, stopErr := p.stop()
	if err := errors.Join(err, stopErr); err != nil {
		return err
	}
	itself := func(d time.Duration) time.Duration { return d }
	reaction := median(reactions, itself)
	patch := median(patches, itself)
	b.results.addCost(fmt.Sprintf("`controller` with %d ServiceScales, from intent to target write", b.fleet.size), cost{Wall: reaction, PeakBytes: used.PeakBytes})
	b.results.addCost("One bare patch of a Deployment", cost{Wall: patch})
	b.results.atMost("`controller`: reaction over one bare patch", ratio(reaction, patch), 5)
	b.results.atMost("`controller`: memory over `heal`'s", ratio(used.PeakBytes, scan.PeakBytes), 3)
	return nil
}

func (b *bench) awaitReconciled(ctx context.Context) error {
	client, err := b.client()
	if err != nil {
		return err
	}
	done, err := cluster.Poll(ctx, patience, func() (bool, error) {
		// Listing the fleet every second would slow down what is awaited.
		time.Sleep(5 * time.Second)
		list, err := client.List(ctx, cluster.Query{Kind: workload.ServiceScaleKind})
		return !slices.ContainsFunc(list.Objects, func(object workload.Object) bool {
			serviceScale, ok := object.(*workload.ServiceScale)
			return !ok || serviceScale.Status.ObservedGeneration != serviceScale.Generation
		}), err
	})
	if err == nil && !done {
		err = errors.New("the controller never reconciled the whole fleet")
	}
	return err
}

// timeReactions times intents, from their acknowledgement until a watch shows the
// target written, in turn with bare patches of a Deployment that nothing follows.
func (b *bench) timeReactions(ctx context.Context) (reactions, patches []time.Duration, err error) {
	const samples, pause = 101, 100 * time.Millisecond
	witness, stopWitness, err := b.witness(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer stopWitness()
	bystander := service{name: "bystander", namespace: "default", wave: 9}
	if _, err := b.plane.Client.AppsV1().Deployments(bystander.namespace).Create(ctx, bystander.deployment(), metav1.CreateOptions{}); err != nil {
		return nil, nil, err
	}
	others := slices.DeleteFunc(b.fleet.services(), func(s service) bool { return s.wave == 0 || s.stuck })
	for i, s := range others[:min(samples, len(others))] {
		time.Sleep(pause)
		start := time.Now()
		if err := b.writeTarget(ctx, bystander, "none", int32(i+1)); err != nil {
			return nil, nil, err
		}
		patches = append(patches, time.Since(start))

		time.Sleep(pause)
		if _, err := b.writeIntent(ctx, s, "event", `{"add":1}`); err != nil {
			return nil, nil, err
		}
		start = time.Now()
		if err := awaitCounts(witness, []service{s}, func(s service) int32 { return s.replicas + 1 }); err != nil {
			return nil, nil, err
		}
		reactions = append(reactions, time.Since(start))
	}
	return reactions, patches, nil
}
