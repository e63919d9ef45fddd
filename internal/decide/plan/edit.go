package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Edit is a change of a ServiceScale that has been checked.
type Edit struct {
	intent.Edit
	// Before is nil if the ServiceScale is to be created. After is as it will be stored.
	Before, After *workload.ServiceScale
	// Writer names the field manager: the intent, or the verb if there is no single one.
	Writer string
	// WasAtRest reports that the edit lays intents on a ServiceScale that is at rest.
	WasAtRest bool
	// SettlesFirst reports that this is brought up to date first, as a reconcile would have done.
	// FollowedNote says so if that moves its steady.
	SettlesFirst bool
	FollowedNote string
	// Result holds what is known before any write. If it is Skipped, nothing may be stored.
	Result Result

	view *inventory.Inventory
	opts Options
	// changed are the intents whose effect is worth a note.
	changed map[string]v1alpha1.Intent
	// refusal is set if the edit must not be stored, and harms are the causes that flags would remove.
	refusal *Progress
	harms   Harms
	// repoints is the HPA that is to target the ServiceScale by the time that the count is written.
	repoints *workload.Autoscaler
}

// Set replaces one intent whole. It rejects one that would be ignored, tie with
// another baseline, or give too large a count.
func Set(view *inventory.Inventory, stored *workload.ServiceScale, name string, in v1alpha1.Intent, opts Options) (*Edit, error) {
	e := &Edit{Edit: intent.Set(name, in), Before: stored, Writer: name, view: view, opts: opts}
	e.changed = e.Set
	if err := cmp.Or(intent.Validate(name, in), checkExpiry(name, in)); err != nil {
		return nil, err
	}
	if err := checkIntent(view, name, stored, e.Apply(stored.Spec)); err != nil {
		return nil, err
	}
	return e, e.check()
}

// Unset removes one intent, even if it is already gone.
func Unset(view *inventory.Inventory, stored *workload.ServiceScale, name string, opts Options) (*Edit, error) {
	e := &Edit{Edit: intent.Unset(name), Before: stored, Writer: name, view: view, opts: opts}
	if err := cmp.Or(intent.ValidateName(name), e.check()); err != nil {
		return nil, err
	}
	if _, ok := stored.Spec.Intents[name]; !ok {
		e.Result.Note("there was no intent " + name)
	}
	if name == v1alpha1.IntentAutoscaler && len(view.Autoscalers(stored.Ref)) > 0 {
		e.Result.Warn("an autoscaler still targets the ServiceScale and cannot work without this intent, so each reconcile seeds it again")
	}
	return e, nil
}

// Suspend sets or clears spec.suspend.
func Suspend(view *inventory.Inventory, stored *workload.ServiceScale, suspend bool, opts Options) (*Edit, error) {
	e := &Edit{Edit: intent.Edit{Suspend: &suspend}, Before: stored, Writer: "suspend", view: view, opts: opts}
	return e, e.check()
}

// check works out After, unless the ServiceScale is new, and all that is to be said of it.
func (e *Edit) check() error {
	e.storeConsent()
	e.IfSameAuthors = len(e.Set) > 0 && !e.opts.Overwrite
	before := e.Before
	if before == nil {
		e.After = e.After.WithSpec(e.Apply(e.After.Spec))
	} else {
		e.Result = NewResult(e.view, before.Target())
		before = e.startFromRest()
		e.accountForFailovers(before)
		e.After = before.WithEdit(e.Edit)
		e.After.Writers = maps.Clone(before.Writers)
		maps.DeleteFunc(e.After.Writers, func(name string, _ workload.FieldOwner) bool { _, set := e.Set[name]; return set })
		e.storeConsentOfEdit()
	}
	warnOfNeighbours(&e.Result, e.view.Workload(e.After.Target()))
	e.warnOfChart()
	if err := intent.ValidateSpec(e.After.Spec); err != nil {
		return err
	}
	was, will := intent.Resolution{Err: intent.ErrNoBaseline}, resolve(e.view, e.After)
	if before != nil {
		was = resolve(e.view, before)
	}
	if errors.Is(will.Err, intent.ErrTooLarge) && !errors.Is(was.Err, intent.ErrTooLarge) {
		return fmt.Errorf("%w; nothing was written", will.Err)
	}
	e.checkDataLoss(before)
	return nil
}

func resolve(view *inventory.Inventory, serviceScale *workload.ServiceScale) intent.Resolution {
	return bounds.Decide(view, serviceScale, view.Now()).Resolution
}

