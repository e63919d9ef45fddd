package screen

import (
	"errors"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// fieldsForFlags rewords the advice of "set" for someone who has filled in the form.
var fieldsForFlags = strings.NewReplacer(
	"Leave out --for and end it with unset", "Leave For empty and end it with u",
	"Leave out --for", "Leave For empty",
	"another name with --intent", "another Name",
	"with --replicas first", "that asks for replicas first",
	"Use --pin ", "Use pin ",
	"Use --replicas ", "Use replicas ",
	" --priority ", " with the Priority ",
	", --at-least ", ", at least ",
	", or --intent ", ", or the Name ",
)

// nameFields makes the refusal of a set name the form's fields in place of flags.
func (r *result) nameFields() {
	for i, note := range r.change.Notes {
		r.change.Notes[i] = fieldsForFlags.Replace(note)
	}
	if err := r.change.Err; err != nil {
		r.change.Err = errors.New(fieldsForFlags.Replace(err.Error()))
	}
}

// offerUnsetKey suggests the key in place of a command that only removes an intent of the workload.
func (r *result) offerUnsetKey(snap *inventory.Inventory, ref workload.Ref) {
	serviceScale := snap.ServiceScale(ref)
	if serviceScale == nil {
		return
	}
	for name := range serviceScale.Spec.Intents {
		if r.fix == snap.Origin().PluginCommand("unset", ref, "--intent", name) {
			r.fix = ""
			r.notes = append(r.notes, "Close this, and press u to unset intent "+name+".")
			return
		}
	}
}

// warnOfPodsLeft says after a stop that pods may be left, and suggests the command that waits for them to go.
func (r *result) warnOfPodsLeft(origin inventory.Origin) {
	change := r.change
	isCarriedOut := change.Outcome == apply.Scaled || change.Outcome == apply.Unchanged
	if !isCarriedOut || !ptr.Equal(change.To, new(int32(0))) {
		return
	}
	r.notes = append(r.notes, "This has not waited for the pods to go, so some may still be running.")
	// Only an adopted workload can be waited for.
	if len(change.Intents) > 0 {
		r.fix = origin.PluginCommand("wait", change.Ref())
	}
}
