package history

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func installHold(s *story) { s.HasHold = true }

// deploying has a deploy ask for one count, and the server store another or the same.
func deploying(asked, stored int32) func(*story) {
	return func(s *story) {
		if s.target.Annotations == nil {
			s.target.Annotations = map[string]string{}
		}
		s.target.Annotations[OwnerAnnotation] = fmt.Sprint(s.now().Revision)
		deployed := s.target
		deployed.AskedCount = &asked
		deployed.Replicas = stored
		if stored != s.target.Replicas {
			deployed.Writer = Deploy
		}
		s.target.Replicas = stored
		s.put(deployed)
		s.follow()
	}
}

// deployingBounds has the HPA's owner ask for some bounds, and the server store others or the same.
func deployingBounds(asked, stored Bounds) func(*story) {
	return func(s *story) {
		s.hpa.AskedBounds = asked
		s.editBounds(stored)
		s.hpa.AskedBounds = Bounds{}
	}
}

// setting stores the intent event, and reconciles at a count.
func setting(intent *v1alpha1.Intent, count int32) func(*story) {
	return func(s *story) {
		s.set("event", intent)
		s.reconcile(count)
	}
}

func unflooring(restored Bounds) func(*story) { return func(s *story) { s.unfloor(restored) } }

var (
	pinnedAt3 = inOrder(installHold, adopt, holding(3))
	floorOf3  = inOrder(installHold, adopt, setting(atLeast(3), 3))
	heldHPA   = inOrder(installHold, (*story).floor)
)

// deployDuringStop has a deploy ask for 3 during a person's stop under a cap, and a reconcile leave it stopped.
func deployDuringStop(s *story) {
	inOrder(installHold, adopt, scaling(Person, 0))(s)
	s.set("event", &v1alpha1.Intent{AtMost: new(int32(5))})
	s.target.Annotations = map[string]string{v1alpha1.GenerationAnnotation: s.scale.stamp(), v1alpha1.ReplicasAnnotation: stoppedByOther}
	s.labelTarget()
	s.putByProduct(s.target)
	deploying(3, 0)(s)
	s.putByProduct(s.target)
}

// restart ends a person's stop with a pin of 1.
func restart(s *story) {
	command := commandSetting("pin", pin(1), acknowledged)
	command.Overwrites = true
	s.run(command, func() { s.store("pin", pin(1)); s.reconcile(1) })
}

// waitingAfterHeldDeploy has a deploy ask for 1 under an add of 2, a person scale to a count, and a wait report that count.
func waitingAfterHeldDeploy(count int32) func(*story) {
	return func(s *story) {
		inOrder(installHold, adopt, setting(&v1alpha1.Intent{Add: new(int32(2))}, 4), deploying(1, 4), scaling(Person, count))(s)
		s.run(Command{Successes: []Success{{"web", s.scale.Generation, count}}}, func() {})
	}
}

// admitting4As3 has admission store 3 for a held pin of 4, which then becomes a pin of 2.
func admitting4As3(s *story) {
	pinnedAt3(s)
	s.Admitted = map[int32]int32{4: 3}
	s.set("pin", pin(4))
	s.target.Annotations = map[string]string{v1alpha1.GenerationAnnotation: s.scale.stamp(), v1alpha1.ReplicasAnnotation: "4"}
	s.putByProduct(s.target)
	s.set("pin", pin(2))
}

