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

// AdoptOptions qualify an adoption.
type AdoptOptions struct {
	// Autoscaler points the workload's autoscaler at the ServiceScale, and stores the
	// autoscaler intent in place of steady.
	Autoscaler bool
	// Confirmed goes ahead although autoscalers could not be read.
	Confirmed bool
	DryRun    bool
}

// Adoption puts a workload under a ServiceScale at its present size.
type Adoption struct {
	// InitialSpec is the edit that records the size; nil if the workload is adopted already.
	InitialSpec *Edit
	// Raises reports that the adoption resizes the workload after all: up to the minimum of an autoscaler
	// that is repointed, or into the own bounds of one that an earlier ServiceScale had left moved.
	Raises bool
	// DirectAutoscaler is the autoscaler that stays in charge of the workload, if there is one.
	DirectAutoscaler *workload.Autoscaler
	// Autoscaler, if any, is to be pointed at the ServiceScale.
	Autoscaler *workload.Autoscaler
	Result     Result
}

// Adopt plans an adoption. stored is the workload's ServiceScale, if it has one.
// isTaken reports whether another workload's ServiceScale has a name.
func Adopt(
	view *inventory.Inventory, ref workload.Ref, stored *workload.ServiceScale, isTaken func(workload.Ref) bool, opts AdoptOptions,
) (*Adoption, error) {
	w := view.Workload(ref)
	a := &Adoption{Result: NewResult(view, ref)}
	warnOfRevertingTools(&a.Result, w)
	warnOfClaims(&a.Result, w)

	autoscalers := view.Autoscalers(ref)
	repoints := opts.Autoscaler && len(autoscalers) > 0
	if stored != nil && !repoints {
		a.fillAlreadyAdopted(view, stored, opts)
		return a, nil
	}
	if err := checkAdoptable(view, ref, autoscalers, opts); err != nil {
		return nil, err
	}

	a.InitialSpec = &Edit{Before: stored, view: view, opts: Options{DryRun: opts.DryRun}}
	if err := a.chooseFirstIntent(w, autoscalers, opts); err != nil {
		return nil, err
	}
	if stored == nil {
		created, err := newServiceScale(w, isTaken)
		if err != nil {
			return nil, err
		}
		stored = created
	}
	a.InitialSpec.After = stored.WithSpec(a.InitialSpec.Apply(stored.Spec))

	if a.DirectAutoscaler != nil {
		// Only bounds that an earlier ServiceScale left behind can make it resize.
		a.Raises = a.InitialSpec.Plan(a.InitialSpec.After).Resizes()
	}
	if a.Autoscaler != nil {
		a.warnOfBaselineUnderAutoscaler(view, ref)
	}
	return a, nil
}

// fillAlreadyAdopted fills in the Result for a workload that has its ServiceScale already, and keeps its count.
func (a *Adoption) fillAlreadyAdopted(view *inventory.Inventory, stored *workload.ServiceScale, opts AdoptOptions) {
	New(view, stored, Options{}).FillResult(&a.Result)
	a.Result.To = a.Result.From
	a.Result.Note("it is already under ServiceScale " + stored.Name)
	if opts.Autoscaler && !hasAutoscalerIntent(stored) {
		a.Result.Warn("no autoscaler targets it, so --autoscaler changes nothing")
	}
}

// checkAdoptable fails unless the workload exists, may be written, and is known to have at most one autoscaler.
func checkAdoptable(view *inventory.Inventory, ref workload.Ref, autoscalers []*workload.Autoscaler, opts AdoptOptions) error {
	if why := WhyUnscalable(view, ref); why != "" {
		return errors.New(why)
	}
	if w := view.Workload(ref); w == nil || w.Deleting {
		return errors.New("it does not exist, is being deleted or could not be read")
	}
	if why, isUnread := view.WhyUnread(workload.HPAKind); isUnread && !opts.Confirmed {
		return fmt.Errorf("cannot tell whether it is autoscaled, because HPAs could not be read (%s). "+
			"If it is not, run adopt with --yes", why)
	}
	if len(autoscalers) > 1 {
		return fmt.Errorf("%s all size it. Keep one, then adopt it", text.Few(writer.Titles(autoscalers)))
	}
	return nil
}

