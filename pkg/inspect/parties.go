package inspect

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/party"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

func (e *examination) parties() []Party {
	parties := []Party{}
	if e.serviceScale != nil {
		p := Party{Name: "ServiceScale " + e.serviceScale.Name, Role: RoleServiceScale, Replicas: e.desired(), Detail: "by the intents below"}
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
	parties = append(parties, manifestParties(w)...)
	if downscaler, ok := party.DownscalerOf(w); ok {
		parties = append(parties, Party{
			Name: "a downscaler", Role: RoleDownscaler, Replicas: &downscaler.Replicas,
			Detail: fmt.Sprintf("until its downtime ends, then %d", downscaler.Original),
		})
	}
	if w.Controller != nil {
		p := Party{Name: w.Controller.Kind + " " + w.Controller.Name, Role: RoleOwner, Detail: "owns it; its number could not be read"}
		if owner := e.inv.Workload(w.Controller.Ref); owner != nil {
			p.Replicas, p.Detail = new(owner.Replicas), "owns it; this is the owner's spec.replicas"
		}
		parties = append(parties, p)
	}
	if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		parties = append(parties, Party{
			Name: "Rollout " + rollout.Name, Role: RoleOwner,
			Detail: fmt.Sprintf("runs %d pods from this template, and may hold this at 0", rollout.Replicas),
		})
	}
	return parties
}

func (e *examination) autoscalerParty(a *workload.Autoscaler) Party {
	p := Party{Name: a.Title(), Role: RoleAutoscaler, Detail: fmt.Sprintf("between %d and %d", a.Min, a.Max)}
	if a.Target != e.ref {
		p.Detail += ", as the intent autoscaler"
	}
	switch {
	case a.PausedAt != nil:
		p.Replicas, p.Detail = new(*a.PausedAt), "paused at this count"
	case e.isSwitchedOff(a):
		p.Detail += "; switched off at 0"
	case a.MetricsFailure != "":
		p.Detail += "; it has no metrics"
	case a.Desired > 0:
		p.Replicas = new(a.Desired)
		if a.AtMax {
			p.Detail += "; its metrics ask for more"
		}
	case a.Min == 0 && e.workload != nil && e.workload.Replicas == 0:
		p.Replicas, p.Detail = new(int32(0)), p.Detail+"; idle"
	}
	return p
}

func manifestParties(w *workload.Workload) []Party {
	var parties []Party
	for _, m := range writer.Manifests(w) {
		parties = append(parties, Party{Name: m.Name, Role: RoleManifest, Replicas: new(m.Replicas), Detail: "in its manifest"})
	}
	// Helm's number leaves the object when someone else scales it.
	if party.Helm.Instance(w) != "" && len(parties) == 0 {
		parties = append(parties, Party{
			Name: party.Helm.Title(w), Role: RoleManifest, Detail: "its chart may or may not set replicas",
		})
	}
	return parties
}