func goodStoriesOfHold() map[string]func(*story) {
	return map[string]func(*story){
		"a held deploy":              inOrder(pinnedAt3, deploying(4, 3), recording(4), reconciling(3), giveBack, letGo),
		"a deploy within a floor":    inOrder(floorOf3, deploying(4, 4), recording(4), reconciling(4)),
		"a deploy down to a floor":   inOrder(floorOf3, deploying(4, 4), deploying(1, 3), recording(1), reconciling(3)),
		"a deploy that is not seen":  inOrder(pinnedAt3, deploying(3, 3), giveBack, letGo),
		"a deploy of the held count": inOrder(pinnedAt3, deploying(3, 3), recording(3), reconciling(3)),
		"a deploy leaves a person's count": inOrder(
			pinnedAt3, scaling(Person, 5), deploying(4, 5), recording(4), withholding(reasonOverwriteWithheld, 3),
		),
		"a wait before steady has followed": inOrder(waitingAfterHeldDeploy(3), recording(1), reconciling(3)),
		"admission changes a held count":    inOrder(admitting4As3, withholding(reasonOverwriteWithheld, 2)),
		"a deploy during a person's stop":   inOrder(deployDuringStop, recording(3), restart),
		"a deploy once the hold is lifted":  inOrder(pinnedAt3, unpin, unlabel, deploying(4, 4), recording(4), letGo, succeeding(4)),
		"held bounds":                       inOrder(heldHPA, deployingBounds(Bounds{2, 6}, Bounds{3, 6}), unflooring(Bounds{2, 6})),
	}
}

func breachesOfHold() []breach {
	const outOfRange = "does not allow"
	removeHold := func(s *story) { s.HasHold = false }
	percent := func(n int32) *v1alpha1.Intent { return &v1alpha1.Intent{Percent: &n} }
	return []breach{
		{"a deploy lowers a pin", DeploysHeld, outOfRange, inOrder(pinnedAt3, deploying(2, 2))},
		{"a deploy raises a pin", DeploysHeld, outOfRange, inOrder(pinnedAt3, deploying(4, 4))},
		{"a deploy goes below a floor", DeploysHeld, outOfRange, inOrder(floorOf3, deploying(2, 2))},
		{"a deploy undoes a growth", DeploysHeld, outOfRange, inOrder(installHold, adopt, setting(percent(200), 4), deploying(3, 3))},
		{"a deploy undoes a shrink", DeploysHeld, outOfRange, inOrder(installHold, adopt, setting(percent(50), 1), deploying(2, 2))},
		{"the hold is lifted under a pin", DeploysHeld, outOfRange, inOrder(pinnedAt3, unlabel, deploying(2, 2))},
		{"a pin was never labelled", DeploysHeld, outOfRange, inOrder(adopt, holding(3), installHold, deploying(2, 2))},
		{"a deploy lowers a minimum", DeploysHeld, outOfRange, inOrder(heldHPA, deployingBounds(Bounds{2, 5}, Bounds{2, 5}))},
		{"a deploy resizes an autoscaled workload", DeploysHeld, "its autoscaler's 3", inOrder(heldHPA, deploying(4, 4))},
		{"a pin ends without its label", DeploysHeld, "held=false", inOrder(adopt, holding(3), installHold)},
		{"a label promises a hold that is not there", DeploysHeld, "has no hold", inOrder(pinnedAt3, removeHold)},
		{"a wait reports a count that no deploy gives", SucceededTrue, "was not so", waitingAfterHeldDeploy(5)},
		{"a held count is withheld for no cause", Converges, "nothing keeps it", inOrder(
			pinnedAt3, func(s *story) { s.set("pin", pin(2)) }, withholding(reasonOverwriteWithheld, 2),
		)},
		{"a held deploy's count is lost", LeftAtRest, "a held deploy's [4]", inOrder(pinnedAt3, deploying(4, 3), giveBack)},
		{"a deploy during a person's stop is lost", LeftAtRest, "a held deploy's [3]", inOrder(deployDuringStop, restart)},
		{"steady follows the held count", LeftAtRest, "did not ask for", inOrder(
			floorOf3, deploying(4, 4), recording(4), reconciling(4), deploying(1, 3), recording(3),
		)},
		{"steady follows an earlier deploy", LeftAtRest, "did not ask for", inOrder(
			pinnedAt3, deploying(4, 3), deploying(1, 3), recording(1), recording(4),
		)},
		{"a held deploy's bounds are lost", BoundsKept, "asked for {2 5}", inOrder(
			heldHPA, deployingBounds(Bounds{2, 5}, Bounds{3, 5}), unflooring(Bounds{1, 5}),
		)},
	}
}
