// Package nextapply says what the next apply of a manifest will do to a count.
package nextapply

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Prediction is what an apply does to a count.
type Prediction struct {
	// Replicas is the count straight afterwards.
	Replicas int32
	// Conflicts reports that the apply fails, and so changes nothing.
	Conflicts bool
}

// Predict is for a manifest that has replicas, or loses them.
func (m *Manifest) Predict(w *workload.Workload) Prediction {
	switch m.apply(w, m.OmittedBy == "") {
	case Removed:
		return Prediction{Replicas: 1}
	case Overwritten:
		return Prediction{Replicas: m.Replicas}
	case Conflicted:
		return Prediction{Replicas: w.Replicas, Conflicts: true}
	default:
		return Prediction{Replicas: w.Replicas}
	}
}

// apply is for the next version of a manifest that has replicas.
func (m *Manifest) apply(w *workload.Workload, keepsReplicas bool) Result {
	method := Method{ServerSide: m.Style == ServerSide, Force: m.Tool != nil && m.Tool.Forces, IgnoresLive: m.Style == Patched && m.Release != nil && !IsBuiltIn(w.Ref)}
	return method.Apply(Field{
		InManifest: keepsReplicas, IsLive: m.Replicas == w.Replicas, InPrevious: true, IsAsPrevious: w.Overlay == nil,
		OwnedByApplier: true, OwnedByOther: m.sharesCount(w),
	})
}

// IsBuiltIn is false of the kinds for which Method.IgnoresLive can hold.
func IsBuiltIn(ref workload.Ref) bool {
	kind := workload.KindOf(ref)
	return kind != nil && kind.BuiltIn
}

// NextApply puts Predict into words, with its time where that is known.
func (m *Manifest) NextApply(w *workload.Workload, asOf time.Time) string {
	next := "the next apply"
	if m.Tool != nil && m.Tool.RunsHelm() {
		next = "the next upgrade"
	}
	if when := m.Schedule(w, asOf); when != "" {
		next += " (" + when + ")"
	}
	switch p := m.Predict(w); {
	case m.OmittedBy != "":
		return "applying " + m.OmittedBy + ", which has none, drops it to 1"
	case m.Style == Unrecorded:
		return fmt.Sprintf("applying it sets the count to %d, or fails with a conflict if done server-side", p.Replicas)
	case p.Conflicts && m.Release != nil && m.Release.Conflict != "":
		return fmt.Sprintf("revision %d failed with a conflict with %s, as the next upgrade will; forcing it sets the count to %d", m.Release.Revision, m.Release.Conflict, m.Replicas)
	case p.Conflicts:
		return fmt.Sprintf("%s fails with a conflict, or if forced sets it back to %d", next, m.Replicas)
	case p.Replicas != m.Replicas:
		return fmt.Sprintf("%s that changes that number resets the count", strings.Replace(next, "the next", "an", 1))
	case m.Style == ServerSide && p.Replicas == w.Replicas && (m.Tool == nil || !m.Tool.Forces):
		return fmt.Sprintf("once it is scaled, %s fails with a conflict or forces it back to %d", next, p.Replicas)
	default:
		return fmt.Sprintf("%s sets it back to %d", next, p.Replicas)
	}
}

// Schedule says when Argo CD or Flux applies the manifest over another count; empty if that is not known.
func (m *Manifest) Schedule(w *workload.Workload, asOf time.Time) string {
	g := m.Source
	switch {
	case g == nil:
		return ""
	case !g.Automated:
		return "only once it is synced or resumed by hand"
	case !g.CorrectsDrift:
		return "at the next commit"
	case g.Ignores(w):
		return "at the next commit: ignoring the difference does not keep the count out of an apply"
	case g.Interval == 0:
		return "within minutes of any change, by selfHeal"
	}
	every := "every " + duration.HumanDuration(g.Interval)
	if next := g.LastRun.Add(g.Interval); next.After(asOf) {
		return every + ", due at " + next.UTC().Format(time.RFC3339)
	}
	return every
}

// Advice says how to take replicas out of the manifest without a drop to 1. The command changes no count.
func (m *Manifest) Advice(origin inventory.Origin, w *workload.Workload) (advice, command string) {
	return m.AdviceIf(m.sharesCount(w), origin, w)
}

// AdviceIf is Advice for a caller that knows whether another manager owns the count.
func (m *Manifest) AdviceIf(isShared bool, origin inventory.Origin, w *workload.Workload) (advice, command string) {
	command = origin.Command(w.Namespace, "get", workload.Arg(w.Ref), "-o", "yaml", "--show-managed-fields")
	switch {
	case m.Style == LastApplied:
		advice = "Delete replicas from the last-applied record first and from the manifest second; the other order drops it to 1"
		command = origin.Command(w.Namespace, "apply", "edit-last-applied", workload.Arg(w.Ref))
	case m.Style == ServerSide && isShared:
		advice = "Take replicas out of the manifest now: the count stays, since another writer owns it"
	case m.Style == ServerSide:
		advice = "Delete replicas from the manifest only after another writer has changed the count; before that it drops to 1"
	case m.Style == Unrecorded:
		advice = "Take replicas out of it; but if the last release had replicas too, Helm 3 then drops it to 1"
	case m.Tool != nil && m.Tool.Exemption != "":
		return "Have " + m.Tool.Name + " keep the live count, with " + m.Tool.Exemption, command
	default:
		advice = "Just deleting replicas from the manifest drops it to 1: " +
			"render the live count instead, or move to server-side apply and delete it after another writer has changed the count"
	}
	if m.Tool != nil && m.Tool.Exemption != "" {
		advice += ". Or have " + m.Tool.Name + " keep the live count, with " + m.Tool.Exemption
	}
	return advice, command
}

// AfterApply returns a workload as an apply that changes its count leaves it. The count
// is then a deploy's, and it makes no difference to a ServiceScale which tool's it is.
func AfterApply(w, manifest *workload.Workload) *workload.Workload {
	after := *w
	after.Replicas = manifest.Replicas
	after.FieldOwners = []workload.FieldOwner{{Manager: tools.ClientSideApply}}
	after.LastApplied = nil
	if !manifest.OmitsReplicas {
		after.LastApplied = &after.Replicas
	}
	return &after
}
