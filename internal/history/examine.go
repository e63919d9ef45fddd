package history

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// holdFor is how long a finding must be there, or be gone, before that is
// confirmed. Each kind has its own watch, so the view is often torn for a moment.
const holdFor = time.Second

// ageEvery is how often a workload is examined for the mere passing of time.
const ageEvery = 10 * time.Second

// examine emits the states and findings that are news. While the mirror is
// behind, the view is torn for longer than any hold, so findings stay as they are.
func (t *tracker) examine(now time.Time, behind bool) {
	if len(t.relabelled) > 0 {
		for ref := range t.watched {
			if t.relabelled[ref.Namespace] {
				t.remind(ref, now.Add(holdFor))
			}
		}
		clear(t.relabelled)
	}
	for ref, at := range t.due {
		if !behind && !now.Before(at) {
			t.touched[ref] = true
			delete(t.due, ref)
		}
	}
	hold := holdFor
	if behind {
		hold = frozen
	}
	for _, ref := range slices.SortedFunc(maps.Keys(t.touched), workload.CompareRefs) {
		t.examineOne(ref, now, hold)
	}
	clear(t.touched)
}

func (t *tracker) remind(ref workload.Ref, at time.Time) {
	if earlier, ok := t.due[ref]; !at.IsZero() && (!ok || at.Before(earlier)) {
		t.due[ref] = at
	}
}

// touch is for workloads whose evidence was read again, which may have changed what is unread.
func (t *tracker) touch(refs []workload.Ref) {
	for _, ref := range refs {
		t.touched[ref] = true
	}
	t.update(mirror.Update{})
}

func (t *tracker) touchAll() {
	for _, ref := range t.inv.TopLevel() {
		t.touched[ref] = true
	}
}

func (t *tracker) examineOne(ref workload.Ref, now time.Time, hold time.Duration) {
	switch {
	case t.inv.Undecodable(ref) != nil && t.watched[ref] != nil:
		// It stays as it last was, or it would seem to be gone and its findings cleared.
	case t.watched[ref] != nil && t.restsOnUndecodable(ref):
		t.report(ref, now, frozen)
	case t.isWatched(ref):
		t.report(ref, now, hold)
	default:
		t.forget(ref, now)
	}
}

// restsOnUndecodable reports whether a workload's findings may rest on an object that cannot be decoded.
func (t *tracker) restsOnUndecodable(ref workload.Ref) bool {
	for undecodable, last := range t.lastDecoded {
		if t.inv.Undecodable(undecodable).Target == ref || t.targetOf(last.object) == ref {
			return true
		}
	}
	return false
}

// targetOf is the workload that an object says something about, if any.
func (t *tracker) targetOf(object workload.Object) workload.Ref {
	target, _ := inventory.AttachedTo(object)
	if serviceScale, ok := t.inv.Get(target).(*workload.ServiceScale); ok {
		return serviceScale.Target()
	}
	return target
}

func (t *tracker) report(ref workload.Ref, now time.Time, hold time.Duration) {
	w := t.watch(ref)
	// Every entry may be recorded, and a replay must show what the watch did.
	report := inspect.Explain(t.inv, ref, inspect.ExplainOptions{OmitContainerOutput: true})
	// Only the events that findings need are watched, which would mislead as a list.
	report.Events = nil
	if t.inv.Origin().Live {
		dropReadings(&report)
		if t.dependsOnAge(&report) {
			t.remind(ref, now.Add(ageEvery))
		}
	}
	if f, on := w.fights.Fight(now); on {
		report.Findings = withFight(report.Findings, fightFinding(f, t.inv.Origin().PluginCommand("explain", ref)))
		t.remind(ref, f.Until)
	}
	if serviceScale := t.inv.ServiceScale(ref); serviceScale != nil {
		if expiry := serviceScale.Resolve(t.inv.Now()).NextExpiry; !expiry.IsZero() {
			t.remind(ref, now.Add(expiry.Sub(t.inv.Now())))
		}
	}
	news := w.findings.update(report.Findings, now, hold)
	t.remind(ref, news.undecidedUntil)
	t.noteFindings(&report, ActionCleared, news.cleared, now)
	t.noteFindings(&report, ActionAppeared, news.appeared, now)
	report.Findings = w.findings.confirmedFindings()
	if !reflect.DeepEqual(w.report, &report) {
		w.report = &report
		e := about(&report.Subject, TypeState, now)
		e.Report = &report
		t.emit(e)
	}
}

func fightFinding(f fight.Fight, fix string) inspect.Finding {
	return inspect.Finding{
		Code: inspect.CodeWritersFighting, Severity: inspect.SeverityError,
		Message: f.String() + "; each round starts and stops pods, so leave the count to one of them",
		Fix:     fix,
	}
}

// withFight puts a fight that was seen in the place of any that was inferred.
func withFight(findings []inspect.Finding, seen inspect.Finding) []inspect.Finding {
	return slices.Insert(slices.DeleteFunc(findings, func(f inspect.Finding) bool { return f.Code == seen.Code }), 0, seen)
}

// dropReadings keeps every HPA's sync from being a line of the recording.
func dropReadings(report *inspect.Report) {
	for i, party := range report.Parties {
		if slices.ContainsFunc(report.Metrics, func(m inspect.Metric) bool { return m.Autoscaler == party.Name && m.Replicas != nil }) {
			report.Parties[i].Note = ""
		}
	}
	report.Metrics = nil
}

// dependsOnAge is true of what is no problem only for as long as starting takes.
func (t *tracker) dependsOnAge(report *inspect.Report) bool {
	w := t.inv.Workload(report.Ref())
	return w != nil && w.IsShort() || slices.ContainsFunc(report.Findings, func(f inspect.Finding) bool {
		return f.Code == inspect.CodeAutoscalerMetricsUnavailable && f.Severity == inspect.SeverityInfo
	})
}

func (t *tracker) noteFindings(report *inspect.Report, action Action, findings []inspect.Finding, now time.Time) {
	for _, finding := range findings {
		e := about(&report.Subject, TypeFinding, now)
		e.Action, e.Finding = action, &finding
		t.emit(e)
	}
}

func (t *tracker) forget(ref workload.Ref, now time.Time) {
	if w := t.watched[ref]; w != nil && w.report != nil {
		t.noteFindings(w.report, ActionCleared, w.report.Findings, now)
		t.emit(about(&w.report.Subject, TypeGone, now))
	}
	delete(t.watched, ref)
	delete(t.due, ref)
}
