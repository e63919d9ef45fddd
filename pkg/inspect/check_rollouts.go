package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkArgoRollout reports a Rollout that does not scale, or whose update is aborted.
func checkArgoRollout(e *examination) {
	w := e.workload
	if w.Rollout == nil {
		return
	}
	family := drift.NewRolloutFamily(w, e.inv.ReplicaSets(w))
	if why := w.WhyHalted(); why != "" {
		e.addHalted(family, why)
	}
	if w.Rollout.Aborted {
		e.add(CodeRolloutAborted, SeverityWarning, e.commandToDescribe(e.ref), "%s", e.abortMessage(family))
	}
}

// addHalted reports a Rollout whose controller does not apply its count, with any restart that waits for pods.
func (e *examination) addHalted(family drift.RolloutFamily, why string) {
	w := e.workload
	// The finding of drift that needs a repair says this already.
	if !e.diagnosis.NeedsRepair() {
		why = text.Sentences(why, family.WhyRestartWaits(e.inv.Now()))
	}
	if hasUnappliedCount(family) {
		e.add(CodeScalingHalted, SeverityWarning, e.commandToDescribe(e.ref),
			"its count of %d is not applied, and it keeps %s: %s", w.Replicas, text.Count(w.Current, "pod"), why)
		return
	}
	severity := SeverityInfo
	if w.Rollout.InvalidSpec != "" {
		// Unlike a pause, nobody chose this.
		severity = SeverityWarning
	}
	e.add(CodeScalingHalted, severity, e.commandToDescribe(e.ref), "a change of its count would not be applied: %s", why)
}

// hasUnappliedCount reports whether a Rollout's controller has not yet applied its count. It goes by the ReplicaSets
// or, if none was read, by the Rollout's status.
func hasUnappliedCount(family drift.RolloutFamily) bool {
	if len(family.All) > 0 {
		return !family.Serving().Sized
	}
	return !family.Rollout.IsManifest && family.Rollout.Current < family.Rollout.Replicas
}

// abortMessage says why a Rollout's update was aborted, and what its stable and new ReplicaSets have.
func (e *examination) abortMessage(family drift.RolloutFamily) string {
	parts := []string{e.abortReason()}
	if stable := family.Stable; stable != nil {
		parts = append(parts,
			fmt.Sprintf("%s ReplicaSet %s has %d of %d pods ready", family.Role(stable), stable.Name, stable.Ready, e.workload.Replicas))
	}
	if update := family.New; update != nil && update != family.Stable && update.Current > 0 {
		parts = append(parts, describeAbortedUpdate(e.workload.Rollout, update))
	}
	return text.Sentences(parts...)
}

// abortReason returns Argo's reason for an abort with its consequence, or says that Argo has not acted on the abort
// yet.
func (e *examination) abortReason() string {
	const notActedOn = "an abort was requested, and Argo Rollouts has not acted on it"
	message := e.workload.Rollout.AbortMessage
	if message == "" {
		return notActedOn
	}
	if e.options.OmitContainerOutput {
		// Argo appends the error of an analysis, which may quote what it measured.
		message, _, _ = strings.Cut(message, `: "Error Message:`)
	}
	return cmp.Or(message, notActedOn) + ", so it is Degraded and its template is not what should run"
}

// describeAbortedUpdate says whether the pods that an aborted update still has take traffic.
func describeAbortedUpdate(rollout *workload.RolloutState, update *workload.Workload) string {
	pods := text.Count(update.Current, "pod")
	switch {
	case rollout.CanaryWeight > 0:
		return fmt.Sprintf("canary %s still has %d%% of the traffic", update.Name, rollout.CanaryWeight)
	case rollout.Routed || rollout.BlueGreen:
		return fmt.Sprintf("ReplicaSet %s keeps %s, with no traffic", update.Name, pods)
	}
	return fmt.Sprintf("canary %s still serves with %s", update.Name, pods)
}
