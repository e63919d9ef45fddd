package soak

import (
	"fmt"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

const (
	allowDataLoss = " --allow-data-loss"
	overwrite     = " --overwrite"
)

// The intents that the scripts write, beside steady and the failovers'.
const (
	eventIntent  = "event"
	onCallIntent = "oncall"
)

const pinPriority = 1000

// writer makes up the commands of a schedule.
type writer struct {
	dice
	*schedule
}

// plainTarget has no autoscaler. One with claims needs more commands to lose any.
func (w *writer) plainTarget() string {
	if w.dbHasClaims {
		return pick(w.dice, web, db, db)
	}
	return pick(w.dice, web, web, db)
}

func (w *writer) target() string {
	if w.hasAPI && w.oneIn(2) {
		return api
	}
	return w.plainTarget()
}

// manner is how an edit is seen through.
func (w *writer) manner() string {
	const wait = " --wait --timeout=3s"
	return pick(w.dice, "", "", overwrite, wait, wait, " --reconcile=false", " --reconcile=false"+wait) + w.leave()
}

func (w *writer) leave() string { return pick(w.dice, "", "", allowDataLoss) }

func (w *writer) set(target, name string, in v1alpha1.Intent, flags string, lifetime time.Duration) step {
	return set(target, name, in, flags+w.manner(), lifetime)
}

func set(target, name string, in v1alpha1.Intent, flags string, lifetime time.Duration) step {
	if lifetime > 0 {
		flags += " --for=" + lifetime.String()
	}
	return step{
		line:  fmt.Sprintf("set %s --intent=%s --reason=%s %s", target, name, in.Reason, flags),
		edits: []history.Edit{{Target: target, Name: name, Intent: &in, Lifetime: lifetime}},
	}
}

func (w *writer) unset(name string) step { return unset(w.target(), name, w.manner()) }

func unset(target, name, flags string) step {
	return step{line: fmt.Sprintf("unset %s --intent=%s%s", target, name, flags), edits: []history.Edit{{Target: target, Name: name}}}
}

func apiVersionOf(kind history.Kind) string {
	return map[history.Kind]string{
		history.Deployment: "apps/v1", history.StatefulSet: "apps/v1", history.CloneSet: "apps.kruise.io/v1alpha1", history.Rollout: "argoproj.io/v1alpha1",
	}[kind]
}

func manifest(name string, kind history.Kind, intents string) string {
	return fmt.Sprintf(`{"apiVersion": "servicescale.dev/v1alpha1", "kind": "ServiceScale", "metadata": {"name": %[1]q}, "spec": {
"targetRef": {"apiVersion": %[2]q, "kind": %[3]q, "name": %[1]q}, "intents": {%[4]s}}}`, name, apiVersionOf(kind), kind, intents)
}

func steady(n int32, reason string) string {
	return fmt.Sprintf(`"steady": {"replicas": %d, "reason": %q}`, n, reason)
}

// deployer owns the baseline. It seldom states one that is recorded, since that workload then never comes to rest.
func (w *writer) deployer(reason string) step {
	target := w.plainTarget()
	if w.isRecorded[target] && !w.oneIn(8) {
		return w.planner(reason)
	}
	n := pick[int32](w.dice, 1, 2, 3)
	in := v1alpha1.Intent{Replicas: &n, Reason: reason}
	if target == web && w.oneIn(3) {
		return step{
			line: "apply -f -" + w.manner(), stdin: manifest(web, history.Deployment, steady(n, reason)),
			edits: []history.Edit{{Target: web, Name: v1alpha1.IntentSteady, Intent: &in}},
		}
	}
	return w.set(target, v1alpha1.IntentSteady, in, fmt.Sprintf("--replicas=%d", n), 0)
}

// planner adjusts the baseline, at times for so short a while that it expires.
func (w *writer) planner(reason string) step {
	const name = eventIntent
	lifetime := pick(w.dice, 0, 0, 2*time.Second, 3*time.Second, 30*time.Minute)
	switch w.IntN(5) {
	case 0:
		n := pick[int32](w.dice, 0, 50, 150)
		return w.set(w.plainTarget(), name, v1alpha1.Intent{Percent: &n, Reason: reason}, fmt.Sprintf("--percent=%d", n), lifetime)
	case 1:
		n := pick[int32](w.dice, -1, 1, 2)
		return w.set(w.plainTarget(), name, v1alpha1.Intent{Add: &n, Reason: reason}, fmt.Sprintf("--add=%d", n), lifetime)
	case 2, 3:
		n := pick[int32](w.dice, 3, 4)
		priority := pick[int32](w.dice, 0, 5)
		return w.set(w.target(), name, v1alpha1.Intent{AtLeast: &n, Priority: priority, Reason: reason}, fmt.Sprintf("--at-least=%d --priority=%d", n, priority), lifetime)
	}
	return w.unset(name)
}

// onCall overrules the others.
func (w *writer) onCall(reason string) step {
	const name = onCallIntent
	n := pick[int32](w.dice, 1, 2, 3)
	switch w.IntN(3) {
	case 0:
		return w.set(w.target(), name, v1alpha1.Intent{Replicas: &n, Priority: pinPriority, Reason: reason}, fmt.Sprintf("--pin=%d", n), pick(w.dice, 0, 2*time.Second))
	case 1:
		n = pick(w.dice, n, n, 0)
		return w.set(w.target(), name, v1alpha1.Intent{AtMost: &n, Reason: reason}, fmt.Sprintf("--at-most=%d", n), 0)
	}
	return w.unset(name)
}

// operator runs the commands that cover the namespace, around a failover of its own.
func (w *writer) operator(name string, percents map[string]int32) []step {
	const patience = " --shed-timeout=1s --timeout=3s"
	failover := step{line: "failover -" + patience + pick(w.dice, "", " --wait") + w.leave()}
	failback := step{line: "failback " + name + patience}
	lifetime := pick(w.dice, 0, 0, 0, 3*time.Second)
	if lifetime > 0 {
		failover.line += " --for=" + lifetime.String()
	}
	var tiers []string
	for _, target := range w.adopted() {
		tiers = append(tiers, fmt.Sprintf("{selector: app=%s, percent: %d, kinds: [Deployment, StatefulSet, CloneSet, Rollout]}", target, percents[target]))
		failover.edits = append(failover.edits, history.Edit{Target: target, Name: "failover-" + name, Intent: &v1alpha1.Intent{Percent: new(percents[target])}, Lifetime: lifetime})
		failback.edits = append(failback.edits, history.Edit{Target: target, Name: "failover-" + name})
	}
	failover.stdin = fmt.Sprintf("{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: %s}, spec: {tiers: [%s]}}", name, strings.Join(tiers, ", "))
	if w.endsIntents || w.oneIn(2) {
		w.failbacks = append(w.failbacks, step{line: failback.line + pick(w.dice, "", overwrite) + allowDataLoss, edits: failback.edits})
	}
	failback.line += w.leave()
	look := step{line: pick(w.dice, "apply", "apply web --wait --timeout=3s", "wait "+w.target()+" --timeout=3s")}
	heal := step{line: "heal"}
	return pick(w.dice, []step{failover, heal, failback}, []step{failover, failback, failback}, []step{heal, failover, look}, []step{look, heal, look})
}

func (s step) waits() bool { return strings.Contains(s.line, "--wait") }
