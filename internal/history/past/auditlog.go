package past

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// AuditLog says which audit logs to read.
type AuditLog struct {
	// Paths are files, directories or "-", each after an optional "CLUSTER=".
	Paths []string
	Stdin io.Reader
	// Readiness keeps every count of ready pods.
	Readiness bool
	// Evictions keeps the evictions of the workloads' pods.
	Evictions bool
}

// OfAuditLog returns the changes in audit logs. It refuses logs that would put two clusters on one timeline.
func OfAuditLog(ctx context.Context, source AuditLog, q Query) (*Past, error) {
	selected := newSelection(q, "the audit log", ownersByAnyName)
	opts := auditFilter(selected)
	opts.Readiness = source.Readiness
	if source.Evictions {
		opts.WantsEvictionOf = func(pod workload.Ref) bool { return slices.ContainsFunc(possibleOwners(pod), opts.Wants) }
	}
	log, err := audit.Read(ctx, source.Paths, source.Stdin, opts)
	if err != nil {
		return nil, err
	}
	timelines, err := selectedTimelines(log.Requests, selected)
	if err != nil {
		return nil, err
	}
	p := &Past{Until: log.Last}
	for _, t := range timelines {
		for _, part := range t.parts() {
			p.Entries = append(p.Entries, entriesOfRequests(t.key, part)...)
		}
		p.Partial = append(p.Partial, t.warnings...)
		if len(q.Names) > 0 {
			selected.noteNamesakes(p, t)
		}
	}
	history.SortByTime(p.Entries)
	p.addEvictions(log, selected)
	p.noteLimitsOfLog(log, timelines)
	selected.noteDoubtfulNames(p)
	p.trimTo(q.Window)
	return p, nil
}

// auditFilter returns the options that keep of an audit log only the workloads that may turn out to be selected.
func auditFilter(selected *selection) audit.Options {
	names := slices.Clone(selected.Names)
	for _, m := range selected.matches {
		names = append(names, m.likelyOwners...)
	}
	// The target of a ServiceScale or an autoscaler may have any name.
	if len(names) == 0 || slices.ContainsFunc(names, hasTarget) {
		return audit.Options{Wants: func(ref workload.Ref) bool { return selected.coversNamespace(ref.Namespace) }}
	}
	wants := func(ref workload.Ref) bool {
		isCalled := func(name snapshot.Name) bool { return scope.IsCalled(ref, name) }
		return selected.coversNamespace(ref.Namespace) && slices.ContainsFunc(names, isCalled)
	}
	return audit.Options{Wants: wants, Names: exactNames(names)}
}

// exactNames returns the names without their types, or nil if one of them stands for a whole kind.
func exactNames(names []snapshot.Name) []string {
	var exact []string
	for _, name := range names {
		if name.Name == "" {
			return nil
		}
		exact = append(exact, name.Name)
	}
	return exact
}

// selectedTimelines returns the timeline of each workload that is selected, in order.
func selectedTimelines(requests []*audit.Request, selected *selection) ([]*timeline, error) {
	groups := groupByWorkload(requests)
	for key, group := range groups {
		selected.noteWorkload(key)
		for _, r := range group {
			if isOfServiceScale(r) || r.Target.Name != "" {
				selected.noteDependent(r.Ref, key)
			}
		}
	}
	var timelines []*timeline
	for _, key := range slices.SortedFunc(maps.Keys(groups), history.Key.Compare) {
		if !selected.has(key) {
			continue
		}
		t, err := newTimeline(key, groups[key])
		if err != nil {
			return nil, err
		}
		timelines = append(timelines, t)
	}
	return timelines, nil
}

func isOfServiceScale(r *audit.Request) bool { return workload.ServiceScaleKind.Matches(r.Ref) }

func keyOf(r *audit.Request) history.Key { return history.Key{Context: r.Context, Ref: r.Ref} }

