package controller

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// census is the state of the cluster in numbers.
type census struct {
	// drift covers every Deployment that is followed; the rest only what is owned.
	drift    map[driftKey]int
	statuses map[string]int
	// intents counts those in force, by name.
	intents              map[string]int
	desired, spec, ready int64
	outOfSync            int
}

type driftKey struct {
	verdict drift.Verdict
	adopted bool
}

// The statuses that a ServiceScale does not report itself.
const (
	statusUnobserved = "Unobserved"
	statusSuspended  = "Suspended"
)

func deployments(inv *inventory.Inventory) iter.Seq[*workload.Workload] {
	return func(yield func(*workload.Workload) bool) {
		for object := range inv.Objects() {
			if w, ok := object.(*workload.Workload); ok && workload.MayDrift(w.Ref) && !yield(w) {
				return
			}
		}
	}
}

func (o *Options) takeCensus(inv *inventory.Inventory, now time.Time) *census {
	c := &census{drift: map[driftKey]int{}, intents: map[string]int{}, statuses: map[string]int{
		string(v1alpha1.WorkflowSucceeded): 0, string(v1alpha1.WorkflowProgressing): 0, string(v1alpha1.WorkflowFailed): 0,
		statusUnobserved: 0, statusSuspended: 0,
	}}
	for _, verdict := range []drift.Verdict{drift.Clean, drift.Transient, drift.Latent, drift.Stuck, drift.Unknown} {
		c.drift[driftKey{verdict, false}], c.drift[driftKey{verdict, true}] = 0, 0
	}
	for deployment := range deployments(inv) {
		c.drift[driftKey{drift.Diagnose(inv, deployment).Verdict, inv.ServiceScale(deployment.Ref) != nil}]++
	}
	for object := range inv.Objects() {
		if scale, ok := object.(*workload.ServiceScale); ok && o.owns(inv, scale.Target()) {
			c.add(inv, scale, now)
		}
	}
	c.intents = commonest(c.intents)
	return c
}

func (c *census) add(inv *inventory.Inventory, scale *workload.ServiceScale, now time.Time) {
	status := string(scale.Status.WorkflowStatus)
	if _, known := c.statuses[status]; scale.Spec.Suspend {
		status = statusSuspended
	} else if !known || scale.Status.ObservedGeneration != scale.Generation {
		status = statusUnobserved
	}
	c.statuses[status]++
	if scale.Spec.Suspend || inv.ServiceScale(scale.Target()) != scale {
		return
	}
	r := scale.Resolve(now)
	for _, step := range r.Steps {
		if step.State == intent.Active || step.State == intent.Limited {
			c.intents[step.Name]++
		}
	}
	if w := inv.Workload(scale.Target()); w != nil && r.Err == nil {
		c.desired, c.spec, c.ready = c.desired+int64(r.Count), c.spec+int64(w.Replicas), c.ready+int64(w.Ready)
		if r.Count != w.Replicas {
			c.outOfSync++
		}
	}
}

// commonest keeps the largest counts, and adds up the rest under otherLabel.
func commonest(counts map[string]int) map[string]int {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	kept := map[string]int{}
	for i, name := range names {
		if i < maxLabelValues {
			kept[name] = counts[name]
		} else {
			kept[otherLabel] += counts[name]
		}
	}
	return kept
}

// censusCollector takes a census at each scrape, so no series outlives its objects.
type censusCollector struct {
	*controller
	leader, unread, drift, statuses, intents, replicas, outOfSync, fighting *prometheus.Desc
}

func newCensusCollector(c *controller) *censusCollector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(metricPrefix+name, help, labels, nil)
	}
	return &censusCollector{
		controller: c,
		leader:     describe("leader", "1 if this process holds the Lease."),
		unread:     describe("unread", "1 if a resource cannot be read, so that the other gauges may be out of date.", "resource"),
		drift:      describe("drift_deployments", "Deployments by drift verdict, whether or not the controller owns them.", "verdict", "adopted"),
		statuses:   describe("servicescales", "ServiceScales by status.", "status"),
		intents:    describe("intents", "Intents in force, by name.", "orchestrator"),
		replicas:   describe("replicas", "Replicas of adopted workloads: what their intents give, what their specs say, and how many are ready.", "state"),
		outOfSync:  describe("out_of_sync_workloads", "Adopted workloads whose count differs from what their intents give."),
		fighting:   describe("fighting_workloads", "Adopted workloads whose count another writer keeps changing."),
	}
}

// Describe implements prometheus.Collector.
func (c *censusCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.leader, c.unread, c.drift, c.statuses, c.intents, c.replicas, c.outOfSync, c.fighting} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *censusCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	oneIf := map[bool]int64{true: 1}
	t := c.term.Load()
	gauge(c.leader, oneIf[t != nil && !c.Shadow && t.holdsLease()])
	if t != nil {
		gauge(c.fighting, int64(t.rivalries.fighting(time.Now())))
	}

	var counted *census
	unread := map[string]bool{}
	c.mirror.read(func(inv *inventory.Inventory) {
		for _, kind := range followedKinds() {
			unread[kind.Resource] = !inv.Covers(kind) || kind == workload.ServiceScaleKind && inv.Lacks(kind)
		}
		if c.mirror.isSynced() {
			counted = c.takeCensus(inv, c.client.Now())
		}
	})
	for resource, is := range unread {
		gauge(c.unread, oneIf[is], resource)
	}
	// Before the first read, zeros would claim a healthy cluster.
	if counted == nil {
		return
	}
	for key, n := range counted.drift {
		gauge(c.drift, int64(n), string(key.verdict), strconv.FormatBool(key.adopted))
	}
	for status, n := range counted.statuses {
		gauge(c.statuses, int64(n), status)
	}
	for name, n := range counted.intents {
		gauge(c.intents, int64(n), name)
	}
	gauge(c.replicas, counted.desired, "desired")
	gauge(c.replicas, counted.spec, "spec")
	gauge(c.replicas, counted.ready, "ready")
	gauge(c.outOfSync, int64(counted.outOfSync))
}
