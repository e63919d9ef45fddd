package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	bareWorkers = 32
	patience    = 15 * time.Minute
)

func (b *bench) client() (*cluster.Client, error) {
	return cluster.New(b.plane.Config(), inventory.Origin{}, nil)
}

func (s service) scalePath() string {
	return "/apis/" + v1alpha1.APIVersion + "/namespaces/" + s.namespace + "/" + v1alpha1.Resource
}

// adoptAll gives every Deployment a ServiceScale, and those that are autoscaled their HPA.
func (b *bench) adoptAll(ctx context.Context) error {
	if b.adopted {
		return nil
	}
	b.adopted = true
	if _, err := b.command("", mentions("created"), b.plugin, "install").run(ctx); err != nil {
		return err
	}
	return each(b.fleet.services(), bareWorkers, func(s service) error {
		intents := fmt.Sprintf(`{"steady":{"replicas":%d}}`, s.replicas)
		if s.autoscaled {
			intents = "{}"
			if err := b.plane.Client.AutoscalingV2().RESTClient().Post().Namespace(s.namespace).Resource(workload.HPAKind.Resource).
				SetHeader("Content-Type", "application/json").Body([]byte(s.autoscaler())).Do(ctx).Error(); err != nil {
				return err
			}
		}
		manifest := fmt.Appendf(nil, `{"apiVersion":%q,"kind":"ServiceScale","metadata":{"name":%q},"spec":{`+
			`"targetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":%[2]q},"intents":%s}}`,
			v1alpha1.APIVersion, s.name, intents)
		return b.plane.Client.Discovery().RESTClient().Post().AbsPath(s.scalePath()).Body(manifest).Do(ctx).Error()
	})
}

// writeIntent returns the value of the generation annotation that goes with the write.
func (b *bench) writeIntent(ctx context.Context, s service, name, intent string) (string, error) {
	patch := fmt.Appendf(nil, `{"spec":{"intents":{%q:%s}}}`, name, intent)
	body, err := b.plane.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(s.scalePath(), s.name).Body(patch).DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var written metav1.PartialObjectMetadata
	err = json.Unmarshal(body, &written)
	return fmt.Sprintf("%s/%d", written.UID, written.Generation), err
}

