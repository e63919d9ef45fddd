package inspect

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

func (e *examination) parties() []Party {
	parties := []Party{}
	if e.scale != nil {
		party := Party{Name: "ServiceScale " + e.scale.Name, Role: RoleServiceScale, Replicas: e.desired(), Detail: "by the intents below"}
		if e.scale.Spec.Suspend {
			party.Detail = "suspended, so it writes nothing"
		}
		parties = append(parties, party)
	}
	for _, a := range e.autoscalers {
		parties = append(parties, e.autoscalerParty(a))
	}
	w := e.workload
	if w == nil {
		return parties
	}
	parties = append(parties, manifestParties(w)...)
	if original, ok := w.DownscaledFrom(); ok {
		parties = append(parties, Party{
			Name: "a downscaler", Role: RoleDownscaler, Replicas: new(downtimeReplicas(w)),
			Detail: fmt.Sprintf("until its downtime ends, then %d", original),
		})
	}
	if w.Controller != nil {
		party := Party{Name: w.Controller.Kind + " " + w.Controller.Name, Role: RoleOwner, Detail: "owns it; its number could not be read"}
		if owner := e.inv.Workload(w.Controller.Ref); owner != nil {
			party.Replicas, party.Detail = new(owner.Replicas), "owns it; this is the owner's spec.replicas"
		}
		parties = append(parties, party)
	}
	if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		parties = append(parties, Party{
			Name: "Rollout " + rollout.Name, Role: RoleOwner,
			Detail: fmt.Sprintf("runs %d pods from this template, and may hold this at 0", rollout.Replicas),
		})
	}
	return parties
}

func downtimeReplicas(w *workload.Workload) int32 {
	n, _ := workload.ParseCount(w.Annotations["downscaler/downtime-replicas"])
	return n
}

func (e *examination) autoscalerParty(a *workload.Autoscaler) Party {
	party := Party{Name: a.Title(), Role: RoleAutoscaler, Detail: fmt.Sprintf("between %d and %d", a.Min, a.Max)}
	if a.Target != e.ref {
		party.Detail += ", as the intent autoscaler"
	}
	switch {
	case a.PausedAt != nil:
		party.Replicas, party.Detail = new(*a.PausedAt), "paused at this count"
	case e.isSwitchedOff(a):
		party.Detail += "; switched off at 0"
	case a.MetricsFailure != "":
		party.Detail += "; it has no metrics"
	case a.Desired > 0:
		party.Replicas = new(a.Desired)
		if a.AtMax {
			party.Detail += "; its metrics ask for more"
		}
	case a.Min == 0 && e.workload != nil && e.workload.Replicas == 0:
		party.Replicas, party.Detail = new(int32(0)), party.Detail+"; idle"
	}
	return party
}

func manifestParties(w *workload.Workload) []Party {
	var parties []Party
	for _, m := range writer.Manifests(w) {
		parties = append(parties, Party{Name: m.Name, Role: RoleManifest, Replicas: new(m.Replicas), Detail: "in its manifest"})
	}
	// Helm's number leaves the object when someone else scales it.
	if release := writer.HelmRelease(w); release != "" && len(parties) == 0 {
		parties = append(parties, Party{
			Name: "Helm release " + release, Role: RoleManifest, Detail: "its chart may or may not set replicas",
		})
	}
	return parties
}
