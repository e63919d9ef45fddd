package plan

import (
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// This file holds what adoption, manifests, reconciles and release do for a repointed autoscaler.
// To seed the autoscaler intent is to give it a first count, without which the autoscaler cannot work.

var errStopped = errors.New("it is stopped: its autoscaler's minimum would start it, " +
	"and an intent of 0 would switch the autoscaler off. Adopt it while it runs")

// planRepointing makes the adoption seed the autoscaler intent with the live count, or with the
// autoscaler's minimum if that is higher. autoscaler is the one to repoint, and may be nil.
func (a *Adoption) planRepointing(w *workload.Workload, autoscaler *workload.Autoscaler) error {
	count := w.Replicas
	if autoscaler == nil {
		a.Result.Warn("no autoscaler targets it, so the autoscaler intent is a floor until one targets the ServiceScale")
	} else {
		count = max(w.Replicas, autoscaler.Min)
		if tools.CanRepoint(autoscaler) {
			a.InitialSpec.repoints = autoscaler
		}
	}
	a.Autoscaler = autoscaler
	a.Raises = count > w.Replicas
	if a.Raises && w.Replicas == 0 {
		return errStopped
	}
	a.InitialSpec.Edit = intent.Set(v1alpha1.IntentAutoscaler, v1alpha1.Intent{Replicas: &count})
	a.InitialSpec.Writer = v1alpha1.IntentAutoscaler
	return nil
}

// warnOfBaselineUnderAutoscaler warns of a stored baseline, which is a floor for
// the autoscaler that is being repointed.
func (a *Adoption) warnOfBaselineUnderAutoscaler(view *inventory.Inventory, ref workload.Ref) {
	baseline := intent.ResolveRepointed(a.InitialSpec.After.Spec, view.Now()).Baseline
	if baseline == "" {
		return
	}
	unset := view.Origin().PluginCommand("unset", ref, "--intent", baseline)
	a.Result.Warn(fmt.Sprintf("the autoscaler cannot go below intent %s. To preview removing that, run: %s", baseline, unset))
}

// noteNewTarget adds a note that an autoscaler gets a new target: the ServiceScale in an adoption, and the workload
// in a release. If the plugin cannot change that autoscaler, as under KEDA, it warns the user to do so.
func noteNewTarget(r *Result, autoscaler *workload.Autoscaler, to workload.Ref, apiVersion string, opts *Options) {
	if tools.CanRepoint(autoscaler) {
		targets := opts.tense("now targets", "would target")
		r.Note(fmt.Sprintf("%s %s %s, so change its manifest to match", autoscaler.Title(), targets, to))
		return
	}
	target := v1alpha1.TargetRef{APIVersion: apiVersion, Kind: to.Kind, Name: to.Name}
	r.Warn(autoscaler.Title() + " is unchanged: set its spec.scaleTargetRef to " + workload.DescribeTarget(target))
}

// seedFromManifest adjusts the autoscaler intent that a manifest has. A stored intent is left alone, and
// a new one does not start below an autoscaler's minimum. It returns a warning if it raised the count.
func (e *Edit) seedFromManifest(autoscalers []*workload.Autoscaler) (warning string) {
	const name = v1alpha1.IntentAutoscaler
	if e.Before != nil && e.Before.Spec.Intents[name].Replicas != nil {
		delete(e.Set, name)
	}
	for _, autoscaler := range autoscalers {
		seed := e.Set[name]
		if seed.Replicas == nil || *seed.Replicas >= autoscaler.Min {
			continue
		}
		const format = "intent autoscaler starts at %d, the minimum of %s, and not at %d"
		warning = fmt.Sprintf(format, autoscaler.Min, autoscaler.Title(), *seed.Replicas)
		seed.Replicas = new(autoscaler.Min)
		e.Set[name] = seed
	}
	return warning
}

// hasRepointedToPrepare reports whether a repointed autoscaler lacks its intent or its own bounds.
func (p *Plan) hasRepointedToPrepare() bool {
	return p.InitialAutoscalerCount != nil || len(p.RepointedToRestore()) > 0
}

// RepointedToRestore returns the repointed autoscalers that still have bounds to restore,
// from when they targeted the workload itself.
func (p *Plan) RepointedToRestore() []*workload.Autoscaler {
	return bounds.ObjectsWithRecord(p.View, p.Repointed)
}

// InitialAutoscalerEdit returns the edit that stores the InitialAutoscalerCount as the autoscaler intent.
// It is conditional, so that it does not replace a count that the autoscaler has written meanwhile.
func (p *Plan) InitialAutoscalerEdit() intent.Edit {
	stored := p.ServiceScale.Spec.Intents[v1alpha1.IntentAutoscaler]
	seed := v1alpha1.Intent{Replicas: p.InitialAutoscalerCount, AllowDataLoss: stored.AllowDataLoss}
	edit := intent.Set(v1alpha1.IntentAutoscaler, seed)
	edit.IfUnchanged = true
	return edit
}

// NoteInitialAutoscalerCount adds a note to the result if the plan seeds the autoscaler intent.
func (p *Plan) NoteInitialAutoscalerCount(r *Result) {
	if p.InitialAutoscalerCount == nil {
		return
	}
	seeded := p.opts.tense("was seeded", "would be seeded")
	r.Note(fmt.Sprintf("intent autoscaler %s at %d, for %s to start from", seeded, *p.InitialAutoscalerCount, p.Repointed[0].Title()))
}

// progressOfRepointed says why a repointed autoscaler cannot read the ServiceScale yet. It returns nil if all can.
func (p *Plan) progressOfRepointed() *Progress {
	for _, autoscaler := range p.Repointed {
		if why := tools.WhyUnableToScale(autoscaler); why != "" {
			message := autoscaler.Title() + " cannot read the ServiceScale: " + why
			return new(Progressing(ReasonAutoscalerNotReady, message).withFix(p.command("explain")))
		}
	}
	return nil
}

// checkKEDAIsPointedBack fails while a ScaledObject targets a ServiceScale that is
// to be released. Only its owner can change that.
func checkKEDAIsPointedBack(view *inventory.Inventory, stored *workload.ServiceScale) error {
	for _, autoscaler := range bounds.Autoscalers(view, stored.Ref) {
		if !tools.CanRepoint(autoscaler) {
			return fmt.Errorf("%s targets the ServiceScale, and would stop scaling without it. First set its spec.scaleTargetRef to %s",
				autoscaler.Title(), workload.DescribeTarget(stored.Spec.TargetRef))
		}
	}
	return nil
}

// checkRepointedHPAIsRead fails if an HPA that could not be read may target a ServiceScale that is to be released.
func checkRepointedHPAIsRead(view *inventory.Inventory, stored *workload.ServiceScale) error {
	if !hasAutoscalerIntent(stored) {
		return nil
	}
	if why, isUnread := view.WhyUnread(workload.HPAKind); isUnread {
		return fmt.Errorf("its HPA could not be pointed back, because HPAs could not be read: %s", why)
	}
	return nil
}

func hasAutoscalerIntent(serviceScale *workload.ServiceScale) bool {
	_, exists := serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler]
	return exists
}
