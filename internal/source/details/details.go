// Package details reads what only some workloads call for: pods, events, quotas, and
// the records of Helm, Argo CD and Flux. Its requests are bounded however many those are.
package details

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// Topic is a set of things to find out.
type Topic int

// The values of Topic.
const (
	// Pods is why a workload is short of them.
	Pods Topic = 1 << iota
	// Sources is the Argo CD and Flux objects that decide whether a count is reset.
	Sources
	// Fights is the events of HPAs that have scaled of late.
	Fights
	// Detail is the workload's own events, its Helm records and its source, with requests for each workload.
	Detail
	// Changes is the Events and Helm records that tell of changes of count.
	Changes
	// Appliers is the Helm revision in force and the source, however the count stands.
	Appliers
)

// few is where one wide list beats a list for each object.
const few = 8

// Request says what to read, and about what.
type Request struct {
	Topics    Topic
	Workloads []workload.Ref
	// Namespaces are those that may be listed whole. An empty one stands for all.
	Namespaces []string
	// With are the caller's own lists, which go with the first round.
	With []cluster.Query
	// Since is when the earliest of the Changes was made.
	Since time.Time
}

type reader struct {
	Request
	inv       *inventory.Inventory
	workloads []*workload.Workload
}

// Read adds to an inventory in two rounds, or three if the server's cache lags. What cannot be read is a gap in it.
func Read(ctx context.Context, client *cluster.Client, inv *inventory.Inventory, request Request) error {
	r := &reader{Request: request, inv: inv}
	for _, ref := range request.Workloads {
		if w := inv.Workload(ref); w != nil {
			r.workloads = append(r.workloads, w)
		}
	}
	first := unique(slices.Concat(r.With, r.pods(), r.sources(), r.rescales(), r.ownEvents(), r.helmRevisions(), r.changeEvents(), r.changedReleases()))
	if err := mirror.New(client, inv, first...).List(ctx); err != nil {
		return err
	}
	if err := mirror.New(client, inv, r.podsInDoubt(first)...).List(ctx); err != nil {
		return err
	}
	second := slices.DeleteFunc(unique(slices.Concat(r.podEvents(), r.quotas(), r.scalings(), r.earlierHelmRevisions())), func(q cluster.Query) bool {
		// Success now would hide the gap that the first round left.
		_, unread := inv.WhyUnread(q.Kind)
		return unread && !inv.WasListed(q.Kind) || slices.Contains(first, q)
	})
	return mirror.New(client, inv, second...).List(ctx)
}

// WhyShort reads afresh why a workload lacks ready pods; empty if it does not, or cannot be read.
func WhyShort(ctx context.Context, client *cluster.Client, ref workload.Ref) string {
	inv, err := client.ReadFamily(ctx, ref)
	if err != nil || Read(ctx, client, inv, Request{Topics: Pods, Workloads: []workload.Ref{ref}, Namespaces: []string{ref.Namespace}}) != nil {
		return ""
	}
	w := inv.Workload(ref)
	s, refusal := unready.Diagnose(inv, w), unready.RefusalOf(inv, w)
	switch {
	case s == nil:
		return ""
	case refusal == "" || len(s.Problems()) > 0:
		return s.Why()
	case w.CreateFailure == "":
		return "new ones are rejected: " + string(refusal)
	}
	return ""
}

// about returns the workloads that call for a topic.
func (r *reader) about(topic Topic, calls func(*workload.Workload) bool) (workloads []*workload.Workload) {
	for _, w := range r.workloads {
		if r.Topics&topic != 0 && calls(w) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

func anyWorkload(*workload.Workload) bool { return true }

// wide returns the query for the workloads' one namespace, or else for all that may be listed.
func (r *reader) wide(query cluster.Query, workloads []*workload.Workload) (queries []cluster.Query) {
	if len(workloads) == 0 {
		return nil
	}
	namespaces := []string{workloads[0].Namespace}
	if slices.ContainsFunc(workloads, func(w *workload.Workload) bool { return w.Namespace != namespaces[0] }) {
		namespaces = r.Namespaces
	}
	for _, query.Namespace = range namespaces {
		queries = append(queries, query)
	}
	return queries
}

func unique(queries []cluster.Query) (kept []cluster.Query) {
	for _, query := range queries {
		if !slices.Contains(kept, query) {
			kept = append(kept, query)
		}
	}
	return kept
}