// chooseFirstIntent gives the InitialSpec the intent that keeps the workload at its size: the autoscaler
// intent for "adopt --autoscaler", none if a direct autoscaler stays in charge, and otherwise a recorded steady.
func (a *Adoption) chooseFirstIntent(w *workload.Workload, autoscalers []*workload.Autoscaler, opts AdoptOptions) error {
	var autoscaler *workload.Autoscaler
	if len(autoscalers) > 0 {
		autoscaler = autoscalers[0]
	}
	switch {
	case opts.Autoscaler:
		return a.planRepointing(w, autoscaler)
	case autoscaler != nil:
		a.DirectAutoscaler = autoscaler
		a.InitialSpec.Writer = "adopt"
	default:
		a.InitialSpec.Edit = intent.Set(v1alpha1.IntentSteady, intent.Recorded(w.Replicas))
		a.InitialSpec.Writer = v1alpha1.IntentSteady
	}
	return nil
}

// newServiceScale returns a ServiceScale with no intents for a workload. It has the workload's
// name where that is free, and otherwise the name followed by the kind.
func newServiceScale(w *workload.Workload, isTaken func(workload.Ref) bool) (*workload.ServiceScale, error) {
	names := []string{w.Name, w.Name + "-" + strings.ToLower(w.Kind)}
	for _, name := range names {
		ref := workload.ServiceScaleKind.Ref(w.Namespace, name)
		if isTaken(ref) {
			continue
		}
		helmLabels, helmAnnotations := tools.HelmOwnership(w)
		created := &workload.ServiceScale{
			Meta:        workload.Meta{Ref: ref, Labels: helmLabels},
			Annotations: helmAnnotations,
			Spec:        v1alpha1.ServiceScaleSpec{TargetRef: w.TargetRef()},
		}
		return withTargetUID(created, w), nil
	}
	return nil, fmt.Errorf("the ServiceScale names %s are taken. Write a manifest with another and use \"apply -f\"", text.List(names))
}

// WithIntent returns one edit that creates the ServiceScale with a further intent, for a dry run of "set --adopt".
func (a *Adoption) WithIntent(name string, in v1alpha1.Intent, opts Options) (*Edit, error) {
	e, err := Set(a.InitialSpec.view, a.InitialSpec.After, name, in, opts)
	if err != nil {
		return nil, err
	}
	// Set took the planned ServiceScale for a stored one, but it is yet to be created.
	e.Before = nil
	e.Result.Warnings = slices.Concat(a.Result.Warnings, e.Result.Warnings)
	if !e.IsWithheld() {
		e.Result.Note(a.Describe(e.After))
	}
	return e, nil
}

// Preview returns the result of the adoption, without carrying it out.
func (a *Adoption) Preview() Result {
	result := a.Result
	if a.InitialSpec == nil {
		return result
	}
	p := a.InitialSpec.Plan(a.InitialSpec.After)
	p.FillResult(&result)
	isBlocked := p.FillBlocker(&result)
	if !isBlocked {
		result.Outcome = OutcomePlanned
	}
	a.Conclude(&result, a.InitialSpec.After)
	return result
}

// Conclude adds to the result what the adoption stored.
func (a *Adoption) Conclude(r *Result, stored *workload.ServiceScale) {
	if !a.Raises {
		// Other intents may give another count, which is not the adoption's to write.
		r.To = r.From
	}
	r.Note(a.Describe(stored))
	if a.Autoscaler != nil {
		noteNewTarget(r, a.Autoscaler, stored.Ref, v1alpha1.APIVersion, &a.InitialSpec.opts)
	}
}

// Describe returns the sentence that says that the workload is adopted, and how.
func (a *Adoption) Describe(stored *workload.ServiceScale) string {
	how := "with its size recorded as the intent " + a.InitialSpec.Writer
	if a.DirectAutoscaler != nil {
		how = "with " + a.DirectAutoscaler.Title() + " left in charge"
	}
	adopted := a.InitialSpec.opts.tense("adopted", "it would be adopted")
	return fmt.Sprintf("%s as ServiceScale %s, %s", adopted, stored.Name, how)
}

// LeavesIntentToChart reports whether the new steady must be stored with no field manager, because Helm
// applies the workload server-side. Its chart would otherwise conflict on steady if it took the ServiceScale over.
func (a *Adoption) LeavesIntentToChart() bool {
	edit := a.InitialSpec
	createsSteady := edit.Before == nil && edit.Writer == v1alpha1.IntentSteady
	helmEntry := tools.Helm.EntryOn(edit.view.Workload(edit.After.Target()))
	return createsSteady && helmEntry != nil && helmEntry.ServerSide
}
