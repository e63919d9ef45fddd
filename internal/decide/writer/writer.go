// Package writer works out who set a workload's count, and how sure that is.
// docs/writers.md says what Kubernetes records and what it does not.
package writer

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Basis says how a writer is known.
type Basis string

// The values of Basis.
const (
	Recorded Basis = "Recorded"
	Inferred Basis = "Inferred"
	Unknown  Basis = "Unknown"
)

// Writer is whoever set the current count.
type Writer struct {
	// Manager is the field manager; set only when Recorded.
	Manager string
	Basis   Basis
	// Name is the writer in words a person knows; empty when Unknown.
	Name string
	// Time is when the writer last changed anything; zero if unknown.
	Time time.Time
	// Why says why no writer is recorded and what an inference rests on, or what
	// the record leaves open.
	Why string
}

// Last returns the writer of a workload's current count.
func Last(inv *inventory.Inventory, w *workload.Workload) Writer {
	owner, recorded := w.LastOwner()
	if !recorded {
		return infer(inv, w)
	}
	if autoscalers := inv.Autoscalers(w.Ref); tools.IsGKEAutoscaler(owner) && len(autoscalers) == 1 {
		return Writer{Basis: Inferred, Name: autoscalers[0].Title(), Time: autoscalers[0].LastScale, Why: "GKE's HPAs appear to write as " + owner.Manager}
	}
	last := Writer{Manager: owner.Manager, Basis: Recorded, Name: tools.WriterName(w, owner), Time: owner.Time}
	if owner.IsByHPA() {
		last.nameAutoscaler(inv, w)
	}
	return last
}

// nameAutoscaler names the HPA behind the manager name that they all share.
func (w *Writer) nameAutoscaler(inv *inventory.Inventory, target *workload.Workload) {
	switch autoscalers := inv.Autoscalers(target.Ref); len(autoscalers) {
	case 0:
	case 1:
		w.Name, w.Time = autoscalers[0].Title(), autoscalers[0].LastScale
	default:
		w.Name = fmt.Sprintf("one of %d HPAs", len(autoscalers))
		if agreeing := agreeingWith(target, autoscalers); len(agreeing) == 1 {
			w.Why = fmt.Sprintf("probably %s, which asks for %d", agreeing[0].Title(), target.Replicas)
		}
	}
}

// agreeingWith returns the HPAs that have scaled and whose last answer is the count.
func agreeingWith(w *workload.Workload, autoscalers []*workload.Autoscaler) []*workload.Autoscaler {
	return slices.DeleteFunc(slices.Clone(autoscalers), func(a *workload.Autoscaler) bool {
		// At 0 an HPA reports 0 because it is switched off, not because it wrote it.
		return w.Replicas == 0 || a.Desired != w.Replicas || a.LastScale.IsZero()
	})
}

// Titles names each autoscaler.
func Titles(autoscalers []*workload.Autoscaler) []string {
	titles := make([]string, len(autoscalers))
	for i, a := range autoscalers {
		titles[i] = a.Title()
	}
	return titles
}

func infer(inv *inventory.Inventory, w *workload.Workload) Writer {
	why := whyUnrecorded(inv, w)
	inferred := func(name string, at time.Time, evidence string) Writer {
		return Writer{Basis: Inferred, Name: name, Time: at, Why: evidence + "; " + why}
	}
	autoscalers := inv.Autoscalers(w.Ref)
	if agreeing := agreeingWith(w, autoscalers); len(agreeing) == 1 {
		return inferred(agreeing[0].Title(), agreeing[0].LastScale, fmt.Sprintf("it has scaled before and asks for %d", w.Replicas))
	}
	if hold := tools.HoldOn(inv, w); hold != nil && hold.Restores != nil && w.Replicas < *hold.Restores {
		return inferred(hold.Name, time.Time{}, "its annotation is on the workload")
	}
	if m := nextapply.Clearing(nextapply.Manifests(inv, w)); m != nil {
		return inferred(m.Name, m.Release.Time, fmt.Sprintf("revision %d took replicas out", m.Release.Revision))
	}
	for _, a := range autoscalers {
		switch record, _ := a.Record(); {
		case record != nil && record.StoppedFrom != nil && w.Replicas == 0:
			return inferred(tools.WriterName(w, workload.FieldOwner{Manager: v1alpha1.FieldManager}), time.Time{}, "its stop is recorded on "+a.Title())
		case tools.IsIdle(a, w.Replicas), a.ScaledToZero && w.Replicas == 0:
			return inferred(a.Title(), time.Time{}, fmt.Sprintf("it idles at %d", w.Replicas))
		case a.KEDA.PausedAt != nil && *a.KEDA.PausedAt == w.Replicas:
			return inferred(a.Title(), time.Time{}, "it is paused at this count")
		}
	}
	return Writer{Basis: Unknown, Why: why}
}

func whyUnrecorded(inv *inventory.Inventory, w *workload.Workload) string {
	switch {
	case w.IsRevision():
		return "its owner sizes it"
	case w.CountIsElsewhere:
		return "this kind keeps its count outside spec.replicas"
	case !w.HasManagedFields && !inv.Origin().Live:
		return "the files have no managedFields"
	case !w.HasManagedFields:
		return "its managedFields were cleared"
	case w.Replicas == 0:
		return "scaling to 0 erases the record"
	}
	return "Kubernetes records no scale while nobody owns spec.replicas"
}

// Describe returns the name, marked if it is inferred, or "an unknown writer".
func (w Writer) Describe() string {
	switch w.Basis {
	case Recorded:
		return w.Name
	case Inferred:
		return w.Name + " (inferred)"
	default:
		return "an unknown writer"
	}
}
