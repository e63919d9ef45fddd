package fit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// judgement is the Fit of one member in the making.
type judgement struct {
	*member
	fit *Fit
	// sentences make up the message.
	sentences []string
	victims   []*placement.Pod
	// unmet are the demands that have found no node, and missing is the number of their pods.
	unmet   []*placement.Demand
	missing int64
	// missingRequests is what those pods request.
	missingRequests map[corev1.ResourceName]float64
	// firstUnmet is the first of those pods.
	firstUnmet *placement.Pod
	// undecided names what is not modelled and could keep any of its pods off a node.
	undecided string
}

func (j *judgement) say(sentences ...string) { j.sentences = append(j.sentences, sentences...) }

func (j *judgement) leaveUnchecked(gaps ...string) {
	for _, gap := range gaps {
		if !slices.Contains(j.fit.NotChecked, gap) {
			j.fit.NotChecked = append(j.fit.NotChecked, gap)
		}
	}
}

// judgeAll judges each member that the answer has a Fit for.
func (t *trial) judgeAll() []*judgement {
	var judgements []*judgement
	for _, m := range t.members {
		if t.isReported(m) {
			judgements = append(judgements, t.judge(m))
		}
	}
	return judgements
}

// judge counts a member's pods in a trial that has run, and says what is in the way of the rest.
func (t *trial) judge(m *member) *judgement {
	j := &judgement{member: m, victims: t.victimsOf(m), missingRequests: map[corev1.ResourceName]float64{}}
	j.fit = &Fit{Replicas: m.wanted(), Fits: t.fits(m), Preempts: int32(len(j.victims)), Verdict: Fits, NotChecked: []string{}}
	if why := t.whyNotPlaced(m); why != "" {
		j.fit.Verdict = Unknown
		j.say(why, m.describeSum())
		j.leaveUnchecked(noNodeChecked)
		return j
	}

	j.say(j.describeCount())
	if !t.mayHaveOneNamespace() {
		j.undecided = t.gapInNamespaces()
	}
	if len(j.victims) > 0 {
		j.fit.Verdict = FitsByPreempting
		j.say("that preempts " + t.describePods(j.victims))
		j.leaveUnchecked("disruption budgets, by which the scheduler may choose other victims")
	}
	for _, set := range m.sets {
		t.judgeSet(j, set)
	}
	if len(j.missingRequests) > 0 {
		j.say("the pods that find no node request " + describeAmounts(j.missingRequests))
	}
	isRolling := m.workload.Updating && !m.isPausedDeployment()
	if isRolling && len(m.sets) == 1 && !m.Shrinks {
		j.leaveUnchecked("the rollout that is under way, and its surge")
	}
	if j.fit.Fits < j.fit.Replicas {
		j.fit.Verdict = DoesNotFit
	}
	return j
}

// whyNotPlaced says why a member's new pods were not placed, or returns "".
func (t *trial) whyNotPlaced(m *member) string {
	if t.fits(m) == m.wanted() {
		return ""
	}
	for _, set := range m.sets {
		if set.pod == nil && t.fitsOfSet(set) < set.Count {
			return "it has no template and no pod, so what its pods need is not known"
		}
		switch held := t.heldUp(set); {
		case held == nil:
		case t.unexplained[held.Source]:
			cause := text.Quote(held.Source.Unschedulable)
			return fmt.Sprintf("its pod %s is Pending for a cause that is not modelled: %s", held.Source.Name, cause)
		default:
			return fmt.Sprintf("its pod %s waits for a scheduling gate or for another scheduler", held.Source.Name)
		}
	}
	return ""
}

// describeCount returns "14 of 20 pods fit".
func (j *judgement) describeCount() string {
	var count string
	switch fit := j.fit; {
	case fit.Replicas == 1 && fit.Fits == 1:
		count = "the pod fits"
	case fit.Replicas == 1:
		count = "the pod does not fit"
	case fit.Fits == fit.Replicas:
		count = fmt.Sprintf("all %d pods fit", fit.Replicas)
	default:
		count = fmt.Sprintf("%d of %d pods fit", fit.Fits, fit.Replicas)
	}
	if onTop := j.sets[len(j.sets)-1]; onTop.Role != "" && onTop.Count > 0 {
		count += fmt.Sprintf(", counting the %d of its %s ReplicaSet", onTop.Count, onTop.Role)
	}
	if surge := j.fit.Replicas - j.To; j.isPausedDeployment() && surge > 0 {
		count += fmt.Sprintf(", counting the surge of %d that its paused rollout keeps", surge)
	}
	return count
}

