package live

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// ageEvery is how often a workload is examined for the mere passing of time.
const ageEvery = 10 * time.Second

// examine emits the states and findings that have changed, of the workloads that are touched or due.
func (t *tracker) examine(now time.Time) {
	t.expireMissedFalls(now)
	t.forgetOldSpecChanges(now)
	t.scheduleRelabelledNamespaces(now)
	for ref, at := range t.due {
		if !now.Before(at) {
			t.touched.Insert(ref)
			delete(t.due, ref)
		}
	}
	t.examineTouched(now, holdFor)
}

// examineWhileBehind emits the states that have changed, and leaves all findings as they are.
// While the mirror is behind, its kinds may disagree for longer than any hold.
func (t *tracker) examineWhileBehind(now time.Time) {
	t.scheduleRelabelledNamespaces(now)
	t.examineTouched(now, frozen)
}

// scheduleRelabelledNamespaces schedules every workload of the namespaces in which pod labels have changed.
func (t *tracker) scheduleRelabelledNamespaces(now time.Time) {
	if len(t.relabelled) == 0 {
		return
	}
	for ref := range t.reported {
		if t.relabelled.Has(ref.Namespace) {
			t.schedule(ref, now.Add(holdFor))
		}
	}
	clear(t.relabelled)
}

// schedule sets when a workload is next examined, unless it is due sooner. It ignores a zero time.
func (t *tracker) schedule(ref workload.Ref, at time.Time) {
	if at.IsZero() {
		return
	}
	if due, isDue := t.due[ref]; !isDue || at.Before(due) {
		t.due[ref] = at
	}
}

func (t *tracker) examineTouched(now time.Time, hold time.Duration) {
	for _, ref := range slices.SortedFunc(maps.Keys(t.touched), workload.CompareRefs) {
		t.examineWorkload(ref, now, hold)
	}
	clear(t.touched)
}

// examineWorkload emits the report of a workload that is in scope, and forgets any other workload.
func (t *tracker) examineWorkload(ref workload.Ref, now time.Time, hold time.Duration) {
	isFollowed := t.finder.IsFollowed(ref)
	switch {
	case isFollowed && t.inv.Undecodable(ref) != nil:
		// The workload stays as it last was, or it would seem to be gone and its findings cleared.
	case isFollowed && t.finder.DependsOnUndecodable(ref):
		t.emitReport(ref, now, frozen)
	case t.finder.IsInScope(ref):
		t.emitReport(ref, now, hold)
	default:
		t.forget(ref, now)
	}
}

// emitReport emits the findings of a workload that have appeared or cleared, once that has lasted
// for as long as hold. It then emits the workload's State, if that has changed.
func (t *tracker) emitReport(ref workload.Ref, now time.Time, hold time.Duration) {
	report := t.explain(ref)
	t.scheduleTimedChanges(ref, &report, now)
	t.addDrop(ref, &report, now)
	t.addFight(ref, &report, now)

	last := t.reported[ref]
	if last == nil {
		last = &reportedWorkload{}
		t.reported[ref] = last
	}
	news := last.findings.update(report.Findings, now, hold)
	t.schedule(ref, news.undecidedUntil)
	t.emitFindings(report.Subject, history.ActionCleared, news.cleared, now)
	t.emitFindings(report.Subject, history.ActionAppeared, news.appeared, now)

	report.Findings = last.findings.confirmed()
	report.Drop = confirmedDrop(&report, last.report)
	overrides := override.Of(t.inv, ref)
	remainder := override.RemainderOf(t.inv, ref, overrides)
	current := reportedState{report: &report, overrides: overrides, remainder: remainder}
	if reflect.DeepEqual(last.reportedState, current) {
		return
	}
	last.reportedState = current
	state := history.NewEntry(history.TypeState, report.Subject, now)
	state.Report = &report
	state.Overrides = overrides
	state.Remainder = remainder
	t.emit(state)
}

// explain returns the report of a workload, with only what belongs in a recording.
// Every entry may be recorded, and a replay must show what the watch did.
func (t *tracker) explain(ref workload.Ref) inspect.Report {
	report := inspect.Explain(t.inv, ref, inspect.ExplainOptions{OmitContainerOutput: true, ChangedBy: t.finder.WriterOfCount(ref)})
	t.finder.CreditIn(&report)
	// Only the Events that findings need are watched, which would mislead as a list.
	report.Events = nil
	if t.inv.Origin().Live {
		dropReadings(&report)
	}
	return report
}