func (b *bench) writeTarget(ctx context.Context, s service, generation string, count int32) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q,%q:"%d"}},"spec":{"replicas":%[4]d}}`,
		v1alpha1.GenerationAnnotation, generation, v1alpha1.ReplicasAnnotation, count)
	return b.plane.Client.AppsV1().RESTClient().Patch(types.MergePatchType).Namespace(s.namespace).Resource("deployments").Name(s.name).
		Param("fieldManager", v1alpha1.FieldManager).Body(patch).Do(ctx).Error()
}

// bareLoop makes the writes that double each service, or undoes them, and reads nothing.
func (b *bench) bareLoop(ctx context.Context, services []service, doubles bool) error {
	return each(services, bareWorkers, func(s service) error {
		intent, count := "null", s.replicas
		if doubles {
			intent = `{"percent":200}`
			count = 2 * s.replicas
		}
		if doubles && s.autoscaled {
			intent = fmt.Sprintf(`{"atLeast":%d}`, count)
		}
		generation, err := b.writeIntent(ctx, s, "failover-bench", intent)
		if err != nil {
			return err
		} else if !s.autoscaled {
			return b.writeTarget(ctx, s, generation, count)
		}
		bounds := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null,%q:null}},"spec":{"minReplicas":2}}`, v1alpha1.GenerationAnnotation, v1alpha1.BoundsAnnotation)
		if doubles {
			record := fmt.Sprintf(`{"own":{"min":2,"max":50},"written":{"min":%d,"max":50}}`, count)
			bounds = fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q,%q:%q}},"spec":{"minReplicas":%d}}`, v1alpha1.GenerationAnnotation, generation, v1alpha1.BoundsAnnotation, record, count)
		}
		options := metav1.PatchOptions{FieldManager: v1alpha1.FieldManager}
		if _, err := b.plane.Client.AutoscalingV2().HorizontalPodAutoscalers(s.namespace).Patch(ctx, s.name, types.MergePatchType, bounds, options); err != nil {
			return err
		}
		return b.plane.Client.AppsV1().RESTClient().Patch(types.MergePatchType).Namespace(s.namespace).Resource("deployments").Name(s.name).SubResource("scale").
			Param("fieldManager", v1alpha1.FieldManager).Body(fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, count)).Do(ctx).Error()
	})
}

// witness reports each version of a Deployment from now on, until it is stopped.
func (b *bench) witness(ctx context.Context) (versions <-chan *workload.Workload, stop func(), err error) {
	client, err := b.client()
	if err != nil {
		return nil, nil, err
	}
	now, err := b.plane.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, nil, err
	}
	ctx, stop = context.WithCancel(ctx)
	seen := make(chan *workload.Workload)
	go func() {
		defer close(seen)
		// The server drops a watch that falls behind in a burst of writes.
		for after := now.ResourceVersion; ; {
			events, err := client.Watch(ctx, cluster.Query{Kind: workload.Deployment}, after, patience)
			if err != nil {
				return
			}
			for event, err := range events {
				if err != nil {
					return
				}
				after = event.Object.Metadata().ResourceVersion
				if w, ok := event.Object.(*workload.Workload); ok {
					select {
					case seen <- w:
					case <-ctx.Done():
					}
				}
			}
		}
	}()
	return seen, stop, nil
}

// awaitCounts returns when the witness has seen each service at its count.
func awaitCounts(witness <-chan *workload.Workload, services []service, count func(service) int32) error {
	awaited := map[string]int32{}
	for _, s := range services {
		awaited[s.name] = count(s)
	}
	for deadline := time.After(patience); len(awaited) > 0; {
		select {
		case <-deadline:
			return fmt.Errorf("%d targets were never written", len(awaited))
		case w, ok := <-witness:
			if !ok {
				return errors.New("the watch ended")
			}
			if awaited[w.Name] == w.Replicas {
				delete(awaited, w.Name)
			}
		}
	}
	return nil
}

func (b *bench) failover(ctx context.Context) error {
	const plan = "{apiVersion: " + v1alpha1.APIVersion + ", kind: FailoverPlan, metadata: {name: bench}, spec: {tiers: [{selector: wave=0, percent: 200}]}}"
	planPath := filepath.Join(b.dir, "plan.yaml")
	if err := errors.Join(b.adoptAll(ctx), os.WriteFile(planPath, []byte(plan), 0o600)); err != nil {
		return err
	}
	wave := slices.DeleteFunc(b.fleet.services(), func(s service) bool { return s.wave != 0 })
	// untilWritten starts from the steady state and stops the clock at the last write.
	untilWritten := func(count func(service) int32, begin func() (end func() (cost, error), err error)) func(context.Context) (cost, error) {
		return func(ctx context.Context) (cost, error) {
			if err := b.bareLoop(ctx, wave, false); err != nil {
				return cost{}, err
			}
			witness, stopWitness, err := b.witness(ctx)
			if err != nil {
				return cost{}, err
			}
			defer stopWitness()
			return b.counting(ctx, func() (cost, error) {
				start := time.Now()
				end, err := begin()
				if err != nil {
					return cost{}, err
				}
				awaitErr := awaitCounts(witness, wave, count)
				wall := time.Since(start)
				c, err := end()
				c.Wall = wall
				return c, errors.Join(awaitErr, err)
			})
		}
	}
	doubled := func(s service) int32 { return 2 * s.replicas }
	costs, err := b.race(ctx, b.rounds,
		contender{name: fmt.Sprintf("`failover` of %d workloads, half of them autoscaled", len(wave)), run: untilWritten(doubled, func() (func() (cost, error), error) {
			p, err := b.start(nil, io.Discard, b.plugin, "failover", planPath, "-A", "--yes")
			return p.stop, err
		})},
		contender{name: "A bare loop of the same writes", run: untilWritten(doubled, func() (func() (cost, error), error) {
			done := make(chan error, 1)
			go func() { done <- b.bareLoop(ctx, wave, true) }()
			return func() (cost, error) { return cost{}, <-done }, nil
		})},
		contender{name: "`kubectl scale -l`", once: true, run: untilWritten(func(service) int32 { return 50 }, func() (func() (cost, error), error) {
			// It has no -A, so it is run for each namespace in turn.
			script := `for n in "$@"; do "$0" scale deployment -l wave=0 --replicas=50 -n "$n" || exit; done`
			p, err := b.start(nil, io.Discard, append([]string{"sh", "-c", script, b.plane.Kubectl()}, namespacesOf(wave)...)...)
			return p.wait, err
		})})
	if err != nil {
		return err
	}
	b.results.atLeast("`failover`: times faster than kubectl scale", ratio(costs[2].Wall, costs[0].Wall), 10)
	b.results.atMost("`failover`: time over the bare loop's", ratio(costs[0].Wall, costs[1].Wall), 1.5)
	return nil
}

func namespacesOf(services []service) []string {
	var namespaces []string
	for _, s := range services {
		namespaces = append(namespaces, s.namespace)
	}
	slices.SortFunc(namespaces, strings.Compare)
	return slices.Compact(namespaces)
}
