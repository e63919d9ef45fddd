package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/party"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Options qualify a failover.
type Options struct {
	apply.Options
	// Adopt gives a ServiceScale to each matching workload that has none.
	Adopt bool
}

// Failover schedules a plan for the snapshot's workloads.
func Failover(seen *snapshot.Snapshot, plan *Plan, opts Options) (*Schedule, error) {
	s, err := begin(seen, plan.Name, opts.Options)
	if err != nil {
		return nil, err
	}
	if s.seen.Lacks(workload.ServiceScaleKind) {
		return nil, fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, s.seen.Origin().Command("", "servicescale", "install"))
	}
	s.tiers = plan.Tiers
	s.noteGaps(plan.covers, "get the right to list them, or leave them out of each tier's kinds")
	var unadopted, strays, absent, system, unlabelled []string
	for _, ref := range s.seen.Selected() {
		w := s.seen.Workload(ref)
		if w == nil {
			absent = append(absent, placed(ref))
			continue
		}
		tier := plan.tierOf(w)
		if rollout := s.seen.RolloutUsing(ref); rollout != nil && plan.tierOf(rollout) != nil {
			// The Deployment only lends its template, and the Rollout has the step.
			continue
		}
		if tier == nil {
			if s.holdsIntent(s.seen.ServiceScale(ref)) {
				strays = append(strays, placed(ref))
			}
			continue
		}
		if cluster.IsOwnController(w) {
			s.warn("%s is left out: it is the plugin's own controller, which autoscalers and expiries depend on", placed(ref))
			continue
		}
		if ref.Namespace == metav1.NamespaceSystem {
			system = append(system, ref.String())
		}
		if tier.takesForLackOfLabels(w) {
			unlabelled = append(unlabelled, placed(ref))
		}
		step := s.stepFor(w, tier, opts.Adopt)
		if errors.Is(step.Change.Err, apply.ErrNotAdopted) {
			unadopted = append(unadopted, placed(ref))
		}
		s.Steps = append(s.Steps, step)
	}
	if len(unadopted) > 0 {
		s.Refusal = fmt.Errorf("the plan is refused and nothing was changed, because it matches %s with no ServiceScale (%s); add --adopt, or narrow it with -l",
			text.Count(len(unadopted), "workload"), text.Few(unadopted))
	}
	if len(system) > 0 {
		s.warn("the plan takes %s in kube-system, which the cluster itself may need: %s", text.Count(len(system), "workload"), text.Many(system))
	}
	if len(unlabelled) > 0 {
		s.warn("the plan takes %s only for lacking the labels that a tier's selector names: %s", text.Count(len(unlabelled), "workload"), text.Many(unlabelled))
	}
	if len(absent) > 0 && !s.seen.Origin().Live {
		s.warn("the answer is partial: the files have a ServiceScale but no workload for %s", text.Few(absent))
	}
	if len(strays) > 0 {
		s.warn("intent %s stays until failback on %s that no tier matches any more: %s", s.intent, text.Count(len(strays), "workload"), text.Few(strays))
	}
	if why, unread := s.seen.WhyUnread(workload.HPAKind); unread && len(s.Steps) > 0 {
		s.warn("HPAs could not be read (%s), so one that bypasses a ServiceScale may undo the change", why)
	}
	if why, unread := s.seen.WhyUnread(workload.ReplicaSet); unread && len(s.Steps) > 0 {
		s.warn("it is not known which resizes release a stuck rollout: replicasets: %s", why)
	}
	return s, nil
}

func (s *Schedule) holdsIntent(scale *workload.ServiceScale) bool {
	if scale == nil {
		return false
	}
	_, holds := scale.Spec.Intents[s.intent]
	return holds
}

func (s *Schedule) stepFor(w *workload.Workload, tier *Tier, adopt bool) Step {
	step := Step{Tier: tier, ref: w.Ref}
	view, autoscalers := s.seen, s.seen.Autoscalers(w.Ref)
	switch scale := view.ServiceScale(w.Ref); {
	case scale != nil && len(autoscalers) > 0:
		return s.skip(step, fmt.Sprintf("%s bypasses its ServiceScale and would undo the change; to preview the fix, run: %s",
			autoscalers[0].Title(), view.Origin().PluginCommand("adopt", w.Ref, "--autoscaler")))
	case scale != nil:
	case adopt || isBeyondAdoption(view, w):
		trial := apply.Adopt(context.Background(), nil, (*snapshot.Snapshot)(view), snapshot.Ref(w.Ref), apply.AdoptOptions{DryRun: apply.DryRunClient})
		if trial.Err != nil {
			return s.skip(step, whyNotAdopted(view, w, trial.Err))
		}
		step.adopts, view, step.Change.Warnings = true, asAdopted(view, w), trial.Warnings
	}
	var warning string
	step.action = setIntent
	step.intent, warning = intentFor(view.ServiceScale(w.Ref), s.intent, tier.Percent, view.Now())
	if warning != "" {
		s.warn("%s: %s", placed(w.Ref), warning)
	}
	if s.plan(view, &step); step.Change.Err != nil {
		step.action, step.adopts = leaveAlone, false
	}
	return step
}

// isBeyondAdoption marks workloads for which asking for --adopt would be no help.
func isBeyondAdoption(inv *inventory.Inventory, w *workload.Workload) bool {
	return w.Controller != nil || w.Deleting || inv.RolloutUsing(w.Ref) != nil || party.IsFlaggerTarget(inv, w)
}

// whyNotAdopted rewords the one refusal that speaks of a flag of adopt's own.
func whyNotAdopted(inv *inventory.Inventory, w *workload.Workload, refusal error) string {
	if _, unread := inv.WhyUnread(workload.HPAKind); unread && !isBeyondAdoption(inv, w) {
		return "HPAs could not be read, so it may be autoscaled; if it is not, adopt it first; to preview that, run: " + inv.Origin().PluginCommand("adopt", w.Ref, "--yes")
	}
	return refusal.Error()
}

// asAdopted returns a view of the workload as adoption will leave it.
func asAdopted(inv *inventory.Inventory, w *workload.Workload) *inventory.Inventory {
	view := inv.Around(w.Ref)
	view.Put(&workload.ServiceScale{
		Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref(w.Namespace, w.Name)},
		Spec: v1alpha1.ServiceScaleSpec{
			TargetRef: w.TargetRef(),
			Intents:   map[string]v1alpha1.Intent{v1alpha1.IntentSteady: intent.Recorded(w.Replicas)},
		},
	})
	return view
}

func (s *Schedule) skip(step Step, why string) Step {
	size := s.seen.Workload(step.ref).Replicas
	step.Change = apply.Change{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleChange"},
		Subject:  inspect.SubjectOf((*snapshot.Snapshot)(s.seen), snapshot.Ref(step.ref)),
		From:     &size, To: new(size), Intents: []inspect.Intent{},
		Outcome: apply.Skipped, Message: why,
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