// dropReadings removes the autoscalers' metrics from a report, or every HPA's sync would be a line of the recording.
func dropReadings(report *inspect.Report) {
	for i, party := range report.Parties {
		noteHasReadings := slices.ContainsFunc(report.Metrics, func(metric inspect.Metric) bool {
			return metric.Autoscaler == party.Name && metric.Replicas != nil
		})
		if noteHasReadings {
			report.Parties[i].Note = ""
		}
	}
	report.Metrics = nil
}

// scheduleTimedChanges schedules a workload for when time alone may change its report: while it
// may be starting, and when its next intent expires.
func (t *tracker) scheduleTimedChanges(ref workload.Ref, report *inspect.Report, now time.Time) {
	if t.inv.Origin().Live && t.mayBeStarting(report) {
		t.schedule(ref, now.Add(ageEvery))
	}
	serviceScale := t.inv.ServiceScale(ref)
	if serviceScale == nil {
		return
	}
	// An intent expires by the server's clock.
	serverNow := t.inv.Now()
	if expiry := serviceScale.Resolve(serverNow).NextExpiry; !expiry.IsZero() {
		t.schedule(ref, now.Add(expiry.Sub(serverNow)))
	}
}

// mayBeStarting reports whether a workload lacks pods or metrics. That is normal at first,
// and becomes a problem if it lasts, so such a workload must be examined again.
func (t *tracker) mayBeStarting(report *inspect.Report) bool {
	if w := t.inv.Workload(report.Ref()); w != nil && w.IsShort() {
		return true
	}
	return slices.ContainsFunc(report.Findings, func(finding inspect.Finding) bool {
		return finding.Code == inspect.CodeAutoscalerMetricsUnavailable && finding.Severity == inspect.SeverityInfo
	})
}

// addDrop adds to a report the drop that its workload is in, and schedules the workload for when that is too old.
func (t *tracker) addDrop(ref workload.Ref, report *inspect.Report, now time.Time) {
	serverNow := t.inv.AsOf()
	found, isDropped := t.drops.Find(ref, serverNow)
	if !isDropped {
		return
	}
	history.AddDrop(report, found, t.inv.Origin())
	t.schedule(ref, now.Add(found.Until.Sub(serverNow)))
}

// confirmedDrop returns the drop that goes with a report's confirmed findings, which appear and clear a moment
// after it does. last is the report before, or nil.
func confirmedDrop(report, last *inspect.Report) *inspect.Drop {
	isConfirmed := slices.ContainsFunc(report.Findings, func(f inspect.Finding) bool { return f.Code == inspect.CodeReplicasDropped })
	switch {
	case !isConfirmed:
		return nil
	case report.Drop == nil:
		return last.Drop
	}
	return report.Drop
}

// addFight adds an ongoing fight to a report's findings, and schedules the workload for when the fight ends.
func (t *tracker) addFight(ref workload.Ref, report *inspect.Report, now time.Time) {
	seen, isOn := t.finder.Follow(ref).Fight(now)
	if !isOn || seen.IsSettled(t.inv, ref) {
		return
	}
	finding := history.FightFinding(seen, t.inv.Origin().PluginCommand("explain", ref))
	report.Findings = history.WithFight(report.Findings, finding)
	t.schedule(ref, seen.Until)
}

func (t *tracker) emitFindings(subject inventory.Subject, action history.Action, findings []inspect.Finding, now time.Time) {
	for _, finding := range findings {
		e := history.NewEntry(history.TypeFinding, subject, now)
		e.Action = action
		e.Finding = &finding
		t.emit(e)
	}
}

// forget drops a workload. If it had been reported, forget clears its findings and emits a Gone.
func (t *tracker) forget(ref workload.Ref, now time.Time) {
	if last := t.reported[ref]; last != nil {
		t.emitFindings(last.report.Subject, history.ActionCleared, last.report.Findings, now)
		t.emit(history.NewEntry(history.TypeGone, last.report.Subject, now))
	}
	t.finder.Forget(ref)
	t.drops.Forget(ref)
	delete(t.reported, ref)
	delete(t.due, ref)
}
