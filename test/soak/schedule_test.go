package soak

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// Every schedule has two adopted targets. Some have a third Deployment, which
// starts out stuck.
const (
	web    = "web"
	db     = "db"
	legacy = "legacy"
)

// restartEvery spaces out the seeds that restart the API server, which every
// schedule under way has to sit through.
const restartEvery = 40

// schedule is everything that a seed decides. How it interleaves is left to chance.
type schedule struct {
	seed   uint64
	faults map[fault]bool
	// skew is how far the API server's clock is ahead of the product's.
	skew       time.Duration
	readyAfter time.Duration
	// maxSurge is web's. With 0, a scale during a rollout leaves drift.
	maxSurge  int32
	dbKind    history.Kind
	hasLegacy bool
	// legacyRecreates gives it the strategy Recreate, so that its repair must be withheld.
	legacyRecreates bool
	// scripts run at once, each as one orchestrator.
	scripts [][]step
}

// step is one command.
type step struct {
	pause time.Duration
	line  string
	stdin string
	edits []history.Edit
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool                       { return d.IntN(n) == 0 }
func (d dice) upTo(limit time.Duration) time.Duration { return time.Duration(d.Int64N(int64(limit))) }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func newSchedule(seed uint64) *schedule {
	d := newDice(seed, 0)
	s := &schedule{
		seed: seed, faults: map[fault]bool{}, readyAfter: d.upTo(400 * time.Millisecond),
		maxSurge: pick[int32](d, 0, 0, 1), dbKind: pick(d, history.StatefulSet, history.Deployment),
		hasLegacy: d.oneIn(2), legacyRecreates: d.oneIn(3),
	}
	// With all faults at once, few commands would get far enough to meet the later ones.
	for _, f := range allFaults() {
		s.faults[f] = d.oneIn(2)
	}
	s.faults[serverRestart] = seed%restartEvery == 1
	if s.faults[skewedClock] {
		s.skew = pick(d, -3*time.Hour, -time.Minute, time.Minute, 3*time.Hour)
	}
	for _, next := range []func(dice, string) step{deployer, planner, onCall} {
		var script []step
		for i := range 3 {
			script = append(script, next(d, fmt.Sprintf("step-%d", i)))
		}
		s.scripts = append(s.scripts, script)
	}
	s.scripts = append(s.scripts, operator(d))
	for _, script := range s.scripts {
		for i := range script {
			script[i].pause = d.upTo(600 * time.Millisecond)
		}
	}
	return s
}

func (d dice) target() string { return pick(d, web, web, web, db) }

// manner is how an edit is seen through.
func (d dice) manner() string {
	const wait = " --wait --timeout=3s"
	return pick(d, "", "", " --overwrite", wait, wait, " --reconcile=false", " --reconcile=false"+wait)
}

func (d dice) set(name string, in v1alpha1.Intent, flags string, lifetime time.Duration) step {
	target := d.target()
	if lifetime > 0 {
		flags += " --for=" + lifetime.String()
	}
	return step{
		line:  fmt.Sprintf("set %s --intent=%s --reason=%s %s%s", target, name, in.Reason, flags, d.manner()),
		edits: []history.Edit{{Target: target, Name: name, Intent: &in, Lifetime: lifetime}},
	}
}

func (d dice) unset(name string) step {
	target := d.target()
	return step{line: fmt.Sprintf("unset %s --intent=%s%s", target, name, d.manner()), edits: []history.Edit{{Target: target, Name: name}}}
}

const manifest = `{"apiVersion": "servicescale.dev/v1alpha1", "kind": "ServiceScale", "metadata": {"name": %[1]q}, "spec": {
"targetRef": {"apiVersion": "apps/v1", "kind": %[2]q, "name": %[1]q}, "intents": {"steady": {"replicas": %[3]d, "reason": %[4]q}}}}`

// deployer owns the baseline.
func deployer(d dice, reason string) step {
	n := pick[int32](d, 1, 2, 3)
	in := v1alpha1.Intent{Replicas: &n, Reason: reason}
	if d.oneIn(4) {
		return step{
			line: "apply -f -" + d.manner(), stdin: fmt.Sprintf(manifest, web, history.Deployment, n, reason),
			edits: []history.Edit{{Target: web, Name: v1alpha1.IntentSteady, Intent: &in}},
		}
	}
	return d.set(v1alpha1.IntentSteady, in, fmt.Sprintf("--replicas=%d", n), 0)
}

// planner adjusts the baseline, at times for so short a while that it expires.
func planner(d dice, reason string) step {
	const name = "event"
	lifetime := pick(d, 0, 0, 2*time.Second, 3*time.Second, 30*time.Minute)
	switch d.IntN(4) {
	case 0:
		n := pick[int32](d, 0, 50, 150)
		return d.set(name, v1alpha1.Intent{Percent: &n, Reason: reason}, fmt.Sprintf("--percent=%d", n), lifetime)
	case 1:
		n := pick[int32](d, -1, 1, 2)
		return d.set(name, v1alpha1.Intent{Add: &n, Reason: reason}, fmt.Sprintf("--add=%d", n), lifetime)
	case 2:
		n, priority := pick[int32](d, 3, 4), pick[int32](d, 0, 5)
		return d.set(name, v1alpha1.Intent{AtLeast: &n, Priority: priority, Reason: reason}, fmt.Sprintf("--at-least=%d --priority=%d", n, priority), lifetime)
	}
	return d.unset(name)
}

// onCall overrules the others.
func onCall(d dice, reason string) step {
	const name, pinPriority = "oncall", 1000
	switch n := pick[int32](d, 1, 2, 3); d.IntN(3) {
	case 0:
		return d.set(name, v1alpha1.Intent{Replicas: &n, Priority: pinPriority, Reason: reason}, fmt.Sprintf("--pin=%d", n), pick(d, 0, 2*time.Second))
	case 1:
		return d.set(name, v1alpha1.Intent{AtMost: &n, Reason: reason}, fmt.Sprintf("--at-most=%d", n), 0)
	}
	return d.unset(name)
}

const failoverPlan = `{"apiVersion": "servicescale.dev/v1alpha1", "kind": "FailoverPlan", "metadata": {"name": "west"}, "spec": {"tiers": [
{"selector": "app=db", "percent": 50, "kinds": ["Deployment", "StatefulSet"]}, {"selector": "app=web", "percent": 150}]}}`

// operator runs the commands that cover the namespace.
func operator(d dice) []step {
	const name, patience = "failover-west", " --shed-timeout=1s --timeout=3s"
	failover := step{line: "failover -" + patience + pick(d, "", " --wait"), stdin: failoverPlan, edits: []history.Edit{
		{Target: db, Name: name, Intent: &v1alpha1.Intent{Percent: new(int32(50))}},
		{Target: web, Name: name, Intent: &v1alpha1.Intent{Percent: new(int32(150))}},
	}}
	failback := step{line: "failback west" + patience, edits: []history.Edit{{Target: db, Name: name}, {Target: web, Name: name}}}
	look := step{line: pick(d, "apply", "apply web --wait --timeout=3s", "wait web --timeout=3s")}
	heal := step{line: "heal"}
	return pick(d, []step{failover, heal, failback}, []step{heal, failover, look}, []step{look, heal, look})
}

func (s step) waits() bool { return strings.Contains(s.line, "--wait") }
