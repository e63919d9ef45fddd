package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var errStopped = errors.New("it is stopped: its autoscaler's minimum would start it, and an intent of 0 would switch the autoscaler off; adopt it while it runs")

// AdoptOptions qualify an adoption.
type AdoptOptions struct {
	// Autoscaler seeds the autoscaler intent in place of steady.
	Autoscaler bool
	// Confirmed goes ahead although autoscalers could not be read.
	Confirmed bool
	DryRun    bool
}

// Adoption puts a workload under a ServiceScale at its present size.
type Adoption struct {
	// InitialSpec is the edit that records the size; nil if the workload needs none.
	InitialSpec *Edit
	// Raises reports a workload that is below its autoscaler's minimum, and is seeded at that.
	Raises bool
	// DirectAutoscaler is the autoscaler that stays in charge of the workload, if there is one.
	DirectAutoscaler *workload.Autoscaler
	// Autoscaler, if any, is to be pointed at the ServiceScale.
	Autoscaler *workload.Autoscaler
	Result     Result
}

// Adopt plans an adoption. stored is the workload's ServiceScale, if it has one.
// isTaken reports whether another workload's ServiceScale has a name.
func Adopt(view *inventory.Inventory, ref workload.Ref, stored *workload.ServiceScale, isTaken func(workload.Ref) bool, opts AdoptOptions) (*Adoption, error) {
	a, w, autoscalers := &Adoption{Result: NewResult(view, ref)}, view.Workload(ref), view.Autoscalers(ref)
	warnOfNeighbours(&a.Result, w)
	warnOfClaims(&a.Result, w)
	if stored != nil && (!opts.Autoscaler || len(autoscalers) == 0) {
		New(view, stored, Options{}).Describe(&a.Result)
		a.Result.To = a.Result.From
		a.Result.Note("it is already under ServiceScale " + stored.Name)
		if _, seeded := stored.Spec.Intents[v1alpha1.IntentAutoscaler]; opts.Autoscaler && !seeded {
			a.Result.Warn("no autoscaler targets it, so --autoscaler changes nothing")
		}
		return a, nil
	}
	if err := checkAdoptable(view, ref, opts); err != nil {
		return nil, err
	}

	name, seed := v1alpha1.IntentSteady, intent.Recorded(w.Replicas)
	if opts.Autoscaler {
		name, seed = v1alpha1.IntentAutoscaler, v1alpha1.Intent{Replicas: new(w.Replicas)}
		if len(autoscalers) == 0 {
			a.Result.Warn("no autoscaler targets it, so the autoscaler intent is a floor until one targets the ServiceScale")
		} else if a.Autoscaler, a.Raises = autoscalers[0], w.Replicas < autoscalers[0].Min; a.Raises {
			seed.Replicas = new(a.Autoscaler.Min)
		}
	}
	if a.Raises && w.Replicas == 0 {
		return nil, errStopped
	}
	a.InitialSpec = &Edit{Edit: intent.Set(name, seed), Before: stored, Writer: name, view: view, opts: Options{DryRun: opts.DryRun}}
	if len(autoscalers) == 1 && !opts.Autoscaler {
		a.DirectAutoscaler, a.InitialSpec.Edit, a.InitialSpec.Writer = autoscalers[0], intent.Edit{}, "adopt"
	} else if a.Autoscaler != nil && tools.CanRepoint(a.Autoscaler) {
		a.InitialSpec.repoints = a.Autoscaler
	}
	if stored == nil {
		var err error
		if stored, err = newServiceScale(w, isTaken); err != nil {
			return nil, err
		}
	}
	a.InitialSpec.After = stored.WithSpec(a.InitialSpec.Apply(stored.Spec))
	if a.DirectAutoscaler != nil {
		// Only bounds that an earlier ServiceScale left behind can make it resize.
		a.Raises = a.InitialSpec.Plan(a.InitialSpec.After).Resizes()
	}
	if baseline := intent.ResolveRepointed(a.InitialSpec.After.Spec, view.Now()).Baseline; a.Autoscaler != nil && baseline != "" {
		a.Result.Warn(fmt.Sprintf("the autoscaler cannot go below intent %s; to preview removing that, run: %s",
			baseline, view.Origin().PluginCommand("unset", ref, "--intent", baseline)))
	}
	return a, nil
}

