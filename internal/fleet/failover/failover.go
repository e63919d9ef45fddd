package failover

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Options qualify a failover.
type Options struct {
	apply.Options
	// Adopt gives a ServiceScale to each matching workload that has none.
	Adopt bool
	// Reason is stored with each intent, for whoever is on call.
	Reason string
	// Lifetime, if set, is how long the intents last.
	Lifetime time.Duration
	// Namespace is the value of -n, or empty. Workloads in kube-system are left out unless it is kube-system.
	Namespace string
	// Caller, if set, is asked who is calling when an intent that has an author would be replaced.
	Caller func() string
}

// Failover schedules a plan for the snapshot's workloads. Those that take over keep the shares that they have, until Plan.Divide.
func Failover(snap *inventory.Inventory, p *Plan, opts Options) (*Schedule, error) {
	s, err := newSchedule(snap, p.Name, opts.Options)
	if err != nil {
		return nil, err
	}
	if snap.NotServed(workload.ServiceScaleKind) {
		return nil, notInstalled(snap, opts)
	}
	s.tiers = p.Tiers
	s.matchedTiers = sets.New[*Tier]()
	s.adopts = opts.Adopt
	s.caller = opts.Caller
	s.reason = opts.Reason
	if opts.Lifetime > 0 {
		s.expiresAt = intent.ExpiryAfter(snap.Now(), opts.Lifetime)
	}
	for _, kind := range workload.Kinds() {
		if p.covers(kind) {
			s.noteGap(kind, "get the right to list them, or leave them out of each tier's kinds")
		}
	}

	scheduler := &failoverScheduler{Schedule: s, plan: p, opts: opts}
	for _, ref := range snap.Workloads() {
		scheduler.addWorkload(ref)
	}
	s.refuseUnadopted()
	scheduler.warnOfCoverage()
	if len(s.Steps) > 0 {
		s.warnOfUnreadKinds()
	}
	return s, nil
}

func notInstalled(snap *inventory.Inventory, opts Options) error {
	err := fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, snap.Origin().Command("", "servicescale", "install"))
	if opts.Adopt {
		return err
	}
	return fmt.Errorf("%w; then run this command again with --adopt", err)
}

// failoverScheduler adds a failover's steps to a schedule, and collects the workloads to warn of.
type failoverScheduler struct {
	*Schedule
	plan *Plan
	opts Options

	// inKubeSystem match a tier, and are left out for their namespace.
	inKubeSystem []string
	// lackingLabel match a tier because they lack a label.
	lackingLabel []string
	// absent have a ServiceScale, and are not in the snapshot themselves.
	absent []string
	// noLongerMatched have the failover's intent, and match no tier.
	noLongerMatched []string
}

// addWorkload gives a workload its step, unless the failover leaves it out.
func (s *failoverScheduler) addWorkload(ref workload.Ref) {
	w := s.snap.Workload(ref)
	if w == nil {
		s.absent = append(s.absent, qualifiedName(ref))
		return
	}
	if rollout := s.snap.RolloutUsing(ref); rollout != nil && s.plan.tierOf(rollout) != nil {
		// The Deployment only lends its template, and the Rollout has the step.
		return
	}
	tier := s.plan.tierOf(w)
	switch {
	case tier == nil:
		if s.holdsIntent(s.snap.ServiceScale(ref)) {
			s.noLongerMatched = append(s.noLongerMatched, qualifiedName(ref))
		}
	case lease.IsOwnController(w):
		s.warn("%s is left out: it is the plugin's own controller, which autoscalers and expiries depend on", qualifiedName(ref))
	case ref.Namespace == metav1.NamespaceSystem && s.opts.Namespace != metav1.NamespaceSystem:
		s.inKubeSystem = append(s.inKubeSystem, ref.String())
	default:
		if tier.matchesForLackOfLabel(w) {
			s.lackingLabel = append(s.lackingLabel, qualifiedName(ref))
		}
		var share v1alpha1.TakeOver
		if tier.TakesOver {
			share = s.storedShare(s.snap.ServiceScale(ref))
		}
		s.matchedTiers.Insert(tier)
		s.Steps = append(s.Steps, s.stepFor(w, tier, share))
	}
}

// refuseUnadopted refuses the whole schedule if any step failed for lack of a ServiceScale.
func (s *Schedule) refuseUnadopted() {
	unadopted := s.stepsWhere(func(step *Step) bool { return errors.Is(step.Change.Err, apply.ErrNotAdopted) })
	if len(unadopted) == 0 {
		return
	}
	s.Refusal = fmt.Errorf("nothing was changed: the plan matches %s with no ServiceScale (%s). Add --adopt, or narrow it with -l",
		text.Count(len(unadopted), "workload"), fewNames(unadopted))
}

// warnOfCoverage names the workloads that the plan takes or leaves out when its author may not expect that.
func (s *failoverScheduler) warnOfCoverage() {
	if names := s.inKubeSystem; len(names) > 0 {
		s.warn("left out %s in kube-system, which the cluster itself may need: %s. To include them, run the plan with -n kube-system",
			text.Count(len(names), "workload"), text.Many(names))
	}
	if names := s.lackingLabel; len(names) > 0 {
		s.warn("the plan takes %s for lacking a label that its tier's selector names: %s",
			text.Count(len(names), "workload"), text.Many(names))
	}
	if len(s.absent) > 0 && !s.snap.Origin().Live {
		s.warn("the answer is partial: the files have a ServiceScale but no workload for %s", text.Few(s.absent))
	}
	if names := s.noLongerMatched; len(names) > 0 {
		s.warn("intent %s stays until failback on %s that no tier matches any more: %s",
			s.intentName, text.Count(len(names), "workload"), text.Few(names))
	}
}

// warnOfUnreadKinds warns if the steps were planned without the HPAs or the ReplicaSets.
func (s *Schedule) warnOfUnreadKinds() {
	why, lacksHPAs := s.snap.WhyUnread(workload.HPAKind)
	// Every command that writes to a cluster warns of a list that failed, unless it was forbidden.
	isWarnedOfElsewhere := s.snap.Origin().Live && !s.snap.IsForbidden(workload.HPAKind)
	if lacksHPAs && !isWarnedOfElsewhere {
		s.warn("HPAs could not be read (%s), so one that targets a workload may undo the change", why)
	}
	if why, lacksReplicaSets := s.snap.WhyUnread(workload.ReplicaSet); lacksReplicaSets {
		s.warn("a resize may release a stuck rollout, since ReplicaSets were not read: %s", why)
	}
}

// UnmatchedTiers returns the tiers that take a workload in none of the schedules. A misspelt label is a common cause.
func (p *Plan) UnmatchedTiers(schedules []*Schedule) []*Tier {
	var unmatched []*Tier
	for i := range p.Tiers {
		tier := &p.Tiers[i]
		if !slices.ContainsFunc(schedules, func(s *Schedule) bool { return s.matchedTiers.Has(tier) }) {
			unmatched = append(unmatched, tier)
		}
	}
	return unmatched
}
