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

// controller measures how soon the controller acts on an intent, and its memory, with the whole fleet adopted.
func (b *bench) controller(ctx context.Context) error {
	scan, err := b.scan().run(ctx)
	if err != nil {
		return err
	}
	if err := b.adoptAll(ctx); err != nil {
		return err
	}
	controller, err := b.start(nil, io.Discard, b.plugin, "controller", "--heal=none")
	if err != nil {
		return err
	}
	var reactions, patches []time.Duration
	err = b.awaitReconciled(ctx)
	if err == nil {
		reactions, patches, err = b.timeReactions(ctx)
	}
	used, stopErr := controller.stop()
	if err := errors.Join(err, stopErr); err != nil {
		return err
	}
	itself := func(d time.Duration) time.Duration { return d }
	reaction := median(reactions, itself)
	patch := median(patches, itself)
	title := fmt.Sprintf("`controller` with %d ServiceScales, from intent to target write", b.fleet.size)
	b.results.addCost(title, cost{Wall: reaction, PeakBytes: used.PeakBytes})
	b.results.addCost("One bare patch of a Deployment", cost{Wall: patch})
	b.results.atMost("`controller`: reaction over one bare patch", ratio(reaction, patch), 5)
	b.results.atMost("`controller`: memory over `heal`'s", ratio(used.PeakBytes, scan.PeakBytes), 3)
	return nil
}

// awaitReconciled waits until every ServiceScale has a status for its latest generation.
func (b *bench) awaitReconciled(ctx context.Context) error {
	client, err := b.client()
	if err != nil {
		return err
	}
	done, err := cluster.Poll(ctx, longestWait, func() (bool, error) {
		// Listing the fleet every second would slow down what is awaited.
		time.Sleep(5 * time.Second)
		list, err := client.List(ctx, cluster.Query{Kind: workload.ServiceScaleKind})
		return !slices.ContainsFunc(list.Objects, isUnreconciled), err
	})
	if err == nil && !done {
		err = errors.New("the controller never reconciled the whole fleet")
	}
	return err
}

func isUnreconciled(object workload.Object) bool {
	serviceScale, ok := object.(*workload.ServiceScale)
	return !ok || serviceScale.Status.ObservedGeneration != serviceScale.Generation
}

// timeReactions times intents, from their acknowledgement until a watch shows the target written.
// In turn with those it times bare patches of a Deployment that has no ServiceScale.
func (b *bench) timeReactions(ctx context.Context) (reactions, patches []time.Duration, err error) {
	const (
		samples = 101
		pause   = 100 * time.Millisecond
	)
	versions, stopWatch, err := b.watchDeployments(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer stopWatch()
	bystander := service{name: "bystander", namespace: "default", wave: noWave}
	_, err = b.plane.Client.AppsV1().Deployments(bystander.namespace).Create(ctx, bystander.deployment(), metav1.CreateOptions{})
	if err != nil {
		return nil, nil, err
	}
	targets := slices.DeleteFunc(b.fleet.services(), func(s service) bool { return s.wave == failoverWave || s.stuck })
	for i, target := range targets[:min(samples, len(targets))] {
		time.Sleep(pause)
		start := time.Now()
		if err := b.writeTarget(ctx, bystander, "none", int32(i+1)); err != nil {
			return nil, nil, err
		}
		patches = append(patches, time.Since(start))

		time.Sleep(pause)
		reaction, err := b.timeReaction(ctx, versions, target)
		if err != nil {
			return nil, nil, err
		}
		reactions = append(reactions, reaction)
	}
	return reactions, patches, nil
}

// timeReaction asks for one more pod of a service, and times how long the new count takes to show in versions.
func (b *bench) timeReaction(ctx context.Context, versions <-chan *workload.Workload, target service) (time.Duration, error) {
	if _, err := b.writeIntent(ctx, target, "event", `{"add":1}`); err != nil {
		return 0, err
	}
	start := time.Now()
	err := awaitCounts(versions, []service{target}, func(s service) int32 { return s.replicas + 1 })
	return time.Since(start), err
}
