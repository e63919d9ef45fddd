package writer

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Last returns the writer of a workload's current count.
func Last(inv *inventory.Inventory, w *workload.Workload) Writer {
	owner, isRecorded := w.LastOwner()
	hidesWriter := !isRecorded || tools.IsDeploy(owner)
	if hidesWriter && w.HasHeldCount() {
		writtenAt, _ := w.ManagedFields.WrittenAt()
		return Writer{Manager: v1alpha1.FieldManager, Basis: Recorded, Name: serviceScaleName(w), Time: writtenAt}
	}
	if !isRecorded {
		return infer(inv, w)
	}
	if behind, found := behindRepeatedCount(inv, w, owner); found {
		return behind
	}
	autoscalers := inv.Autoscalers(w.Ref)
	if tools.IsGKEAutoscaler(owner) && len(autoscalers) == 1 {
		return inferred(autoscalers[0].Title(), autoscalers[0].LastScale, "GKE's HPAs appear to write as "+owner.Manager)
	}
	last := Writer{Manager: owner.Manager, Basis: Recorded, Name: tools.WriterName(w, owner), Time: owner.Time}
	if owner.IsByHPA() {
		last.nameAutoscaler(w, autoscalers)
	}
	return last
}

// nameAutoscaler names the HPA behind the field manager that all HPAs share.
func (w *Writer) nameAutoscaler(target *workload.Workload, autoscalers []*workload.Autoscaler) {
	if len(autoscalers) == 0 {
		return
	}
	if len(autoscalers) == 1 {
		w.Name = autoscalers[0].Title()
		w.Time = autoscalers[0].LastScale
		return
	}
	w.Name = fmt.Sprintf("one of %d HPAs", len(autoscalers))
	if agreeing := agreeingWith(target, autoscalers); len(agreeing) == 1 {
		w.Why = fmt.Sprintf("probably %s, which asks for %d", agreeing[0].Title(), target.Replicas)
	}
}

// agreeingWith returns the HPAs that have scaled before, and that ask for the workload's count.
func agreeingWith(w *workload.Workload, autoscalers []*workload.Autoscaler) []*workload.Autoscaler {
	if w.Replicas == 0 {
		// At 0 an HPA reports 0 because it is switched off, not because it wrote the count.
		return nil
	}
	var agreeing []*workload.Autoscaler
	for _, autoscaler := range autoscalers {
		if autoscaler.Desired == w.Replicas && !autoscaler.LastScale.IsZero() {
			agreeing = append(agreeing, autoscaler)
		}
	}
	return agreeing
}

func inferred(name string, at time.Time, evidence string) Writer {
	return Writer{Basis: Inferred, Name: name, Time: at, Why: evidence}
}

// infer returns the likely writer of a count that no field manager owns, and says why none does.
func infer(inv *inventory.Inventory, w *workload.Workload) Writer {
	why := whyUnrecorded(inv, w)
	likely, found := likelyWriter(inv, w)
	if !found {
		return unknown(why)
	}
	likely.Why += "; " + why
	return likely
}

// likelyWriter looks for signs of a writer outside managedFields, the strongest first.
func likelyWriter(inv *inventory.Inventory, w *workload.Workload) (likely Writer, found bool) {
	autoscalers := inv.Autoscalers(w.Ref)
	if agreeing := agreeingWith(w, autoscalers); len(agreeing) == 1 {
		evidence := fmt.Sprintf("it has scaled before and asks for %d", w.Replicas)
		return inferred(agreeing[0].Title(), agreeing[0].LastScale, evidence), true
	}
	hold := tools.HoldOn(inv, w)
	isHeldDown := hold != nil && hold.Restores != nil && w.Replicas < *hold.Restores
	if isHeldDown {
		return inferred(hold.Name, time.Time{}, "its annotation is on the workload"), true
	}
	if manifest := nextapply.Clearing(nextapply.Manifests(inv, w)); manifest != nil {
		evidence := fmt.Sprintf("revision %d took replicas out", manifest.Release.Revision)
		return inferred(manifest.Name, manifest.Release.Time, evidence), true
	}
	for _, autoscaler := range autoscalers {
		if likely, found := ofRestingAutoscaler(autoscaler, w); found {
			return likely, true
		}
	}
	if w.HasManagedFields && isGivenByIntents(inv, w) {
		return inferred(serviceScaleName(w), time.Time{}, "its intents give this count"), true
	}
	return ofClearedCount(inv, w)
}

// ofRestingAutoscaler returns the writer of a count at which an autoscaler is stopped, idle or paused.
func ofRestingAutoscaler(autoscaler *workload.Autoscaler, w *workload.Workload) (likely Writer, found bool) {
	record, _ := autoscaler.Record()
	isStoppedByIntent := record != nil && record.StoppedFrom != nil && w.Replicas == 0
	hasScaledToZero := autoscaler.ScaledToZero && w.Replicas == 0
	isPausedAtCount := ptr.Equal(autoscaler.KEDA.PausedAt, &w.Replicas)
	switch {
	case isStoppedByIntent:
		return inferred(serviceScaleName(w), time.Time{}, "its stop is recorded on "+autoscaler.Title()), true
	case hasScaledToZero || tools.IsIdle(autoscaler, w.Replicas):
		return inferred(autoscaler.Title(), time.Time{}, fmt.Sprintf("it idles at %d", w.Replicas)), true
	case isPausedAtCount:
		return inferred(autoscaler.Title(), time.Time{}, "it is paused at this count"), true
	}
	return Writer{}, false
}

// serviceScaleName returns what a workload's ServiceScale is called as a writer.
func serviceScaleName(w *workload.Workload) string {
	return tools.WriterName(w, workload.FieldOwner{Manager: v1alpha1.FieldManager})
}

// IsServiceScale reports whether the reconciler is the writer, recorded or inferred.
func (w Writer) IsServiceScale() bool {
	return w.Manager == v1alpha1.FieldManager || w.Name == serviceScaleName(&workload.Workload{})
}

// whyUnrecorded says why no field manager owns a workload's count.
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

// OfStoredIntent returns who last wrote one of a ServiceScale's present intents, and false if nothing shows that.
func OfStoredIntent(inv *inventory.Inventory, serviceScale *workload.ServiceScale, name string) (Writer, bool) {
	owner, isOwned := serviceScale.Writers[name]
	// A write to the scale subresource leaves the entry of whoever made the autoscaler intent.
	mayHideAutoscaler := name == v1alpha1.IntentAutoscaler && serviceScale.Generation > 1 && !owner.ViaScale
	if mayHideAutoscaler {
		if autoscaler, found := onlyAutoscalerOf(inv, serviceScale); found {
			return autoscaler, true
		}
	}
	return Writer{Manager: owner.Manager, Basis: Recorded, Time: owner.Time}, isOwned
}

// onlyAutoscalerOf returns, as an inferred writer, the autoscaler that targets a ServiceScale, if exactly one does.
func onlyAutoscalerOf(inv *inventory.Inventory, serviceScale *workload.ServiceScale) (Writer, bool) {
	autoscalers := inv.Autoscalers(serviceScale.Ref)
	if len(autoscalers) != 1 {
		return Writer{}, false
	}
	return inferred(autoscalers[0].Title(), time.Time{}, "it targets the ServiceScale"), true
}