func checkAdoptable(view *inventory.Inventory, ref workload.Ref, opts AdoptOptions) error {
	if why := WhyUnscalable(view, ref); why != "" {
		return errors.New(why)
	}
	autoscalers := view.Autoscalers(ref)
	names := text.Few(writer.Titles(autoscalers))
	whyUnread, unread := view.WhyUnread(workload.HPAKind)
	switch w := view.Workload(ref); {
	case w == nil || w.Deleting:
		return errors.New("it does not exist, is being deleted or could not be read")
	case unread && !opts.Confirmed:
		return fmt.Errorf("cannot tell whether it is autoscaled, because HPAs could not be read (%s); if it is not, run adopt with --yes", whyUnread)
	case len(autoscalers) > 1:
		return fmt.Errorf("%s all size it; keep one, then adopt it", names)
	}
	return nil
}

// newServiceScale uses the workload's name where it is free, and else adds its kind.
func newServiceScale(w *workload.Workload, isTaken func(workload.Ref) bool) (*workload.ServiceScale, error) {
	names := []string{w.Name, w.Name + "-" + strings.ToLower(w.Kind)}
	for _, name := range names {
		if ref := workload.ServiceScaleKind.Ref(w.Namespace, name); !isTaken(ref) {
			labels, annotations := tools.HelmOwnership(w)
			created := &workload.ServiceScale{Meta: workload.Meta{Ref: ref, Labels: labels}, Annotations: annotations, Spec: v1alpha1.ServiceScaleSpec{TargetRef: w.TargetRef()}}
			return withTargetUID(created, w), nil
		}
	}
	return nil, fmt.Errorf("the ServiceScale names %s are taken; write a manifest with another and use \"apply -f\"", text.List(names))
}

// Then returns one edit that creates the ServiceScale with a further intent, for a dry run of both.
func (a *Adoption) Then(name string, in v1alpha1.Intent, opts Options) (*Edit, error) {
	e, err := Set(a.InitialSpec.view, a.InitialSpec.After, name, in, opts)
	if err != nil {
		return nil, err
	}
	e.Before, e.Result.Warnings = nil, slices.Concat(a.Result.Warnings, e.Result.Warnings)
	if !e.IsWithheld() {
		e.Result.Note(a.Describe(e.After))
	}
	return e, nil
}

// Preview is the result of the adoption, without carrying it out.
func (a *Adoption) Preview() Result {
	r := a.Result
	if a.InitialSpec != nil {
		p := a.InitialSpec.Plan(a.InitialSpec.After)
		if p.Describe(&r); !p.DescribeBlocker(&r) {
			r.Outcome = OutcomePlanned
		}
		a.Conclude(&r, a.InitialSpec.After)
	}
	return r
}

// Conclude says what was stored. Other intents may give another count, which is not adoption's to write.
func (a *Adoption) Conclude(r *Result, stored *workload.ServiceScale) {
	if !a.Raises {
		r.To = r.From
	}
	if r.Note(a.Describe(stored)); a.Autoscaler != nil {
		noteRepointed(r, a.Autoscaler, stored.Ref, v1alpha1.APIVersion, &a.InitialSpec.opts)
	}
}

// Describe is the sentence that says that the workload is adopted, and how.
func (a *Adoption) Describe(stored *workload.ServiceScale) string {
	how := "with its size recorded as the intent " + a.InitialSpec.Writer
	if a.DirectAutoscaler != nil {
		how = "with " + a.DirectAutoscaler.Title() + " left in charge"
	}
	return fmt.Sprintf("%s as ServiceScale %s, %s", a.InitialSpec.opts.tense("adopted", "it would be adopted"), stored.Name, how)
}

// LeavesIntentToChart reports that the seed must have no owner, or a chart that takes
// the ServiceScale over by server-side apply would conflict with it.
func (a *Adoption) LeavesIntentToChart() bool {
	entry := tools.Helm.EntryOn(a.InitialSpec.view.Workload(a.InitialSpec.After.Target()))
	return a.InitialSpec.Before == nil && a.InitialSpec.Writer == v1alpha1.IntentSteady && entry != nil && entry.ServerSide
}

func noteRepointed(r *Result, a *workload.Autoscaler, to workload.Ref, apiVersion string, opts *Options) {
	if tools.CanRepoint(a) {
		r.Note(fmt.Sprintf("%s %s %s, so change its manifest to match", a.Title(), opts.tense("now targets", "would target"), to))
	} else {
		r.Warn(a.Title() + " is unchanged: set its spec.scaleTargetRef to " + workload.DescribeTarget(v1alpha1.TargetRef{APIVersion: apiVersion, Kind: to.Kind, Name: to.Name}))
	}
}
