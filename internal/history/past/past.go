// Package past reconstructs history afterwards.
//
// From a cluster it reads the old versions of objects (streams.go), works out when each was written
// (dates.go), and compares them as a watch would have (versions.go). It then merges in what Events and
// Helm's revisions add (merge.go). A dump has only those two. An audit log and a recording each stand alone.
package past

import (
	"context"
	"slices"
	"sort"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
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
	Entries []*history.Entry
	// Disruptions are oldest first. They are kept apart from Entries, since they change no count.
	Disruptions []*history.Entry
	// Since is zero if all that the source has was asked for.
	Since, Until time.Time
	// Caveats say what may be missing.
	Caveats []history.Caveat
	// Unmatched has an error for each name that nothing is known of.
	Unmatched []error
	// Partial says what could not be read.
	Partial []string
	// Assumptions are sentences on what the answer rests on and the source cannot confirm.
	Assumptions []string
	// Fights has the detector of each workload whose old versions were read, as the last version left it.
	Fights map[workload.Ref]*fight.Detector

	// beforeWindow are the entries from before Since, where a drop may have begun.
	beforeWindow []*history.Entry
	// parties has those of all of each workload's reports in a recording.
	parties map[history.Key][]inspect.Party
	// records has the Events that were read, if any were.
	records *inventory.Inventory
	// versionsErr says why some old versions could not be replayed.
	versionsErr error
}

// OfCluster reads all that a cluster still has of the changes and the disruptions within a window.
func OfCluster(ctx context.Context, client *cluster.Client, opts snapshot.Options, window time.Duration) (*Past, error) {
	opts.Depth = details.DepthCounts
	snap, err := snapshot.Load(ctx, client, opts)
	if err != nil {
		return nil, err
	}
	wanted, err := scope.OfSnapshot(snap, opts)
	if err != nil {
		return nil, err
	}
	if len(wanted.Namespaces) == 0 {
		return &Past{Until: snap.Now(), Unmatched: snap.Unmatched()}, nil
	}
	l := &lookBack{client: client, inv: snap, scope: &wanted, window: window, maxLists: maxLists, waitForDeletes: true}
	var p *Past
	var evidence *inventory.Inventory
	parallel.Do(
		func() { p, err = l.readAll(ctx) },
		func() { evidence = l.readDisruptions(ctx) },
	)
	if err != nil {
		return nil, err
	}
	p.AddDisruptions(evidence)
	p.noteUnreadDisruptions(evidence)
	for _, gap := range snap.Unread() {
		problem := "Warning: the answer is partial: " + gap.Resource + ": " + gap.Reason + "."
		p.Caveats = append(p.Caveats, history.Caveat{Problem: problem})
	}
	p.Unmatched = p.withoutDeleted(snap.Unmatched(), wanted.Missing)
	return p, nil
}

// withoutDeleted drops the errors for missing names that have a past all the same, since their workloads were deleted.
func (p *Past) withoutDeleted(unmatched []error, missing []snapshot.Name) []error {
	for _, name := range missing {
		wasDeleted := p.hasEntryAbout(func(key history.Key) bool { return scope.IsCalled(key.Ref, name) })
		if wasDeleted {
			unmatched = slices.DeleteFunc(unmatched, func(err error) bool { return scope.IsNotFound(err, name) })
		}
	}
	return unmatched
}

func (p *Past) hasEntryAbout(matches func(history.Key) bool) bool {
	isAbout := func(e *history.Entry) bool { return e.Type != history.TypeGap && matches(e.Key()) }
	return slices.ContainsFunc(p.Entries, isAbout) || slices.ContainsFunc(p.Disruptions, isAbout)
}

// BeforeWatch reads the past of the workloads that are selected in inv, and their falls in the last hour whatever
// the window. The past is empty for a window of 0, and one Gap if it cannot be read.
func BeforeWatch(
	ctx context.Context, client *cluster.Client, inv *inventory.Inventory, watched *scope.Scope, window time.Duration,
) (p *Past, falls *Falls) {
	if window == 0 {
		return &Past{}, ReadFalls(ctx, client, inv)
	}
	l := &lookBack{client: client, inv: inv, scope: watched, window: window, maxLists: maxLists, findsFalls: window >= drop.Window}
	var err error
	if l.findsFalls {
		p, err = l.readAll(ctx)
		falls = p.Falls()
	} else {
		parallel.Do(
			func() { p, err = l.readAll(ctx) },
			func() { falls = ReadFalls(ctx, client, inv) },
		)
	}
	if err == nil {
		return p, falls
	}
	now := client.Now()
	gap := history.NewGap(inv.Origin().Context, now.Add(-window), now, "the past could not be read in time: "+err.Error())
	gap.Source = history.SourceVersions
	return &Past{Until: now, Entries: []*history.Entry{gap}}, falls
}

