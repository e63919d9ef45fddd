package failover

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Options qualify a failover.
type Options struct {
	apply.Options
	// Adopt gives a ServiceScale to each matching workload that has none.
	Adopt bool
	// Reason is for whoever is on call. With a Lifetime, the intents expire.
	Reason   string
	Lifetime time.Duration
	// Namespace is the one that -n names, if it is given. kube-system is left out unless it is that.
	Namespace string
	// Caller, if set, is asked who is calling when an intent that has an author would be replaced.
	Caller func() string
}

// Failover schedules a plan for the snapshot's workloads.
func Failover(snap *inventory.Inventory, p *Plan, opts Options) (*Schedule, error) {
	s, err := begin(snap, p.Name, opts.Options)
	if err != nil {
		return nil, err
	}
	if s.inv.NotServed(workload.ServiceScaleKind) {
		err := fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, s.inv.Origin().Command("", "servicescale", "install"))
		if !opts.Adopt {
			err = fmt.Errorf("%w; then run this command again with --adopt", err)
		}
		return nil, err
	}
	s.tiers = p.Tiers
	s.caller = opts.Caller
	s.reason = opts.Reason
	if opts.Lifetime > 0 {
		s.expiresAt = intent.ExpiryAfter(snap.Now(), opts.Lifetime)
	}
	s.noteGaps(p.covers, "get the right to list them, or leave them out of each tier's kinds")
	var unadopted, strays, absent, system, unlabelled []string
	for _, ref := range s.inv.Workloads() {
		w := s.inv.Workload(ref)
		if w == nil {
			absent = append(absent, qualifiedName(ref))
			continue
		}
		tier := p.tierOf(w)
		if rollout := s.inv.RolloutUsing(ref); rollout != nil && p.tierOf(rollout) != nil {
			// The Deployment only lends its template, and the Rollout has the step.
			continue
		}
		if tier == nil {
			if s.holdsIntent(s.inv.ServiceScale(ref)) {
				strays = append(strays, qualifiedName(ref))
			}
			continue
		}
		if cluster.IsOwnController(w) {
			s.warn("%s is left out: it is the plugin's own controller, which autoscalers and expiries depend on", qualifiedName(ref))
			continue
		}
		if ref.Namespace == metav1.NamespaceSystem && opts.Namespace != metav1.NamespaceSystem {
			system = append(system, ref.String())
			continue
		}
		if tier.takesForLackOfLabels(w) {
			unlabelled = append(unlabelled, qualifiedName(ref))
		}
		step := s.stepFor(w, tier, opts.Adopt)
		if errors.Is(step.Change.Err, apply.ErrNotAdopted) {
			unadopted = append(unadopted, qualifiedName(ref))
		}
		s.Steps = append(s.Steps, step)
	}
	if len(unadopted) > 0 {
		s.Refusal = fmt.Errorf("the plan is refused and nothing was changed, because it matches %s with no ServiceScale (%s); add --adopt, or narrow it with -l",
			text.Count(len(unadopted), "workload"), text.Few(unadopted))
	}
	if len(system) > 0 {
		s.warn("left out %s in kube-system, which the cluster itself may need: %s; to include them, run the plan with -n kube-system", text.Count(len(system), "workload"), text.Many(system))
	}
	if len(unlabelled) > 0 {
		s.warn("the plan takes %s for lacking a label that its tier's selector names: %s", text.Count(len(unlabelled), "workload"), text.Many(unlabelled))
	}
	if len(absent) > 0 && !s.inv.Origin().Live {
		s.warn("the answer is partial: the files have a ServiceScale but no workload for %s", text.Few(absent))
	}
	if len(strays) > 0 {
		s.warn("intent %s stays until failback on %s that no tier matches any more: %s", s.intent, text.Count(len(strays), "workload"), text.Few(strays))
	}
	// Every write to a cluster warns of the other causes.
	if why, unread := s.inv.WhyUnread(workload.HPAKind); unread && len(s.Steps) > 0 && (why == inventory.Forbidden || !s.inv.Origin().Live) {
		s.warn("HPAs could not be read (%s), so one that targets a workload may undo the change", why)
	}
	if why, unread := s.inv.WhyUnread(workload.ReplicaSet); unread && len(s.Steps) > 0 {
		s.warn("it is not known which resizes release a stuck rollout: replicasets: %s", why)
	}
	return s, nil
}

func (s *Schedule) holdsIntent(serviceScale *workload.ServiceScale) bool {
	if serviceScale == nil {
		return false
	}
	_, holds := serviceScale.Spec.Intents[s.intent]
	return holds
}

func (s *Schedule) stepFor(w *workload.Workload, tier *Tier, adopt bool) Step {
	step, result := Step{Tier: tier, ref: w.Ref}, plan.NewResult(s.inv, w.Ref)
	serviceScale := s.inv.ServiceScale(w.Ref)
	switch why, unread := s.inv.Subset(w.Ref).WhyUnread(workload.ServiceScaleKind); {
	case unread:
		result.Fail(errors.New(why))
	case serviceScale != nil:
	// Asking for --adopt would be no help where adoption is ruled out.
	case !adopt && !w.Deleting && plan.WhyUnscalable(s.inv, w.Ref) == "":
		result.Fail(apply.ErrNotAdopted)
	default:
		adoption, err := plan.Adopt(s.inv, w.Ref, nil, func(ref workload.Ref) bool { return s.inv.Get(ref) != nil }, plan.AdoptOptions{DryRun: true})
		if err != nil {
			result.Skip(&plan.Progress{Message: err.Error()})
			break
		}
		serviceScale, step.Change.Warnings = adoption.InitialSpec.After, adoption.Result.Warnings
		step.adopted = serviceScale
	}
	if result.Outcome != plan.OutcomeUnchanged {
		step.Change = s.changeOf(w.Ref, result)
		return step
	}
	var warning string
	step.verb = setIntent
	if step.intent, warning = intentFor(s.inv, serviceScale, s.intent, tier.Percent); warning != "" {
		s.warn("%s: %s", qualifiedName(w.Ref), warning)
	} else {
		step.intent = intent.WithFailoverReason(step.intent, s.reason)
		step.intent.ExpiresAt = s.expiresAt
	}
	if s.plan(s.inv, serviceScale, &step); step.Change.Err != nil {
		step.verb, step.adopted = leaveAlone, nil
	}
	return step
}

// UnmatchedTiers returns the tiers that have a step in none of the schedules. A
// misspelt label looks like that.
func (p *Plan) UnmatchedTiers(schedules []*Schedule) []*Tier {
	var unmatched []*Tier
	for i := range p.Tiers {
		tier := &p.Tiers[i]
		if !slices.ContainsFunc(schedules, func(s *Schedule) bool {
			return len(s.where(func(step *Step) bool { return step.Tier == tier })) > 0
		}) {
			unmatched = append(unmatched, tier)
		}
	}
	return unmatched
}