// groupByWorkload returns each workload's requests, together with those of its ServiceScale and its autoscalers.
func groupByWorkload(requests []*audit.Request) map[history.Key][]*audit.Request {
	groups := map[history.Key][]*audit.Request{}
	var related []*audit.Request
	// targets has, for each ServiceScale and autoscaler, the requests that show its target.
	targets := map[history.Key][]*audit.Request{}
	for _, r := range requests {
		if !isOfServiceScale(r) && !r.IsOfAutoscaler() {
			groups[keyOf(r)] = append(groups[keyOf(r)], r)
			continue
		}
		related = append(related, r)
		if r.Target.Name != "" {
			targets[keyOf(r)] = append(targets[keyOf(r)], r)
		}
	}
	for _, showing := range targets {
		slices.SortFunc(showing, func(a, b *audit.Request) int { return a.Time.Compare(b.Time) })
	}
	for _, r := range related {
		key := targetAt(r.Time, keyOf(r), targets, groups)
		if r.IsOfAutoscaler() && workload.ServiceScaleKind.Matches(key.Ref) {
			key = targetAt(r.Time, key, targets, groups)
		}
		groups[key] = append(groups[key], r)
	}
	return groups
}

// targetAt returns the target that a ServiceScale or an autoscaler was last shown to have by a time,
// or else the first that it is shown to have, or else its namesake.
func targetAt(at time.Time, key history.Key, targets, groups map[history.Key][]*audit.Request) history.Key {
	showing := targets[key]
	if len(showing) == 0 {
		return namesakeOf(key, groups)
	}
	firstLater := sort.Search(len(showing), func(i int) bool { return showing[i].Time.After(at) })
	target := showing[max(firstLater-1, 0)].Target
	key.Ref = workload.NewRef(target.APIVersion, target.Kind, key.Namespace, target.Name)
	return key
}

// namesakeOf returns the workload that has the name of a ServiceScale or an autoscaler, which is most often its target.
// If the log has no such workload, it returns the object itself.
func namesakeOf(object history.Key, groups map[history.Key][]*audit.Request) history.Key {
	name := strings.TrimPrefix(object.Name, kedaHPAPrefix)
	for _, kind := range workload.Kinds() {
		namesake := history.Key{Context: object.Context, Ref: kind.Ref(object.Namespace, name)}
		if groups[namesake] != nil {
			return namesake
		}
	}
	return object
}

// noteNamesakes adds an assumption for each autoscaler with an entry that only its name ties to a workload which was named.
func (s *selection) noteNamesakes(p *Past, t *timeline) {
	isNamed := slices.ContainsFunc(s.matches, func(m *match) bool { return m.named.Has(t.key) })
	showsTarget := slices.ContainsFunc(t.requests, func(r *audit.Request) bool { return r.IsOfAutoscaler() && r.Target.Name != "" })
	move := slices.IndexFunc(p.Entries, func(e *history.Entry) bool { return e.Type == history.TypeBounds && e.Key() == t.key })
	if isNamed && !showsTarget && move >= 0 {
		p.Assumptions = append(p.Assumptions, s.describeGuess(p.Entries[move].Bounds.Autoscaler, t.key.String()))
	}
}

// noteLimitsOfLog says how far back an audit log goes, and what it lacks or leaves unconfirmed.
func (p *Past) noteLimitsOfLog(log *audit.Log, timelines []*timeline) {
	if !log.HasControllers && slices.ContainsFunc(timelines, (*timeline).isUnchecked) {
		p.Assumptions = append(p.Assumptions, "The audit log is read as that of one cluster. It has no UID to confirm that.")
	}
	if log.Broken > 0 {
		lines := text.Count(log.Broken, "line")
		p.Partial = append(p.Partial, fmt.Sprintf("left out %s that could not be read, the first at %s", lines, log.FirstBroken))
	}
	p.Caveats = []history.Caveat{{Problem: describePeriod("audit log", log.First, log.Last)}}
	lacksCounts := slices.ContainsFunc(p.Entries, func(e *history.Entry) bool { return e.Type == history.TypeScaled && e.To == nil })
	if lacksCounts {
		p.Caveats = append(p.Caveats, history.Caveat{
			Problem: "It lacks some counts, because it has requests without their bodies.",
			Advice:  "To get them in future, log workloads and autoscalers at level Request.",
		})
	}
}
