package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func checkArgoRollout(e *examination) {
	w := e.workload
	if w.Rollout == nil {
		return
	}
	family, describe := drift.NewRolloutFamily(w, e.inv.ReplicaSets(w)), e.kubectl("describe", workload.Arg(w.Ref))
	switch why := w.WhyHalted(); {
	case why == "":
	case len(family.All) > 0 && !family.Serving().Sized, len(family.All) == 0 && w.Current < w.Replicas && !w.IsManifest:
		e.add(CodeScalingHalted, SeverityWarning, describe, "its count of %d is not applied, and it keeps %s: %s", w.Replicas, text.Count(w.Current, "pod"), why)
	case w.Rollout.InvalidSpec != "":
		// Unlike a pause, nobody chose this.
		e.add(CodeScalingHalted, SeverityWarning, describe, "a change of its count would not be applied: %s", why)
	default:
		e.add(CodeScalingHalted, SeverityInfo, describe, "a change of its count would not be applied: %s", why)
	}
	if w.Rollout.Aborted {
		e.add(CodeRolloutAborted, SeverityWarning, describe, "%s", e.describeAbort(family))
	}
}

func (e *examination) describeAbort(family drift.RolloutFamily) string {
	w, r := family.Rollout, family.Rollout.Rollout
	message := r.AbortMessage
	if e.options.OmitContainerOutput {
		// Argo appends the error of an analysis, which may quote what it measured.
		message, _, _ = strings.Cut(message, `: "Error Message:`)
	}
	parts := []string{cmp.Or(message, "an abort was requested, and Argo Rollouts has not acted on it")}
	if r.AbortMessage != "" {
		parts[0] += ", so it is Degraded and its template is not what should run"
	}
	if stable := family.Stable; stable != nil {
		parts = append(parts, fmt.Sprintf("%s ReplicaSet %s has %d of %d pods ready", family.Role(stable), stable.Name, stable.Ready, w.Replicas))
	}
	switch update := family.New; {
	case update == nil || update == family.Stable || update.Current == 0:
	case r.CanaryWeight > 0:
		parts = append(parts, fmt.Sprintf("canary %s still has %d%% of the traffic", update.Name, r.CanaryWeight))
	case r.Routed || r.BlueGreen:
		parts = append(parts, fmt.Sprintf("%s keeps %s, with no traffic", update.Name, text.Count(update.Current, "pod")))
	default:
		parts = append(parts, fmt.Sprintf("canary %s still serves with %s", update.Name, text.Count(update.Current, "pod")))
	}
	return strings.Join(parts, "; ")
}

// aboutUpdate is the end of the summary: why a Rollout or a CloneSet has the pods that it has.
func (e *examination) aboutUpdate() string {
	w := e.workload
	switch c, r := w.CloneSet, w.Rollout; {
	case c != nil && c.HeldBy != nil:
		var held []string
		for pod := range e.inv.PodsMatching(w.Namespace, w.Selector()) {
			if pod.Labels[workload.HeldPodLabel] == workload.HeldPodState && e.inv.Owns(w, pod) {
				held = append(held, pod.Name)
			}
		}
		if slices.Sort(held); len(held) > 0 {
			return "; " + w.WhyPaced() + " (" + text.Few(held) + ")"
		}
	case w.WhyPaced() != "":
		return "; " + w.WhyPaced()
	case c != nil && c.Partitioned > 0:
		return "; its partition keeps " + text.Count(c.Partitioned, "pod") + " on the old revision"
	case c != nil && w.DeletesClaims:
		return "; any shrink deletes the volume claims of the pods that go"
	case r == nil:
	case w.WhyHalted() != "":
		return "; its scaling is halted"
	case r.Aborted:
		return "; its update is aborted"
	case e.diagnosis.IsSettling():
		return "; Argo Rollouts is still resizing its ReplicaSets"
	case len(r.PauseReasons) > 0:
		return "; its update waits at " + text.List(r.PauseReasons) + ", where it still scales"
	case w.ScalesTemplateSource():
		return "; it runs the template of " + w.TemplateSource().String() + ", which Argo Rollouts may hold at 0"
	case w.TemplateFrom != "":
		return "; it runs the template of " + w.TemplateSource().String() + ", which Argo Rollouts does not scale"
	}
	return ""
}