// judgeSet adds what is unchecked about one set's pods, and what is in the way of those that have no node.
func (t *trial) judgeSet(j *judgement, set *podSet) {
	if set.pod == nil {
		return
	}
	pods := t.pods[set]
	j.say(t.describeEvictionsOf(j.member, set)...)
	if len(pods.demands) > 0 {
		j.undecided = cmp.Or(j.undecided, t.whyUndecided(j.member, set), t.whyQuotaIsUndecided(set))
		j.leaveUnchecked(t.gapInQuotas(set)...)
		j.leaveUnchecked(t.gapsInModel(set)...)
		j.leaveUnchecked(t.gapInOrder(j.member, set)...)
	}
	for _, pod := range pods.existing {
		if pod.WasDisplaced && pod.IsActive() {
			j.undecided = cmp.Or(j.undecided, t.whyMoveIsUndecided(pod.Source))
		}
	}
	if set.Count > intent.MaxCount {
		j.say(fmt.Sprintf("Kubernetes supports no more than %d pods in a cluster, and no more new ones were tried", intent.MaxCount))
	}
	if pods.hasUnboundVolumes {
		j.leaveUnchecked("volumes that are not bound yet")
	}
	if pods.hasUnboundVolumes || j.mountsClaims(set) {
		j.leaveUnchecked("how many volumes a node can attach")
	}
	if pods.refused > 0 {
		j.say(fmt.Sprintf("%s cannot be created under %s", text.Count(pods.refused, "pod"), pods.refusedBy))
	}

	unmet := t.unmet(set)
	if len(unmet) == 0 {
		return
	}
	if preempted := pods.countPreemptedForGood(); preempted > 0 {
		j.say("it loses " + text.Count(preempted, "pod") + " to preemption by pods of higher priority")
	}
	j.leaveUnchecked(t.gapsInResources(set.pod.Spec)...)
	notCreated := pods.refused + pods.heldBack + t.stuck(j.member, set)
	missing := int64(set.Count - notCreated - t.fitsOfSet(set))
	if len(j.unmet) == 0 {
		j.firstUnmet = unmet[0].Next()
		j.say(t.describeShortage(j.member, j.firstUnmet, missing)...)
	}
	j.unmet = append(j.unmet, unmet...)
	j.missing += missing
	addRequests(j.missingRequests, unmet[0].Next().Source.Spec, missing)
}

func (m *member) mountsClaims(set *podSet) bool {
	return len(set.pod.Claims) > 0 || m.workload.Ordinals != nil && len(m.workload.Ordinals.ClaimTemplates) > 0
}

// describeShortage says why a pod finds no node. missing is the number of such pods.
func (t *trial) describeShortage(m *member, pod *placement.Pod, missing int64) []string {
	spec := pod.Source.Spec
	obstacles := t.scheduler.Obstacles(pod)
	isStoppedBy := func(filter placement.Filter) bool {
		return slices.ContainsFunc(obstacles, func(obstacle placement.Obstacle) bool { return obstacle.Filter == filter })
	}
	sentences := []string{describeObstacles(obstacles, spec)}
	if terminating := t.scheduler.Terminating(); terminating > 0 && isStoppedBy(placement.LacksResources) {
		sentences = append(sentences, "the room of "+text.Count(terminating, "terminating pod")+" counts as taken")
	}
	if isStoppedBy(placement.TooSkewed) {
		for _, limit := range t.scheduler.SpreadLimits(pod) {
			sentences = append(sentences, describeSpreadLimit(limit))
		}
	}
	if ordinals := m.workload.Ordinals; ordinals != nil && ordinals.Ordered && missing > 1 {
		sentences = append(sentences, "under OrderedReady, the pods after the first that does not fit are not created")
	}
	return sentences
}

// relieve adds which new nodes would take the pods that have none.
func (j *judgement) relieve(r *reliever) {
	if len(j.unmet) == 0 {
		return
	}
	// A count that is never written is not worth the search.
	if slices.ContainsFunc(j.sets, func(set *podSet) bool { return set.Count > intent.MaxCount }) {
		r.hasFailed = true
		return
	}
	relief := r.relieve(j.firstUnmet, j.unmet, j.missing)
	j.say(relief.describe(r.describeAhead(j.member, &relief)))
	j.leaveUnchecked(relief.notChecked...)
	if isOnlyForLackOfNodes := int64(j.fit.Replicas-j.fit.Fits) == j.missing; isOnlyForLackOfNodes {
		j.fit.Verdict = relief.verdict()
	}
}

// finish returns the Fit. seen is the range of its count in all the trials, and victims that of the pods it preempts.
func (j *judgement) finish(seen, victims countRange) *Fit {
	fit := j.fit
	if seen.fewest < seen.most {
		const format = "the count depends on the order of the pods and on ties, and went from %d to %d in trials"
		j.say(fmt.Sprintf(format, seen.fewest, seen.most))
	}
	if victims.fewest < victims.most {
		const format = "how many pods it preempts depends on the order of the pods and on ties, and went from %d to %d in trials"
		j.say(fmt.Sprintf(format, victims.fewest, victims.most))
	}
	if j.undecided != "" {
		j.leaveUnchecked(j.undecided)
		if fit.Verdict != DoesNotFit {
			fit.Verdict = Unknown
			j.sentences[0] = "as far as it was checked, " + j.sentences[0]
		}
	}
	fit.Brief = text.Sentences(j.sentences...)
	fit.Message = fit.Brief
	if first := j.sets[0]; first.pod != nil {
		fit.Message = text.Sentences(fit.Brief, first.describeSource())
	}
	return fit
}
