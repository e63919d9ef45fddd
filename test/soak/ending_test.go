package soak

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These come once the faults have stopped. Few random scripts get as far by themselves.

// finish may have a person's count outgrown, and then ends the intents if the schedule says so.
func (r *trial) finish() {
	d := newDice(r.seed, 102)
	w := &writer{dice: d, schedule: r.schedule}
	orchestrator := r.newActor()
	if r.faults[scaledByHand] && d.oneIn(2) {
		r.outgrowPerson(w, orchestrator)
	}
	if r.faults[scaleRecreated] && r.hasAPI && d.oneIn(2) {
		r.deleteUnderPin(orchestrator)
	}
	if r.dbHasClaims && r.faults[manifestApplied] {
		r.deployOverPin(d, orchestrator)
	}
	if !r.endsIntents {
		return
	}
	for _, target := range r.adopted() {
		for _, name := range []string{onCallIntent, eventIntent} {
			flags := pick(d, "", "", overwrite, " --reconcile=false") + allowDataLoss
			if _, isStored := r.latestScale(target).Spec.Intents[name]; isStored {
				orchestrator.perform(unset(target, name, flags))
			}
		}
	}
}

// outgrowPerson has a person raise web under a pin, and a larger pin take it past that and end.
func (r *trial) outgrowPerson(w *writer, orchestrator *actor) {
	pin := func(count int32, flags string) {
		in := v1alpha1.Intent{Replicas: &count, Priority: pinPriority, Reason: "outgrow"}
		orchestrator.perform(set(web, onCallIntent, in, fmt.Sprintf("--pin=%d%s", count, flags), 0))
	}
	pin(1, overwrite)
	r.scaleByHand(w.dice, web, pick[int32](w.dice, 3, 4), "")
	pin(5, "")
	orchestrator.perform(unset(web, onCallIntent, pick(w.dice, "", " --reconcile=false")))
}

// deleteUnderPin deletes the ServiceScale of api while it has moved the bounds, and creates it again once the controller has restored them.
func (r *trial) deleteUnderPin(orchestrator *actor) {
	pin := v1alpha1.Intent{Replicas: new(int32(3)), Priority: pinPriority, Reason: "orphan"}
	orchestrator.perform(set(api, onCallIntent, pin, "--pin=3"+overwrite, 0))
	r.remove("servicescale", api)
	rig.Eventually(r.t, func() error {
		hpa, err := r.ns.Resource("hpa").Get(r.t.Context(), api, metav1.GetOptions{})
		if err == nil && hpa.GetAnnotations()[v1alpha1.BoundsAnnotation] != "" {
			return errors.New("the controller has not restored the bounds of api")
		}
		return err
	})
	r.createScale(api)
}

// deployOverPin has a deploy grow db past a pin that has no consent, so that going back to the pin would delete claims.
func (r *trial) deployOverPin(d dice, orchestrator *actor) {
	pin := v1alpha1.Intent{Replicas: new(int32(2)), Priority: pinPriority, Reason: "consent"}
	orchestrator.perform(set(db, onCallIntent, pin, "--pin=2"+overwrite+allowDataLoss, 0))
	pin.Reason = "no-consent"
	orchestrator.perform(set(db, onCallIntent, pin, "--pin=2"+overwrite, 0))
	r.deploy(d, db, types.MergePatchType, "3")
}

// scaleAtRest has the owners of each workload that is at rest give it a new count. It reports whether there was one.
func (r *trial) scaleAtRest() (hasScaled bool) {
	d := newDice(r.seed, 103)
	for _, target := range []string{web, db} {
		if !meta.IsStatusConditionTrue(r.latestScale(target).Status.Conditions, v1alpha1.ConditionAtRest) {
			continue
		}
		switch d.IntN(3) {
		case 0:
			r.deploy(d, target, types.MergePatchType, pick(d, "2", "3", "4"))
		case 1:
			r.scaleByHand(d, target, pick[int32](d, 0, 1, 3, 4), "")
		default:
			r.scaleByHand(d, target, pick[int32](d, 1, 3), breakGlassManager)
		}
		r.seen.add(seenScalesAtRest, 1)
		hasScaled = true
	}
	return hasScaled
}

// latestScale returns the last version of a ServiceScale that has been recorded.
func (r *trial) latestScale(name string) history.Object {
	for _, o := range slices.Backward(r.objects()) {
		if o.Kind == history.ServiceScale && o.Name == name {
			return o
		}
	}
	return history.Object{}
}
