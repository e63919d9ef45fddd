// Package override lists the intents that lie over a workload's normal size, each with the count
// that the workload would have without it. That count comes from the plan that "unset" carries out.
package override

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Override is one intent of a workload, other than steady. Its text comes from the cluster unescaped.
type Override struct {
	metav1.TypeMeta   `json:",inline"`
	inventory.Subject `json:",inline"`

	Name   string          `json:"name"`
	Intent v1alpha1.Intent `json:"intent"`
	// Replicas is the count now, and Without the count once this intent alone has ended. Each is nil if it is not known.
	Replicas *int32 `json:"replicas,omitempty"`
	Without  *int32 `json:"without,omitempty"`
	// Bounds is set if an autoscaler targets the workload.
	Bounds *Bounds `json:"bounds,omitempty"`

	// State is empty if the ServiceScale is not understood. It is Expired only while the intent's size is still in place.
	State intent.State `json:"state,omitempty"`
	// By names the intent or bound that overrides or limits it.
	By        string `json:"by,omitempty"`
	Suspended bool   `json:"suspended,omitempty"`
	// Unmet is set while the count, or the autoscaler's bounds, go against the intent.
	Unmet bool `json:"unmet,omitempty"`
	// Withheld is the reason for which "unset" would not write the count, such as "OverwriteWithheld".
	Withheld string `json:"withheld,omitempty"`
	// Notes say what the counts do not show.
	Notes []string `json:"notes,omitempty"`

	// Manager is the field manager of the intent, and Time when that last wrote the ServiceScale.
	Manager string    `json:"manager,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// Bounds are an autoscaler's minimum and maximum, now and once the intent has ended.
type Bounds struct {
	Autoscaler string `json:"autoscaler"`
	Current    Range  `json:"current"`
	Without    Range  `json:"without"`
}

// Range is from a minimum to a maximum.
type Range struct {
	Min int32 `json:"min"`
	Max int32 `json:"max"`
}

// Of returns a workload's overrides, by name: each intent in force other than steady, and
// each that has expired and still holds the workload.
func Of(inv *inventory.Inventory, ref workload.Ref) []Override {
	serviceScale := inv.ServiceScale(ref)
	if serviceScale == nil {
		return nil
	}
	names := intent.OtherThanSteady(serviceScale.Spec)
	if len(names) == 0 {
		return nil
	}
	present := presentPlan(inv, serviceScale)
	var overrides []Override
	for _, name := range names {
		hasExpired := intent.HasExpired(serviceScale.Spec.Intents[name], inv.Now())
		if !hasExpired || outlastsExpiry(present, name) {
			overrides = append(overrides, describe(present, name))
		}
	}
	return overrides
}

// presentPlan returns what a reconcile would do to a ServiceScale's workload now.
func presentPlan(inv *inventory.Inventory, serviceScale *workload.ServiceScale) *plan.Plan {
	return plan.New(inv.Subset(serviceScale.Target()), serviceScale, plan.Options{DryRun: true})
}

// describe returns the override for one intent of a plan's ServiceScale.
func describe(present *plan.Plan, name string) Override {
	serviceScale := present.ServiceScale
	step, _ := present.Resolution.Step(name)
	by, _ := writer.OfStoredIntent(present.View, serviceScale, name)
	o := Override{
		TypeMeta:  metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleIntent"},
		Subject:   present.View.Subject(serviceScale.Target()),
		Name:      name,
		Intent:    serviceScale.Spec.Intents[name],
		State:     step.State,
		By:        step.By,
		Suspended: serviceScale.Spec.Suspend,
		Manager:   by.Manager,
		Time:      by.Time.UTC(),
	}
	if present.Target != nil {
		o.Replicas = new(present.Target.Replicas)
	}
	o.Unmet = o.isUnmet(present)
	o.fillEnd(present)
	if why := o.describePresent(present); why != "" {
		o.Notes = slices.Insert(o.Notes, 0, why)
	}
	return o
}

// isUnmet reports whether the workload goes against the intent. A count that a person raised still meets a floor.
func (o *Override) isUnmet(present *plan.Plan) bool {
	hasNoSay := o.State == intent.Overridden || o.State == intent.Expired
	if hasNoSay || !present.IsOutOfSync(present.Target) {
		return false
	}
	live := present.Target.Replicas
	given := present.Resolution.Count
	switch {
	case present.BoundsPlan != nil && !present.BoundsPlan.HasWantedBounds():
		return true
	case o.Intent.AtLeast != nil:
		return live < min(*o.Intent.AtLeast, given)
	case o.Intent.AtMost != nil:
		return live > max(*o.Intent.AtMost, given)
	}
	return true
}

// describePresent says why the workload does not have what the intent asks, or still has it. It is empty if all is as usual.
func (o *Override) describePresent(present *plan.Plan) string {
	switch {
	case o.Suspended:
		return "Nothing writes the count until the ServiceScale is resumed."
	case o.State == intent.Expired:
		return "It has expired, but still holds the workload."
	case o.Name == v1alpha1.IntentAutoscaler && present.Repointed != nil:
		return "An autoscaler writes this intent, and cannot work without it."
	case present.IsOutOfSync(present.Target):
		return sentence(present.DescribeDifference(present.Target))
	}
	return ""
}

// fillEnd fills in what "unset" would make of the workload.
func (o *Override) fillEnd(present *plan.Plan) {
	if err := present.ServiceScale.CheckUnderstood(); err != nil {
		o.note(sentence(err.Error()))
		return
	}
	edit, err := plan.Unset(present.View, present.ServiceScale, o.Name, plan.Options{DryRun: true})
	if err != nil {
		o.note(sentence(err.Error()))
		return
	}
	result := edit.Preview()
	after := edit.Plan(edit.After)
	o.Without = result.To
	o.Bounds = boundsOf(present.BoundsPlan, after.BoundsPlan)
	if result.GoesAhead() {
		return
	}
	o.Withheld = result.Reason
	kept, isKept := personsCount(after)
	harms := edit.Harms()
	remedied := slices.IndexFunc(harms, func(harm plan.Harm) bool { return harm.Remedy != "" })
	switch {
	case remedied >= 0:
		// The safe way is all that a handover needs. unset itself names the flags.
		o.note(sentence(text.Sentences("it cannot end yet, because "+harms[remedied].Description, harms[remedied].Remedy)))
	case isKept:
		o.Without = &kept
		o.note(fmt.Sprintf("Someone else set %d, and unset keeps that. With --overwrite it goes to %d.", kept, after.Resolution.Count))
	case len(harms) > 0:
		// The edit and the resize after it may each name the same harm, so one description is given.
		harm := harms[len(harms)-1]
		o.note(fmt.Sprintf("Ending it takes %s, because %s.", text.List(harms.Flags()), harm.Description))
	case !o.Suspended:
		o.note("On unset, " + result.Summary() + ".")
	}
}

// personsCount returns the count that a person gave the workload, if that is what a plan leaves it at.
func personsCount(p *plan.Plan) (count int32, isKept bool) {
	if p.Target == nil || p.Resolution.Err != nil {
		return 0, false
	}
	if p.Blocker == nil {
		// The plan goes down only as far as a person had raised the workload.
		return p.Count(), p.Count() != p.Resolution.Count
	}
	isPersons := p.SetBy.IsPerson() || p.RaisedTo != nil
	return p.Target.Replicas, isPersons && p.Blocker.Reason == plan.ReasonOverwrite
}

// boundsOf returns an autoscaler's bounds now and after an edit, or nil if either is not known.
func boundsOf(present, after *bounds.Plan) *Bounds {
	if present == nil || after == nil || present.Err != nil {
		return nil
	}
	return &Bounds{Autoscaler: present.Autoscaler.Title(), Current: Range(present.Current()), Without: Range(after.Wanted)}
}

func (o *Override) note(sentence string) { o.Notes = append(o.Notes, sentence) }
