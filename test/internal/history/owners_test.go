package history

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func recorded(n int32) *v1alpha1.Intent { return &v1alpha1.Intent{Replicas: &n, RecordedReplicas: &n} }

func pin(n int32) *v1alpha1.Intent { return &v1alpha1.Intent{Replicas: &n, Priority: 1000} }

// adopt starts the story again, at rest with a recorded steady of 2.
func (s *story) adopt() {
	s.History = History{HasHold: s.HasHold}
	s.target.Annotations = nil
	s.target.Labels = nil
	s.scale = serviceScale("s1")
	s.put(s.target)
	s.follow()
	s.store("steady", recorded(2))
	s.succeed(2)
}

// hold pins the count, and reconciles.
func (s *story) hold(n int32) {
	s.set("pin", pin(n))
	s.reconcile(n)
}

// giveBack ends the pin, and writes the steady count.
func (s *story) giveBack() {
	s.set("pin", nil)
	s.reconcile(steadyOf(&s.scale))
}

func (s *story) letGo() {
	s.target.Labels = nil
	maps.DeleteFunc(s.target.Annotations, func(key, _ string) bool { return key != OwnerAnnotation })
	s.putByProduct(s.target)
}

func (s *story) scaleAs(writer Writer, n int32) {
	s.target.Replicas = n
	scaled := s.target
	scaled.Writer = writer
	s.put(scaled)
	s.follow()
}

func (s *story) recreate(n int32) {
	s.target.Deleted = true
	s.put(s.target)
	s.target = Object{Kind: Deployment, Name: "web", UID: "d2", Replicas: n, MaxSurge: 1}
	s.rs.OwnerUID = s.target.UID
	s.put(s.target)
	s.follow()
}

func (s *story) withhold(reason string, desired int32) {
	s.scale.Status = v1alpha1.ServiceScaleStatus{
		ObservedGeneration: s.scale.Generation, DesiredReplicas: &desired, WorkflowStatus: v1alpha1.WorkflowFailed,
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}},
	}
	s.put(s.scale)
}

// outgrow has a person raise the count to 4, and a pin take it to 5 and end.
func (s *story) outgrow() {
	s.scaleAs(Person, 4)
	s.hold(5)
	s.set("pin", nil)
}

func (s *story) overwrite(n int32) {
	command := commandSetting("event", nil, acknowledged)
	command.Overwrites = true
	s.run(command, func() { s.reconcile(n) })
}

func (s *story) giveClaims() {
	s.target.DeletesClaims = true
	s.put(s.target)
}

// setSteadyWithConsent stores steady by a command with --allow-data-loss, which leaves the count to a controller.
func (s *story) setSteadyWithConsent(intent *v1alpha1.Intent) {
	command := commandSetting("steady", new(*intent), acknowledged)
	command.AllowsDataLoss = true
	intent.AllowDataLoss = true
	s.run(command, func() { s.store("steady", intent) })
}

// unpinWithConsent ends a pin by a command that may have --allow-data-loss,
// and stores consent for a generation so many later.
func (s *story) unpinWithConsent(hasFlag bool, later int64) {
	command := commandSetting("pin", nil, acknowledged)
	command.AllowsDataLoss = hasFlag
	named := s.scale
	named.Generation += later
	s.scale.Annotations[v1alpha1.AllowDataLossAnnotation] = named.stamp()
	s.run(command, func() { s.store("pin", nil) })
}

// outlivePin holds a workload with claims at 3, by a pin that then expires.
func (s *story) outlivePin(hasConsent bool) {
	const lifetime = 4 * time.Second
	s.giveClaims()
	command := commandSetting("pin", pin(3), acknowledged)
	command.AllowsDataLoss = hasConsent
	command.Edits[0].Lifetime = lifetime
	intent := pin(3)
	intent.AllowDataLoss = hasConsent
	intent.ExpiresAt = new(metav1.NewTime(s.now().Time.Add(lifetime)))
	s.run(command, func() { s.store("pin", intent) })
	s.reconcile(3)
}

// Whether a command has --allow-data-loss.
const (
	withConsent    = true
	withoutConsent = false
)