// Plan is the decision for the target once the edit is stored, without a new read.
func (e *Edit) Plan(stored *workload.ServiceScale) *Plan {
	view, opts := e.view.Subset(stored.Target()), e.opts
	view.Put(stored)
	if e.repoints != nil {
		repointed := *e.repoints
		repointed.Target = stored.Ref
		view.Put(&repointed)
	}
	if opts.Defer {
		// It is a prediction of what the controller will do.
		opts = Options{DryRun: true, Defer: true, isStored: !opts.DryRun, isDenied: opts.isDenied}
	}
	return New(view, stored, opts)
}

// Preview is the result of the edit and the reconcile after it, with neither carried out.
func (e *Edit) Preview() Result {
	r := e.Result
	if !e.IsWithheld() {
		e.PreviewStored(&r, e.After)
	}
	return r
}

// PreviewStored is the result of an edit whose target is not written: in a dry
// run, or because that is left to the controller.
func (e *Edit) PreviewStored(r *Result, stored *workload.ServiceScale) {
	p := e.Plan(stored)
	r.Note(e.FollowedNote)
	p.Preview(r)
	differs := e.Before == nil || !equality.Semantic.DeepEqual(e.After.Spec, e.Before.Spec)
	switch {
	case r.Outcome == OutcomeSkipped, p.Blocker != nil:
	case e.opts.Defer && !e.opts.DryRun:
		r.Outcome = OutcomeDeferred
		r.Note(e.Saved() + " and awaits the controller")
	case e.opts.Defer:
		r.Note(e.Saved() + " and left to the controller")
		fallthrough
	default:
		if differs {
			r.Outcome = OutcomePlanned
		}
	}
	e.Conclude(r, p)
}

// Conclude adds what the writer of the edit may not expect of the reconcile after it.
func (e *Edit) Conclude(r *Result, p *Plan) {
	switch suspends := e.Before != nil && len(e.Set) == 0 && e.Suspend != nil && *e.Suspend; {
	case suspends && r.Reason == ReasonSuspended:
		// That nothing is written is what was asked for.
		if r.Outcome, r.To = OutcomeUnchanged, r.From; e.opts.DryRun && !e.Before.Spec.Suspend {
			r.Outcome = OutcomePlanned
		}
		r.Notes = []string{e.opts.tense("suspended", "it would be suspended") + ", with its intents kept; the count is then left alone until it is resumed"}
	case r.Outcome == OutcomeSkipped && !e.opts.DryRun:
		r.Notes = slices.Insert(slices.Clone(r.Notes), 0, e.Saved())
	}
	p.warnOfKEDA(r)
	noteEffects(r, p, e.changed)
}

// PreviewDenied is PreviewStored for someone who turns out not to be allowed to write the target.
func (e *Edit) PreviewDenied(r *Result, stored *workload.ServiceScale) {
	e.opts.Defer, e.opts.isDenied = true, true
	e.PreviewStored(r, stored)
	r.Note("you may not scale " + stored.Target().String() + " yourself")
}

// CheckStored fails if admission changed what an edit asks.
func CheckStored(stored *workload.ServiceScale, sent intent.Edit) error {
	want := sent.Apply(stored.Spec)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(sent.Set)), sent.Unset) {
		got, asked := stored.Spec.Intents[name], intent.AsStored(want.Intents[name])
		if asked.AllowDataLoss && !got.AllowDataLoss {
			return fmt.Errorf("intent %s of %s was stored without its consent to data loss, so the workload was not written; run install to upgrade the CRD, then run this again", name, stored.Ref)
		}
		if got.Reason = asked.Reason; !intent.Equal(got, asked) {
			change := fmt.Sprintf("from %s to %s", intent.Describe(asked), intent.Describe(got))
			if intent.Describe(got) == intent.Describe(asked) {
				change = "in its priority or expiry"
			}
			return fmt.Errorf("admission changed intent %s of %s %s; the workload was not written, but a controller will act on that", name, stored.Ref, change)
		}
	}
	if want.Suspend != stored.Spec.Suspend || !ptr.Equal(want.MinReplicas, stored.Spec.MinReplicas) || !ptr.Equal(want.MaxReplicas, stored.Spec.MaxReplicas) {
		return fmt.Errorf("admission changed the suspend, minReplicas or maxReplicas that was sent to %s", stored.Ref)
	}
	return stored.CheckUnderstood()
}

// Saved says that the edit stands, whatever became of the target.
func (e *Edit) Saved() string {
	what := "the change"
	if len(e.Set) == 1 {
		what = "the intent"
	}
	return what + e.opts.tense(" is saved", " would be saved")
}