// OfSelection reads all that is left of the last hour of a snapshot's workloads. A nil client means that the snapshot came from files.
func OfSelection(ctx context.Context, client *cluster.Client, snap *inventory.Inventory) (*Past, error) {
	if client == nil {
		return OfFiles(snap, DefaultWindow), nil
	}
	selected := scope.OfSelection(snap)
	l := &lookBack{client: client, inv: snap, scope: &selected, window: DefaultWindow, maxLists: maxLists}
	return l.readAll(ctx)
}

// Recent returns the past of a snapshot of snapshot.DepthDetail, with the old versions
// that a few more round trips give. A nil client means that the snapshot came from files.
func Recent(ctx context.Context, client *cluster.Client, snap *inventory.Inventory) *Past {
	if client == nil {
		return OfFiles(snap, DefaultWindow)
	}
	selected := scope.OfSelection(snap)
	l := &lookBack{client: client, inv: snap, scope: &selected, window: DefaultWindow}
	return l.concludeWithReleases(ctx, snap, l.readRecentVersions(ctx))
}

// OfFiles finds changes in the Events and Helm records of a dump. The window ends at
// the dump's newest timestamp, and 0 keeps all.
func OfFiles(snap *inventory.Inventory, window time.Duration) *Past {
	p := &Past{
		Entries:   merge(snap, &versionReplay{}),
		Until:     snap.AsOf(),
		Caveats:   caveatsOfFiles(snap),
		Unmatched: snap.Unmatched(),
		records:   snap,
	}
	p.trimTo(window)
	return p
}

// trimTo drops the entries from before a window, but keeps each workload's counts as they were at its start.
// A window of 0 keeps all.
func (p *Past) trimTo(window time.Duration) {
	if window == 0 {
		return
	}
	p.Since = p.Until.Add(-window)
	p.Disruptions = slices.DeleteFunc(p.Disruptions, func(e *history.Entry) bool { return e.Time.Before(p.Since) })
	first := sort.Search(len(p.Entries), func(i int) bool { return !p.Entries[i].Time.Before(p.Since) })
	p.beforeWindow = p.Entries[:first]
	p.Entries = append(countsAt(p.Since, p.Entries[:first]), p.Entries[first:]...)
}

// countsAt returns a copy, dated at, of each workload's last Counts, unless a scale or a deletion has outdated it.
func countsAt(at time.Time, before []*history.Entry) []*history.Entry {
	var current []*history.Entry
	decided := sets.New[history.Key]()
	for _, e := range slices.Backward(before) {
		bearsOnCounts := e.Type == history.TypeCounts || e.Type == history.TypeScaled || e.Type == history.TypeDeleted
		if !bearsOnCounts || decided.Has(e.Key()) {
			continue
		}
		decided.Insert(e.Key())
		if e.Type == history.TypeCounts {
			counts := *e
			counts.Time.Time = at
			current = append(current, &counts)
		}
	}
	return current
}

// Changes returns the writes, with a Gap for any time in which some may be missing.
func (p *Past) Changes() []*history.Entry {
	return slices.DeleteFunc(slices.Clone(p.Entries), func(e *history.Entry) bool { return !e.IsWrite() && e.Type != history.TypeGap })
}

// AddFight puts among a report's findings a fight that is still on.
func (p *Past) AddFight(report *inspect.Report, snap *inventory.Inventory) {
	detector := p.Fights[report.Ref()]
	if detector == nil {
		return
	}
	seen, isOn := detector.Fight(p.Until)
	if !isOn || seen.IsSettled(snap, report.Ref()) {
		return
	}
	fix := snap.Origin().PluginCommand("history", report.Ref())
	// A fight that the report has inferred from Events comes with a command that ends it.
	if i := slices.IndexFunc(report.Findings, history.IsFight); i >= 0 {
		fix = report.Findings[i].Fix
	}
	report.Findings = history.WithFight(report.Findings, history.FightFinding(seen, fix))
}

// newRound returns the entry for one round of a fight.
func newRound(subject inventory.Subject, at time.Time, seen fight.Fight) *history.Entry {
	e := history.NewEntry(history.TypeFinding, subject, at)
	e.Action = history.ActionAppeared
	e.Finding = new(history.FightFinding(seen, ""))
	e.FightEnds = seen.Until
	return e
}