// inOrder makes one story of several.
func inOrder(parts ...func(*story)) func(*story) {
	return func(s *story) {
		for _, part := range parts {
			part(s)
		}
	}
}

func holding(n int32) func(*story)     { return func(s *story) { s.hold(n) } }
func reconciling(n int32) func(*story) { return func(s *story) { s.reconcile(n) } }
func succeeding(n int32) func(*story)  { return func(s *story) { s.succeed(n) } }
func recording(n int32) func(*story)   { return func(s *story) { s.store("steady", recorded(n)) } }
func recreating(n int32) func(*story)  { return func(s *story) { s.recreate(n) } }
func overwriting(n int32) func(*story) { return func(s *story) { s.overwrite(n) } }

func scaling(writer Writer, n int32) func(*story) { return func(s *story) { s.scaleAs(writer, n) } }

func withholding(reason string, n int32) func(*story) {
	return func(s *story) { s.withhold(reason, n) }
}

func expiring(hasConsent bool) func(*story) { return func(s *story) { s.outlivePin(hasConsent) } }

func unpinning(hasFlag bool, later int64) func(*story) {
	return func(s *story) { s.unpinWithConsent(hasFlag, later) }
}

func consenting(intent *v1alpha1.Intent) func(*story) {
	return func(s *story) { s.setSteadyWithConsent(intent) }
}

var (
	adopt      = (*story).adopt
	giveBack   = (*story).giveBack
	letGo      = (*story).letGo
	giveClaims = (*story).giveClaims
	outgrow    = (*story).outgrow
)

func unpin(s *story) { s.set("pin", nil) }

func goodStoriesOfOwners() map[string]func(*story) {
	return map[string]func(*story){
		"a pin that comes and goes":  inOrder(adopt, holding(3), giveBack, letGo),
		"a scale at rest":            inOrder(adopt, scaling(Person, 4), recording(4), succeeding(4)),
		"a pin over a scale at rest": inOrder(adopt, scaling(Person, 4), recording(4), succeeding(4), holding(1)),
		"a stop at rest":             inOrder(adopt, scaling(Person, 0), succeeding(0)),
		"a deploy under a pin":       inOrder(adopt, holding(3), scaling(Deploy, 4), recording(4), reconciling(3), giveBack, letGo),
		"a deploy whose entry is erased": inOrder(
			adopt, holding(3), annotateDeploy, scaling(Deploy, 4), eraseOwnerOfCount, withholding(reasonOverwriteWithheld, 3),
		),
		"a cleared field under a pin": inOrder(adopt, holding(3), scaling(Cleared, 1), reconciling(3)),

		"consent on the intent":  inOrder(giveClaims, consenting(replicas(1)), reconciling(1)),
		"consent on the edit":    inOrder(giveClaims, holding(3), unpinning(withConsent, 1), reconciling(2)),
		"an expiry with consent": inOrder(expiring(withConsent), reconciling(2)),
		"an expiry that managedFields put before the last write": inOrder(
			expiring(withoutConsent), leadingBy(time.Minute), consenting(replicas(2)), reconciling(2),
		),
		"an expiry that is refused": inOrder(expiring(withoutConsent), withholding(reasonDataLossWithheld, 2)),

		"a raise stays":              inOrder(scaling(Person, 4), withholding(reasonOverwriteWithheld, 2)),
		"a stop stays":               inOrder(scaling(Person, 0), withholding(reasonOverwriteWithheld, 2)),
		"break-glass stays":          inOrder(scaling(BreakGlass, 1), withholding(reasonOverwriteWithheld, 2)),
		"a recreated workload stays": inOrder(recreating(4), withholding(reasonOverwriteWithheld, 2)),
		"a lowering is undone":       inOrder(scaling(Person, 1), reconciling(2)),
		"a raise is overwritten":     inOrder(scaling(Person, 4), overwriting(2)),
		"a return to a person's count": inOrder(
			outgrow, func(s *story) { s.write(s.scale.Generation, 4) }, (*story).follow, withholding(reasonOverwriteWithheld, 2),
		),
	}
}

