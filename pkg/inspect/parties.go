package inspect

import (
	"cmp"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// parties lists all that have a say in the count: the ServiceScale, autoscalers, manifests, and then owners.
func (e *examination) parties() []Party {
	parties := []Party{}
	if e.serviceScale != nil {
		parties = append(parties, e.serviceScaleParty())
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
	if e.hold != nil {
		parties = append(parties, holdParty(e.hold))
	}
	for i := range e.scalers {
		if e.scalers[i].IsScaler {
			parties = append(parties, e.scalerParty(&e.scalers[i]))
		}
	}
	for i := range e.owners {
		parties = append(parties, e.ownerParty(&e.owners[i]))
	}
	if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		parties = append(parties, rolloutParty(rollout))
	}
	return parties
}

func (e *examination) serviceScaleParty() Party {
	party := Party{Name: "ServiceScale " + e.serviceScale.Name, Role: RoleServiceScale}
	if !e.decision.AtRest {
		party.Replicas = e.desired()
	}
	switch {
	case e.serviceScale.Spec.Suspend:
		party.Detail = "suspended, so it writes nothing"
	case e.decision.AtRest:
		party.Detail = "has no intent in force, so it asks for nothing"
	case e.decision.BoundsPlan != nil:
		party.Detail = fmt.Sprintf("allows %s, by the intents below", e.decision.BoundsPlan.Wanted)
	default:
		party.Detail = "by the intents below"
	}
	return party
}

func holdParty(hold *tools.Hold) Party {
	role := RoleOwner
	if hold.IsDownscaler {
		role = RoleDownscaler
	}
	return Party{Name: hold.Name, Role: role, Replicas: hold.Replicas, Detail: hold.Detail}
}

// rolloutParty describes a Rollout that runs the workload's template.
func rolloutParty(rollout *workload.Workload) Party {
	detail := fmt.Sprintf("runs %d pods from this template", rollout.Replicas)
	if rollout.ScalesTemplateSource() {
		detail += ", and may hold this at 0"
	}
	return Party{Name: "Rollout " + rollout.Name, Role: RoleOwner, Detail: detail}
}

func (e *examination) manifestParty(manifest *nextapply.Manifest) Party {
	party := Party{Name: manifest.Name, Role: RoleManifest, Detail: describeCountIn(manifest), Note: e.manifestNote(manifest)}
	if manifest.HasReplicas() {
		party.Replicas = new(manifest.Replicas)
	}
	if manifest.Release != nil {
		party.Detail += " (" + describeRevision(manifest) + ")"
	}
	return party
}

// describeCountIn says what is known of replicas in a manifest. It follows the number, if there is one.
func describeCountIn(manifest *nextapply.Manifest) string {
	source := "its manifest"
	if manifest.IsHelm() {
		source = "its chart"
	}
	switch manifest.Count {
	case nextapply.Sets:
		return "in " + source
	case nextapply.MaySet:
		return "as last applied, which may have been the live count"
	case nextapply.Omits, nextapply.MayClear:
		return source + " leaves replicas out"
	case nextapply.KeepsLive:
		return "keeps the live count"
	default:
		return source + " may or may not set replicas"
	}
}

// describeRevision returns "revision 3, server-side", with Helm's status unless that is deployed.
func describeRevision(manifest *nextapply.Manifest) string {
	method := "client-side"
	if manifest.ServerSide {
		method = "server-side"
	}
	description := fmt.Sprintf("revision %d, %s", manifest.Release.Revision, method)
	if manifest.Release.Status != "" {
		description += ", " + manifest.Release.Status
	}
	return description
}

// manifestNote says what a manifest has done to the count, or will do, where no finding says so.
func (e *examination) manifestNote(manifest *nextapply.Manifest) string {
	w := e.workload
	if release := manifest.Release; release != nil && release.ClearedFrom != nil {
		return fmt.Sprintf("this revision took out replicas: %d, so the default of 1 applies; "+
			"nobody asked for 1, and later upgrades will keep the count", *release.ClearedFrom)
	}
	for _, autoscaler := range e.boundsObjects() {
		if nextapply.KeepsBounds(e.inv, manifest.Tool, autoscaler) && len(nextapply.Failures(e.inv, autoscaler)) == 0 {
			return "it keeps the bounds that the intents give " + autoscaler.Title()
		}
	}
	if manifest.Count == nextapply.NotKnown && !e.isHeld() {
		return e.unknownCountNote(manifest)
	}
	isOnlySizer := len(e.autoscalers) == 0 && e.serviceScale == nil
	setsLiveCount := manifest.Count == nextapply.Sets && manifest.Replicas == w.Replicas
	exemption := manifest.MissingExemption(w)
	if isOnlySizer && setsLiveCount && exemption != "" {
		return "each apply undoes any other count; change it there, or use " + exemption
	}
	return ""
}

// unknownCountNote says what a manifest that may or may not set replicas will do if it does.
func (e *examination) unknownCountNote(manifest *nextapply.Manifest) string {
	isOwnedByOther := len(e.workload.FieldOwners) > 0
	if isOwnedByOther && manifest.AfterOtherWrite() == nextapply.Conflicted {
		return "if it does, its next apply fails with a conflict"
	}
	if when := manifest.Schedule(); when != "" {
		return "if it does, it resets the count " + when
	}
	return ""
}

// ownerParty describes one of the workload's owners: its size, and whatever it says that no finding does.
func (e *examination) ownerParty(owner *evidence.Owner) Party {
	party := Party{Name: owner.KindAndName(), Role: RoleOwner}
	switch {
	case !owner.WasRead:
		party.Detail = "owns it, and was not read"
	case owner.Size == nil:
		party.Detail = "owns it, and has no size for it"
	default:
		party.Replicas = new(owner.Size.Replicas)
		party.Detail = "owns it; this is its " + owner.Size.Path
	}
	var state, autoscaled string
	if owner.Object != nil && owner.Problem == "" {
		if described := evidence.DescribeState(owner.Object); described != "" {
			state = "it " + e.withoutOutput(described)
		}
	}
	for _, a := range e.inv.Autoscalers(owner.Ref) {
		autoscaled = fmt.Sprintf("%s sizes it between %d and %d", a.Title(), a.Min, a.Max)
		if failure := cmp.Or(a.TargetFailure, a.MetricsFailure, a.KEDA.NotReady); failure != "" {
			autoscaled += ", and reports: " + text.WithoutPasswords(failure)
		}
	}
	party.Note = text.Sentences(autoscaled, state)
	return party
}

// scalerParty describes a scaler of any other kind by its own settings and status.
func (e *examination) scalerParty(scaler *evidence.Neighbour) Party {
	note := e.withoutOutput(scaler.Describe())
	return Party{Name: scaler.KindAndName(), Role: RoleAutoscaler, Replicas: scaler.Wants(), Detail: scaler.Relation, Note: note}
}
