package diff_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func eachToolUnderHold(t *testing.T, test func(*testing.T, *rig.Namespace, tool)) {
	eachToolOn(t, &held, func(t *testing.T, ns *rig.Namespace, a tool) {
		held.NeedsHold(t)
		test(t, ns, a)
	})
}

// deploy predicts a deploy, makes it, and checks the count straight after it and after the next reconcile.
func (a tool) deploy(t *testing.T, ns *rig.Namespace, manifests string, outcome diff.Outcome, to, next int32, parts ...string) {
	t.Helper()
	d := wantOne(t, ns.User, manifests, outcome, parts...)
	predictedNext := *d.To
	if d.Next != nil {
		predictedNext = *d.Next
	}
	rig.WantEqual(t, "to and next of: "+d.Message, []int32{*d.To, predictedNext}, []int32{to, next})
	a.apply(ns, manifests).WantExit(0)
	ns.WantReplicas(web, to)
	if next != to {
		ns.Do("apply web").WantExit(0)
		ns.WantReplicas(web, next)
	}
}

func TestTheCountUnderTheHold(t *testing.T) {
	eachToolUnderHold(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		at := func(replicas string) string { return workload("Deployment", "web", replicas) }
		a.apply(ns, at("3")).WantExit(0)
		ns.Do("set web --adopt --intent oncall --at-least 8").WantExit(0)
		wantOne(t, viewer(ns), at("3"), diff.Unchanged, "asks for 3, but intent oncall holds it at 8")
		a.deploy(t, ns, at("4"), diff.Unchanged, 8, 8, "asks for 4, but intent oncall holds it at 8")
		a.deploy(t, ns, at("12"), diff.Changed, 12, 12, "intent oncall allows")
		a.deploy(t, ns, at("5"), diff.Changed, 8, 8, "as far as 8")

		ns.Do("set web --intent oncall --percent 200 --overwrite").WantExit(0)
		a.deploy(t, ns, at("6"), diff.Changed, 10, 12, "holds it at 10", "then takes it to 12")
		a.deploy(t, ns, at(""), diff.Unchanged, 12, 12)
	})
}

func TestBoundsUnderTheHold(t *testing.T) {
	eachToolUnderHold(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		chart := func(bounds string) string { return workload("Deployment", "web", "3") + hpa(bounds) }
		a.apply(ns, chart("minReplicas: 3, maxReplicas: 30")).WantExit(0)
		ns.Do("set web --adopt --intent oncall --at-least 8").WantExit(0)
		a.deploy(t, ns, chart("minReplicas: 3, maxReplicas: 30"), diff.Unchanged, 8, 8, "its autoscaler has set", "minReplicas: 3, but intent oncall holds it at 8")
		rig.WantEqual(t, "bounds", boundsOf(ns), "8 to 30")
		a.deploy(t, ns, chart("maxReplicas: 5"), diff.Unchanged, 8, 8, "8 to 8 in place of 8 to 30")
		rig.WantEqual(t, "bounds", boundsOf(ns), "8 to 8")

		raised := chart("minReplicas: 10, maxReplicas: 20")
		wantOne(t, ns.User, raised, diff.Changed, "10 to 20 in place of 8 to 8", "then takes it to 10")
		a.apply(ns, raised).WantExit(0)
		rig.WantEqual(t, "bounds", boundsOf(ns), "10 to 20")
	})
}

func TestLabelsHoldNothingWithoutThePolicy(t *testing.T) {
	ns := cluster.Parallel(t)
	cluster.NeedsNoHold(t)
	kubectl.apply(ns, workload("Deployment", "web", "8")).WantExit(0)
	uid := ns.Kubectl("get", web, "-o", "jsonpath={.metadata.uid}").WantExit(0).Stdout
	ns.Kubectl("label", web, "servicescale.dev/held="+uid, "servicescale.dev/at-least=8").WantExit(0)
	kubectl.deploy(t, ns, workload("Deployment", "web", "3"), diff.Changed, 3, 3)
}
