package past

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// readDisruptions returns the selected workloads, with the Events and the pods that may show their disruptions.
func (l *lookBack) readDisruptions(ctx context.Context) *inventory.Inventory {
	evidence := l.inv.Subset(l.inv.Workloads()...)
	request := details.Request{Workloads: evidence.Workloads(), Namespaces: l.scope.Namespaces}
	if err := details.ReadDisruptions(ctx, l.client, evidence, request); err != nil {
		evidence.MarkFailed(workload.EventKind, err)
	}
	return evidence
}

// AddDisruptions finds the disruptions of an inventory's selected workloads, within the window of the past.
func (p *Past) AddDisruptions(evidence *inventory.Inventory) {
	for _, ref := range evidence.Workloads() {
		w := evidence.Workload(ref)
		if w == nil {
			continue
		}
		for _, d := range disruption.Of(evidence, w) {
			p.addDisruption(history.NewDisrupted(evidence.Subject(ref), d))
		}
	}
	history.SortByTime(p.Disruptions)
}

// addDisruption keeps an entry unless it is from before the window.
func (p *Past) addDisruption(e *history.Entry) {
	if !e.Time.Before(p.Since) {
		p.Disruptions = append(p.Disruptions, e)
	}
}

// noteUnreadDisruptions adds a caveat if pods or Events could not be read. There is none for Events that have one already.
func (p *Past) noteUnreadDisruptions(evidence *inventory.Inventory) {
	for _, kind := range []*workload.Kind{workload.EventKind, workload.PodKind} {
		why, isUnread := evidence.WhyUnread(kind)
		_, isSaid := p.records.WhyUnread(kind)
		if isUnread && !isSaid {
			problem := "Evictions may be missing, because " + kind.Resource + " could not be read: " + why + "."
			p.Caveats = append(p.Caveats, history.Caveat{Problem: problem})
		}
	}
}