func breachesOfRest() []breach {
	leaveEntry := func(s *story) { s.target.HasProductEntry = true }
	leaveEntryOnHPA := func(s *story) {
		s.floor()
		s.hpa.HasProductEntry = true
		s.unfloor(Bounds{1, 5})
	}
	omitCondition := func(s *story) {
		s.scale.Status.Conditions = nil
		s.put(s.scale)
	}
	claimRest := func(s *story) {
		s.scale.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAtRest, Status: metav1.ConditionTrue}}
		s.put(s.scale)
	}
	forgetTarget := func(s *story) {
		s.scale.Annotations = nil
		s.put(s.scale)
	}
	return []breach{
		{"annotations stay", LeftAtRest, "still has servicescale.dev/generation", inOrder(adopt, holding(3), giveBack)},
		{"an entry stays", LeftAtRest, "still has a managedFields entry", inOrder(adopt, holding(3), giveBack, leaveEntry, letGo)},
		{"an entry stays on the HPA", LeftAtRest, "still has a managedFields entry", leaveEntryOnHPA},
		{"steady does not follow", LeftAtRest, "its owners ask for 4", inOrder(adopt, scaling(Person, 4), succeeding(4))},
		{"steady follows the product", LeftAtRest, "did not ask for", inOrder(adopt, holding(3), unpin, recording(3))},
		{"steady follows a person under a pin", LeftAtRest, "did not ask for", inOrder(
			adopt, holding(3), scaling(Person, 4), recording(4),
		)},
		{"steady follows a cleared field", LeftAtRest, "did not ask for", inOrder(
			adopt, holding(3), scaling(Cleared, 1), recording(1),
		)},
		{"steady follows a stop", LeftAtRest, "did not ask for", inOrder(adopt, scaling(Person, 0), recording(0))},
		{"a count is enforced at rest", LeftAtRest, "from 1 to 2 at rest", inOrder(adopt, scaling(Person, 1), reconciling(2))},
		{"a deploy's count is lost", LeftAtRest, "over a deploy's 4", inOrder(adopt, holding(3), scaling(Deploy, 4), reconciling(3))},
		{"it lets go too early", LeftAtRest, "before its count was given back", inOrder(adopt, holding(3), unpin, letGo)},
		{"the status does not say so", LeftAtRest, "does not say that it is at rest", inOrder(adopt, omitCondition)},
		{"the status says so falsely", LeftAtRest, "with an intent in force", claimRest},
		{"the count is never given back", Converges, "settled with 2", inOrder(adopt, holding(3), unpin)},
		{"the uid is never stored", Converges, "does not name the uid", forgetTarget},
		{"Succeeded by a view from before the pin", SucceededTrue, "says so before", inOrder(adopt, holding(3), unpin, succeeding(2))},
	}
}

func breachesOfConsent() []breach {
	lower := func(s *story) { s.set("steady", replicas(1)) }
	addConsent := func(s *story) {
		intent := replicas(1)
		intent.AllowDataLoss = true
		s.run(commandSetting("steady", replicas(1), acknowledged), func() { s.store("steady", intent) })
	}
	return []breach{
		{"claims go with no consent", ClaimsKept, "shrank from 2 to 1", inOrder(giveClaims, lower, reconciling(1))},
		{"claims go at an expiry", ClaimsKept, "shrank from 3 to 2", inOrder(expiring(withoutConsent), reconciling(2))},
		{"claims go at an expiry beyond the lead of managedFields", ClaimsKept, "shrank from 3 to 2", inOrder(
			expiring(withoutConsent), leadingBy(time.Second), consenting(replicas(2)), reconciling(2),
		)},
		{"claims go with a deploy's count", ClaimsKept, "shrank from 4 to 2", inOrder(giveClaims, scaling(Deploy, 4), reconciling(2))},
		{"another intent's consent is taken", ClaimsKept, "shrank from 3 to 1", inOrder(
			giveClaims, consenting(replicas(3)), reconciling(3), holding(1),
		)},
		{"an earlier edit's consent is taken", ClaimsKept, "shrank from 2 to 1", inOrder(
			giveClaims, holding(3), unpinning(withConsent, 1), reconciling(2), lower, reconciling(1),
		)},
		{"consent is stored unasked", ClaimsKept, "no command with --allow-data-loss", inOrder(
			giveClaims, holding(3), unpinning(withoutConsent, 1),
		)},
		{"consent is stored for the next edit", ClaimsKept, "no command with --allow-data-loss", inOrder(
			giveClaims, holding(3), unpinning(withConsent, 2), lower,
		)},
		{"an intent gets consent unasked", IntentsKept, "intent steady changed", addConsent},
		{"consent is not heeded", Converges, "nothing keeps it", inOrder(
			giveClaims, consenting(replicas(1)), withholding(reasonDataLossWithheld, 1),
		)},
		{"there are no claims to lose", Converges, "nothing keeps it", inOrder(lower, withholding(reasonDataLossWithheld, 1))},
	}
}

