package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/party"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

func checkDrift(e *examination) {
	switch d := e.diagnosis; {
	case e.workload.Deleting:
	case d.Verdict == drift.Latent:
		e.add(CodeReplicaSetAnnotationDrift, SeverityWarning, e.plugin("heal"), "%s; healing restarts no pod", d.Why)
	case d.Verdict == drift.Stuck && d.Downtime:
		e.add(CodeReplicaSetAnnotationDrift, SeverityError, e.plugin("heal", "--allow-downtime"), "%s; healing releases %s%s", d.Why, d.Waiting, d.Risk())
	case d.Verdict == drift.Stuck:
		e.add(CodeReplicaSetAnnotationDrift, SeverityError, e.plugin("heal"), "%s; healing releases %s%s", d.Why, d.Waiting, d.Risk())
	}
}

func checkPodCreation(e *examination) {
	w, failure := e.workload, e.createFailure()
	harm := fmt.Sprintf("holds %s at %d of %d pods", w.Ref, w.Current, w.Replicas)
	if w.Current >= w.Replicas {
		harm = "keeps " + w.String() + " from starting the pods of its rollout"
	}
	switch {
	case failure == "":
	case strings.Contains(failure, "exceeded quota") || strings.Contains(failure, "failed quota"):
		e.add(CodeQuotaBlocked, SeverityError, e.kubectl("describe", "resourcequota"), "a quota %s: %s", harm, failure)
	default:
		e.add(CodePodCreationFailed, SeverityError, e.kubectl("get", "events", "--field-selector", "reason=FailedCreate"),
			"a rejected pod %s: %s", harm, failure)
	}
}

// createFailure prefers ReplicaSets to their owner, which stops copying their condition
// while it is paused or has drift.
func (e *examination) createFailure() string {
	if kind := workload.KindOf(e.ref); kind != nil && kind.FailsInEvents {
		return e.createFailureInEvents()
	}
	replicaSets := e.inv.ReplicaSets(e.workload)
	if len(replicaSets) == 0 {
		return e.workload.CreateFailure
	}
	for _, rs := range slices.Backward(replicaSets) {
		if rs.CreateFailure != "" && rs.Current < rs.Replicas {
			return rs.CreateFailure
		}
	}
	return ""
}

var podInCreateFailure = regexp.MustCompile(`(?i)\bpod \S+-(\d+) in StatefulSet`)

// createFailureInEvents returns a StatefulSet's latest FailedCreate, if it still stands.
func (e *examination) createFailureInEvents() string {
	// The controller retries at least every 17 minutes, which renews the event.
	const freshness = 30 * time.Minute
	w := e.workload
	if w.Current >= w.Replicas {
		return ""
	}
	for _, event := range slices.Backward(e.inv.Events(&w.Meta)) {
		if event.Reason != "FailedCreate" || e.inv.Origin().Live && e.inv.Now().Sub(event.Time) > freshness {
			continue
		}
		if match := podInCreateFailure.FindStringSubmatch(event.Message); match != nil {
			ordinal, _ := workload.ParseCount(match[1])
			if index := ordinal - w.Ordinals.Start; index < w.Current || index >= w.Replicas {
				continue
			}
		}
		return event.Message
	}
	return ""
}

func checkRollout(e *examination) {
	w := e.workload
	switch {
	case w.Paused && party.IsUnderKruiseRollouts(w):
		e.add(CodeRolloutPaused, SeverityInfo, e.kubectl("get", "rollouts.rollouts.kruise.io"),
			"Kruise Rollouts has paused %s to release it in batches; it still scales", w.Ref)
	case w.Paused && w.Updating:
		e.add(CodeRolloutPaused, SeverityWarning, e.kubectl("describe", workload.Arg(w.Ref)),
			"%s is paused with a change waiting; it still scales, but old pods stay until it is resumed", w.Ref)
	case w.Paused:
		e.add(CodeRolloutPaused, SeverityInfo, e.kubectl("describe", workload.Arg(w.Ref)),
			"%s is paused; it still scales, but no change will roll out until it is resumed", w.Ref)
	case w.DeadlineExceeded != "":
		e.add(CodeProgressDeadlineExceeded, SeverityError, e.kubectl("get", "pods", "-l", w.Selector().String()),
			"the rollout of %s has stopped, with %d of %d pods ready: %s", w.Ref, w.Ready, max(w.Replicas, w.Current), w.DeadlineExceeded)
	}
}

func checkManifests(e *examination) {
	code, rival := CodeManifestFightsAutoscaler, text.Few(writer.Titles(e.autoscalers))
	if e.serviceScale != nil {
		code, rival = CodeManifestFightsServiceScale, "ServiceScale "+e.serviceScale.Name
	}
	if rival == "" {
		return
	}
	for _, m := range writer.Manifests(e.workload) {
		advice, command := m.Advice(e.inv.Origin(), e.workload)
		e.add(code, SeverityWarning, command, "%s sizes it, but its manifest (%s) has replicas: %d, so %s", rival, m.Name, m.Replicas, advice)
	}
}

func checkOwner(e *examination) {
	w := e.workload
	if owner := w.Controller; owner != nil {
		e.add(CodeOwnedByOperator, SeverityInfo, e.kubectl("get", workload.Arg(owner.Ref), "-o", "yaml"),
			"%s controls it and will undo a scale here, so change the size there", owner.Ref)
	} else if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		e.add(CodeOwnedByOperator, SeverityInfo, e.inv.Origin().PluginCommand("explain", rollout.Ref),
			"%s runs the pods of this template, so change the size there", rollout.Ref)
	}
}
