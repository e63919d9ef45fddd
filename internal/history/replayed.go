package history

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Replayed returns the entries that a watch would have made of a past, for the screen to play.
func (p *Past) Replayed() []*Entry {
	start := Time{p.Until}
	if len(p.Entries) > 0 {
		start = p.Entries[0].Time
	}
	all := []*Entry{{Time: start, Type: TypeRecording, Version: Version}}
	reports, fightsEnd := map[Key]*inspect.Report{}, map[Key]time.Time{}
	connected := map[string]bool{}
	state := func(like *Entry, at Time, report inspect.Report) {
		reports[like.Key()] = &report
		all = append(all, &Entry{Time: at, Type: TypeState, Context: like.Context, Namespace: like.Namespace, Target: like.Target, Report: &report})
	}
	endFights := func(now time.Time) {
		for key, end := range fightsEnd {
			if report := *reports[key]; !end.After(now) {
				report.Findings = nil
				state(about(&report.Subject, TypeState, end), Time{later(end, all[len(all)-1].Time.Time)}, report)
				delete(fightsEnd, key)
			}
		}
	}
	for _, e := range p.Entries {
		endFights(e.Time.Time)
		if !connected[e.Context] {
			connected[e.Context], all = true, append(all, &Entry{Time: e.Time, Type: TypeConnection, Context: e.Context, Status: StatusLive})
		}
		if reports[e.Key()] == nil {
			state(e, e.Time, firstReport(e))
		}
		if _, isOn := fightsEnd[e.Key()]; e.IsWrite() || e.Type == TypeFinding && !isOn {
			all = append(all, e)
		}
		if e.Type == TypeFinding {
			fightsEnd[e.Key()] = e.until
		}
		state(e, e.Time, reportAfter(*reports[e.Key()], e))
	}
	endFights(p.Until)
	return append(all, &Entry{Time: Time{p.Until}, Type: TypeEnd})
}

// firstReport is Absent for as long as the count is not known.
func firstReport(e *Entry) inspect.Report {
	return inspect.Report{
		Subject:    inventory.Subject{Metadata: inventory.Metadata{Namespace: e.Namespace, Name: e.Target.Name}, Context: e.Context, Target: e.Target},
		Summary:    "The log has no change of its count so far.",
		Absent:     e.From == nil,
		NoStatus:   true,
		Replicas:   inspect.Replicas{Spec: ptr.Deref(e.From, 0)},
		LastWriter: inspect.Writer{Basis: inspect.BasisUnknown},
		Unread:     []inventory.Unread{{Resource: "the cluster", Reason: "this is a log"}},
	}
}

func reportAfter(report inspect.Report, e *Entry) inspect.Report {
	switch e.Type {
	case TypeFinding:
		report.Findings = []inspect.Finding{*e.Finding}
	case TypeCounts:
		report.Absent, report.Replicas = false, inspect.Replicas{Spec: *e.To, Ready: e.Ready}
	case TypeScaled, TypeCreated, TypeDeleted:
		report.Absent, report.Replicas.Spec, report.Summary = e.To == nil, ptr.Deref(e.To, 0), "Last change: "+e.describe()+"."
		report.LastWriter = inspect.Writer{Basis: e.Writer.Basis, Name: e.Writer.Name, Manager: e.Writer.Manager}
	default:
	}
	return report
}
