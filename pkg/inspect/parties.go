package inspect

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func (e *examination) parties() []Party {
	parties := []Party{}
	if e.serviceScale != nil {
		p := Party{Name: "ServiceScale " + e.serviceScale.Name, Role: RoleServiceScale, Replicas: e.desired(), Detail: "by the intents below"}
		if s := e.decision.BoundsPlan; s != nil {
			p.Detail = fmt.Sprintf("allows %s, by the intents below", s.Wanted)
		}
		if e.decision.AtRest {
			p.Replicas = nil
			p.Detail = "at rest, so it leaves the count to the others"
		}
		if e.serviceScale.Spec.Suspend {
			p.Detail = "suspended, so it writes nothing"
		}
		parties = append(parties, p)
	}
	for _, a := range e.autoscalers {
		parties = append(parties, e.autoscalerParty(a))
	}
	w := e.workload
	if w == nil {
		return parties
	}
	for i := range e.manifests {
		parties = append(parties, e.manifestParty(&e.manifests[i]))
	}
	if hold := e.hold; hold != nil {
		p := Party{Name: hold.Name, Role: RoleOwner, Replicas: hold.Replicas, Detail: hold.Detail}
		if hold.IsDownscaler {
			p.Role = RoleDownscaler
		}
		parties = append(parties, p)
	}
	if w.Controller != nil {
		p := Party{Name: w.Controller.Kind + " " + w.Controller.Name, Role: RoleOwner, Detail: "owns it; its number could not be read"}
		if owner := e.inv.Workload(w.Controller.Ref); owner != nil {
			p.Replicas, p.Detail = new(owner.Replicas), "owns it; this is the owner's spec.replicas"
		}
		parties = append(parties, p)
	}
	if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		detail := fmt.Sprintf("runs %d pods from this template", rollout.Replicas)
		if rollout.ScalesTemplateSource() {
			detail += ", and may hold this at 0"
		}
		parties = append(parties, Party{Name: "Rollout " + rollout.Name, Role: RoleOwner, Detail: detail})
	}
	return parties
}

func (e *examination) autoscalerParty(a *workload.Autoscaler) Party {
	p := Party{Name: a.Title(), Role: RoleAutoscaler, Detail: fmt.Sprintf("between %d and %d", a.Min, a.Max)}
	if a.KEDA.IdleAt != nil {
		p.Detail += fmt.Sprintf(", or %d when idle", *a.KEDA.IdleAt)
	}
	if a.Target != e.ref {
		p.Detail += ", as the intent autoscaler"
	}
	var state string
	switch count, k := e.countSeenBy(a), &a.KEDA; {
	case k.PausedAt != nil:
		p.Replicas, p.Detail = new(*k.PausedAt), "paused at this count"
	case k.Paused:
		p.Detail = "paused, so it leaves the count as it is"
	case e.isSwitchedOff(a):
		state = "switched off at 0"
	case count != nil && (tools.IsIdle(a, *count) || a.ScaledToZero && *count == 0):
		p.Replicas, state = count, "idle"
	case k.IsFailing():
		p.Replicas, state = k.Fallback, "failing"
	case ptr.Deref(count, 1) == 0 && ptr.Deref(k.Active, false) && !k.ScaleOutPaused:
		p.Replicas, state = new(max(a.Min, 1)), "active"
		p.Note = "KEDA did not set this 0, and will scale it up again; to hold it there, set " + workload.PausedReplicasAnnotation + " to 0"
	default:
		if state = autoscaling.Restraint(a); a.Desired > 0 && a.MetricsFailure == "" {
			p.Replicas = new(a.Desired)
		}
		p.Note = autoscaling.Arithmetic(a)
	}
	if state != "" {
		p.Detail += "; " + state
	}
	return p
}

// countSeenBy is the workload's, or the intent's for an autoscaler that targets the ServiceScale.
func (e *examination) countSeenBy(a *workload.Autoscaler) *int32 {
	switch {
	case a.Target != e.ref:
		return e.serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	case e.workload == nil:
		return nil
	}
	return new(e.workload.Replicas)
}

func (e *examination) manifestParty(m *nextapply.Manifest) Party {
	w, p := e.workload, Party{Name: m.Name, Role: RoleManifest}
	manifest := "its manifest"
	if m.Tool != nil && m.Tool.RunsHelm() {
		manifest = "its chart"
	}
	switch m.Count {
	case nextapply.Sets:
		p.Replicas, p.Detail = new(m.Replicas), "in "+manifest
	case nextapply.MaySet:
		p.Replicas, p.Detail = new(m.Replicas), "as last applied, which may have been the live count"
	case nextapply.Omits:
		p.Detail = manifest + " leaves replicas out"
	case nextapply.KeepsLive:
		p.Detail = "keeps the live count"
	case nextapply.NotKnown:
		p.Detail = manifest + " may or may not set replicas"
		if m.Style == nextapply.ServerSide && !m.Tool.Forces && len(w.FieldOwners) > 0 {
			p.Note = "if it does, its next apply fails with a conflict"
		} else if when := m.Schedule(w, e.inv.AsOf()); when != "" {
			p.Note = "if it does, it resets the count " + when
		}
	}
	if release := m.Release; release != nil {
		method := map[bool]string{true: "server-side", false: "client-side"}[m.Style == nextapply.ServerSide]
		p.Detail += fmt.Sprintf(" (revision %d, %s)", release.Revision, strings.TrimSuffix(method+", "+release.Status, ", "))
		if release.ClearedFrom != nil {
			p.Note = fmt.Sprintf("this revision took out replicas: %d, so the default of 1 applies; nobody asked for 1, and later upgrades will keep the count", *release.ClearedFrom)
		}
	}
	if m.Count == nextapply.Sets && m.Tool != nil && m.Tool.Exemption != "" && len(e.autoscalers) == 0 && e.serviceScale == nil && m.Replicas == w.Replicas {
		p.Note = "each apply undoes any other count; change it there, or use " + m.Tool.Exemption
	}
	return p
}
