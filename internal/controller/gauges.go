package controller

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// gauges is the state of the cluster in numbers.
type gauges struct {
	// drift covers every Deployment and Rollout that is followed; the rest only what is owned.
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

func (o *Options) countGauges(inv *inventory.Inventory, now time.Time) *gauges {
	c := &gauges{drift: map[driftKey]int{}, intents: map[string]int{}, statuses: map[string]int{
		string(v1alpha1.WorkflowSucceeded): 0, string(v1alpha1.WorkflowProgressing): 0, string(v1alpha1.WorkflowFailed): 0,
		statusUnobserved: 0, statusSuspended: 0,
	}}
	for _, verdict := range []drift.Verdict{drift.Clean, drift.Transient, drift.Latent, drift.Stuck, drift.Unknown} {
		c.drift[driftKey{verdict, false}], c.drift[driftKey{verdict, true}] = 0, 0
	}
	for w := range inventory.Each[*workload.Workload](inv) {
		if workload.MayDrift(w.Ref) {
			c.drift[driftKey{drift.Diagnose(inv, w).Verdict, inv.ServiceScale(w.Ref) != nil}]++
		}
	}
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		if o.owns(inv, serviceScale.Target()) {
			c.add(inv, serviceScale, now)
		}
	}
	c.intents = commonest(c.intents)
	return c
}

func (c *gauges) add(inv *inventory.Inventory, serviceScale *workload.ServiceScale, now time.Time) {
	status := string(serviceScale.Status.WorkflowStatus)
	if _, known := c.statuses[status]; serviceScale.Spec.Suspend {
		status = statusSuspended
	} else if !known || serviceScale.Status.ObservedGeneration != serviceScale.Generation {
		status = statusUnobserved
	}
	c.statuses[status]++
	if serviceScale.Spec.Suspend || inv.ServiceScale(serviceScale.Target()) != serviceScale {
		return
	}
	d := bounds.Decide(inv, serviceScale, now)
	r := d.Resolution
	for _, step := range r.Steps {
		if step.State == intent.Active || step.State == intent.Limited {
			c.intents[step.Name]++
		}
	}
	if w := inv.Workload(serviceScale.Target()); w != nil && r.Err == nil {
		c.desired, c.spec, c.ready = c.desired+int64(r.Count), c.spec+int64(w.Replicas), c.ready+int64(drift.Counted(inv, w).Ready)
		if d.IsOutOfSync(w) {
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

// gaugeCollector counts at each scrape, so no series outlives its objects.
type gaugeCollector struct {
	*controller
	leader, unread, drift, statuses, intents, replicas, outOfSync, fighting, short *prometheus.Desc
}

func newGaugeCollector(c *controller) *gaugeCollector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(metricPrefix+name, help, labels, nil)
	}
	return &gaugeCollector{
		controller: c,
		leader:     describe("leader", "1 if this process holds the Lease."),
		unread:     describe("unread", "1 if a resource cannot be read, so that the other gauges may be out of date.", "resource"),
		drift:      describe("drift_deployments", "Deployments and Rollouts by drift verdict, whether or not the controller owns them.", "verdict", "adopted"),
		statuses:   describe("servicescales", "ServiceScales by status.", "status"),
		intents:    describe("intents", "Intents in force, by name.", "orchestrator"),
		replicas:   describe("replicas", "Replicas of adopted workloads: what their intents give, what their specs say, and how many are ready.", "state"),
		outOfSync:  describe("out_of_sync_workloads", "Adopted workloads whose count differs from what their intents give."),
		fighting:   describe("fighting_workloads", "Adopted workloads whose count another writer keeps changing."),
		short:      describe("pods_not_ready_workloads", "Workloads, adopted or not, that lack pods and are not merely starting, by whether some or none are ready.", "ready"),
	}
}

// Describe implements prometheus.Collector.
func (c *gaugeCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.leader, c.unread, c.drift, c.statuses, c.intents, c.replicas, c.outOfSync, c.fighting, c.short} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *gaugeCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	oneIf := map[bool]int64{true: 1}
	t := c.term.Load()
	gauge(c.leader, oneIf[t != nil && !c.Shadow && t.holdsLease()])
	if t != nil {
		gauge(c.fighting, int64(t.conflictBackoffs.fighting(time.Now())))
		if short := t.short.Load(); short != nil {
			gauge(c.short, short.someReady, "some")
			gauge(c.short, short.noneReady, "none")
		}
	}

	var counted *gauges
	unread := map[string]bool{}
	c.mirror.Read(func(inv *inventory.Inventory) {
		for _, kind := range followedKinds() {
			unread[kind.Resource] = !inv.WasListed(kind) || c.mirror.Err(kind) != nil || kind == workload.ServiceScaleKind && inv.NotServed(kind)
		}
		if c.isSynced() {
			counted = c.countGauges(inv, c.client.Now())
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