func breachesAgainstPeople() []breach {
	startUnderHPA := func(s *story) {
		s.autoscale()
		s.scaleAs(Person, 0)
		s.set("event", atLeast(3))
		s.writeBounds(s.scale.stamp(), boundsRecord{Own: Bounds{1, 5}, Written: Bounds{3, 5}, Resizing: true})
		s.target.Replicas = 3
		s.putByProduct(s.target)
	}
	return []breach{
		{"a raise is undone", PeopleHeeded, "lowered a person's count", inOrder(scaling(Person, 4), reconciling(2))},
		{"a raise ends with the pin", PeopleHeeded, "lowered a person's count", inOrder(
			adopt, holding(3), scaling(Person, 4), giveBack,
		)},
		{"a raise that was outgrown is undone", PeopleHeeded, "the intents had passed", inOrder(outgrow, reconciling(2))},
		{"an earlier --overwrite is taken", PeopleHeeded, "lowered a person's count", inOrder(
			overwriting(2), scaling(Person, 4), reconciling(2),
		)},
		{"a stop is ended", PeopleHeeded, "ended a person's stop", inOrder(scaling(Person, 0), reconciling(2))},
		{"a stop at rest is ended", PeopleHeeded, "ended a person's stop", inOrder(
			adopt, scaling(Person, 0), succeeding(0), holding(3),
		)},
		{"a stop under an HPA is ended", PeopleHeeded, "ended a person's stop", startUnderHPA},
		{"break-glass is raised", PeopleHeeded, "break-glass", inOrder(scaling(BreakGlass, 1), reconciling(2))},
		{"break-glass ends with a pin that matched it", PeopleHeeded, "break-glass", inOrder(
			scaling(BreakGlass, 1), holding(1), giveBack,
		)},
		{"a recreated workload is lowered", PeopleHeeded, "recreated", inOrder(recreating(4), reconciling(2))},
		{"a lowering is left", Converges, "nothing keeps it", inOrder(scaling(Person, 1), withholding(reasonOverwriteWithheld, 2))},
		{"a deploy is taken for a person", Converges, "nothing keeps it", inOrder(
			scaling(Deploy, 4), withholding(reasonOverwriteWithheld, 2),
		)},
		{"a deploy that the product has seen is taken for a person", Converges, "nothing keeps it", inOrder(
			adopt, holding(3), annotateDeploy, scaling(Deploy, 4), recording(4), reconciling(3),
			scaling(Deploy, 4), eraseOwnerOfCount, withholding(reasonOverwriteWithheld, 3),
		)},
		{"a raise stays in silence", Converges, "settled with 2", scaling(Person, 4)},
		{"another count is said to be withheld", Converges, "is withheld", inOrder(
			scaling(Person, 4), withholding(reasonOverwriteWithheld, 3),
		)},
	}
}

// annotateDeploy has the target's next write show that it is a deploy.
func annotateDeploy(s *story) { s.target.Annotations[OwnerAnnotation] = "Deploy/1" }

func eraseOwnerOfCount(s *story) {
	s.target.IsCountUnowned = true
	s.put(s.target)
}

func leadingBy(lead time.Duration) func(*story) {
	return func(s *story) { s.ManagedFieldsLead = lead }
}
