package controller

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

const (
	metricPrefix = "servicescale_"
	// A label whose values come from the cluster has at most maxLabelValues of
	// them, and then otherLabel. No label names a namespace or a workload.
	maxLabelValues = 20
	maxLabelLength = 64
	otherLabel     = "(other)"
)

// metrics counts what the controller does. What it sees is in gauges.
type metrics struct {
	registry *prometheus.Registry

	reconciles, repairs, foreignWrites *prometheus.CounterVec
	staleReads                         prometheus.Counter
	convergence                        prometheus.Histogram

	writers boundedLabel
}

func newMetrics(c *controller) *metrics {
	counter := func(name, help, label string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + name, Help: help}, []string{label})
	}
	m := &metrics{
		registry:      prometheus.NewRegistry(),
		reconciles:    counter("reconciles_total", "Reconciles that had something to do, by outcome.", "outcome"),
		repairs:       counter("repairs_total", "Drift repairs, by outcome.", "outcome"),
		foreignWrites: counter("foreign_writes_total", "Counts that something else wrote and the controller reverted, by field manager.", "manager"),
		staleReads: prometheus.NewCounter(prometheus.CounterOpts{
			Name: metricPrefix + "stale_reads_total", Help: "Views that proved out of date and were read again.",
		}),
		convergence: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: metricPrefix + "convergence_seconds", Help: "Time from a change of a ServiceScale to its status Succeeded.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800},
		}),
	}
	// A series that first appears at 1 shows no increase.
	for _, outcome := range []apply.Outcome{apply.Planned, apply.Scaled, apply.Unchanged, apply.Skipped, apply.Failed} {
		m.reconciles.WithLabelValues(string(outcome))
	}
	for _, outcome := range []heal.Outcome{heal.Planned, heal.Healed, heal.Skipped, heal.Failed} {
		m.repairs.WithLabelValues(string(outcome))
	}
	m.registry.MustRegister(m.reconciles, m.repairs, m.foreignWrites, m.staleReads, m.convergence, newGaugeCollector(c))
	return m
}

func (m *metrics) countChange(change *apply.Change) {
	m.reconciles.WithLabelValues(string(change.Outcome)).Inc()
	m.staleReads.Add(float64(change.StaleReads))
	if other := change.Overwrote; other != nil {
		m.foreignWrites.WithLabelValues(m.writers.admit(cmp.Or(other.Manager, "(unknown)"))).Inc()
	}
}

// boundedLabel admits the first values that it is given.
type boundedLabel struct {
	mutex    sync.Mutex
	admitted []string
}

func (b *boundedLabel) admit(value string) string {
	value = strings.ToValidUTF8(value[:min(len(value), maxLabelLength)], "")
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Contains(b.admitted, value) {
		if len(b.admitted) == maxLabelValues {
			return otherLabel
		}
		b.admitted = append(b.admitted, value)
	}
	return value
}

// DescribeMetrics sends the description of each metric, with no cluster, for the
// check that none is lost between releases.
func DescribeMetrics(out chan<- *prometheus.Desc) {
	newMetrics(&controller{}).registry.Describe(out)
}
