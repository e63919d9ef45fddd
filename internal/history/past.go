package history

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// DefaultWindow is how far back a cluster is asked about, and as long as it keeps Events.
const DefaultWindow = time.Hour

// Past is what was found afterwards, in one cluster or in files.
type Past struct {
	// Entries are oldest first: changes, Counts, and a Finding for each round of a fight.
	Entries []*Entry
	// Since is zero if all that the source has was asked for.
	Since, Until time.Time
	Coverage     []Coverage
	// Unmatched has an error for each name that nothing is known of.
	Unmatched []error
	// Partial says what could not be read.
	Partial []string
	// Assumption is a sentence on what the source cannot confirm, if the answer rests on that.
	Assumption string

	fights map[workload.Ref]fight.Detector
	// records has the Events that were read, if any were.
	records *inventory.Inventory
}

// Coverage is how far back one source goes.
type Coverage struct {
	Source Source
	// Since is zero if it gave nothing.
	Since time.Time
	// Limit says what it may lack.
	Limit string
}

// Describe is not escaped.
func (r Coverage) Describe(until time.Time) string {
	sentence := string(r.Source) + ": "
	if !r.Since.IsZero() {
		sentence += "back to " + r.Since.UTC().Format(time.RFC3339) + " (" + duration.HumanDuration(max(until.Sub(r.Since), 0)) + ")"
		if r.Limit != "" {
			sentence += "; "
		}
	}
	return sentence + r.Limit + "."
}

// Load reads all that a cluster still has of the changes within a window.
func Load(ctx context.Context, c *cluster.Client, opts snapshot.Options, window time.Duration) (*Past, error) {
	opts.Depth = details.DepthCounts
	snap, err := snapshot.Load(ctx, c, opts)
	if err != nil {
		return nil, err
	}
	s, err := scopeOf(snap, opts)
	if err != nil {
		return nil, err
	}
	if len(s.namespaces) == 0 {
		return &Past{Until: snap.Now(), Unmatched: snap.Unmatched()}, nil
	}
	l := &lookBack{client: c, inv: snap, scope: &s, window: window, walks: maxWalked, lingers: true}
	past, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	for _, gap := range snap.Unread() {
		past.Partial = append(past.Partial, gap.Resource+": "+gap.Reason)
	}
	// One that was deleted has a past all the same.
	past.Unmatched = slices.DeleteFunc(snap.Unmatched(), func(err error) bool {
		return slices.ContainsFunc(s.gone, func(name snapshot.Name) bool { return isMissing(err, name) && past.tellsOf(name) })
	})
	return past, nil
}

// Recent is the past of a snapshot of details.DepthExplain, with what a few more round
// trips give. c is nil for files.
func Recent(ctx context.Context, c *cluster.Client, snap *inventory.Inventory) *Past {
	const patience = 3 * time.Second
	if c == nil {
		return OfFiles(snap, DefaultWindow)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s := scopeOfSelection(snap)
	return (&lookBack{client: c, inv: snap, scope: &s, window: DefaultWindow}).fromVersions(ctx)
}

// OfFiles finds changes in the Events and Helm records of a dump. A window ends at its
// newest timestamp, and 0 is none.
func OfFiles(snap *inventory.Inventory, window time.Duration) *Past {
	inv := snap
	past := &Past{Entries: merge(inv, nil, nil), Until: inv.AsOf(), records: inv}
	past.keep(window)
	past.Coverage, past.Unmatched = reachOfRecords(inv), snap.Unmatched()
	return past
}

func (p *Past) tellsOf(name snapshot.Name) bool {
	return slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Type != TypeGap && isCalled(e.Key().Ref, name) })
}

// keep drops what is older than a window, but for the counts at its start.
func (p *Past) keep(window time.Duration) {
	if window == 0 {
		return
	}
	p.Since = p.Until.Add(-window)
	first, _ := slices.BinarySearchFunc(p.Entries, p.Since, func(e *Entry, t time.Time) int { return e.Time.Compare(t) })
	var kept []*Entry
	seen := map[Key]bool{}
	for _, e := range slices.Backward(p.Entries[:first]) {
		if key := e.Key(); e.Type == TypeCounts && !seen[key] {
			counts := *e
			counts.Time, kept = Time{p.Since}, append(kept, &counts)
		}
		seen[e.Key()] = seen[e.Key()] || e.Type == TypeCounts || e.Type == TypeDeleted || e.Type == TypeScaled
	}
	p.Entries = append(kept, p.Entries[first:]...)
}

// Changes returns the writes, with a Gap for any time in which some may be missing.
func (p *Past) Changes() []*Entry {
	return slices.DeleteFunc(slices.Clone(p.Entries), func(e *Entry) bool { return !e.IsWrite() && e.Type != TypeGap })
}

// AddFight puts among a report's findings a fight that is still on.
func (p *Past) AddFight(report *inspect.Report, snap *inventory.Inventory) {
	ref := report.Ref()
	detector := p.fights[ref]
	if f, on := detector.Fight(p.Until); on {
		finding := fightFinding(f, snap.Origin().PluginCommand("history", ref))
		// One from Events has a command that ends it.
		if i := slices.IndexFunc(report.Findings, func(f inspect.Finding) bool { return f.Code == finding.Code }); i >= 0 {
			finding.Fix = report.Findings[i].Fix
		}
		report.Findings = withFight(report.Findings, finding)
	}
}

func reachOfRecords(inv *inventory.Inventory) []Coverage {
	events := Coverage{Source: SourceEvents, Limit: "they leave out repeats, bursts, resizes during a rollout, and for most kinds all that no HPA did"}
	helm := Coverage{Source: SourceHelm, Limit: "a revision shows what its manifest asked, and not what the count was"}
	hasRelease := false
	for _, ref := range inv.Workloads() {
		w := inv.Workload(ref)
		if w == nil {
			continue
		}
		all := inv.Events(&w.Meta)
		for _, a := range inv.Autoscalers(ref) {
			all = append(all, inv.Events(&a.Meta)...)
		}
		if steps := occurrences(all); len(steps) > 0 {
			events.Since = earlier(events.Since, steps[0].at)
		}
		if revisions := releaseOf(inv, w).revisions; len(revisions) > 0 {
			helm.Since = earlier(helm.Since, revisions[0].Time)
		}
		name, _ := tools.HelmRelease(w)
		hasRelease = hasRelease || name != ""
	}
	for reach, kind := range map[*Coverage]*workload.Kind{&events: workload.EventKind, &helm: workload.HelmRevisionKind} {
		if why, unread := inv.WhyUnread(kind); unread {
			reach.Limit = kind.Resource + " could not be read: " + why
		} else if reach.Since.IsZero() && !inv.Origin().Live && !inv.WasListed(kind) {
			reach.Limit = "the files have no " + kind.Resource
		} else if reach.Since.IsZero() {
			reach.Limit = "none gives a size"
		}
	}
	if !hasRelease {
		return []Coverage{events}
	}
	return []Coverage{events, helm}
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
