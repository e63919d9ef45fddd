// Package heal repairs the ReplicaSet annotations that block a Deployment or an
// Argo Rollout. It changes nothing else, and only what the workload's own
// controller will not fix by itself.
package heal

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Options qualify a repair.
type Options struct {
	// AllowDowntime permits releasing a rollout that stops every pod: a Recreate
	// one, or a rolling update whose maxUnavailable covers them all.
	AllowDowntime bool
	// ServerDryRun makes Apply send its patches as dry runs, which the server checks and does not store.
	ServerDryRun bool
}

// Outcome is what became of a repair.
type Outcome string

// The values of Outcome.
const (
	// Planned has Patches that have not been written.
	Planned Outcome = "Planned"
	// Healed has Patches that were written, after which the drift was seen to be gone.
	Healed Outcome = "Healed"
	// Skipped has Patches if they were withheld, and none if none are needed.
	Skipped Outcome = "Skipped"
	// Failed has its cause in Err.
	Failed Outcome = "Failed"
)

// Repair is what was or would be done to one Deployment or Rollout.
type Repair struct {
	metav1.TypeMeta `json:",inline"`
	inspect.Subject `json:",inline"`

	// Drift is the state before the repair.
	Drift inspect.Drift `json:"drift"`
	// Patches are sorted by ReplicaSet.
	Patches []Patch `json:"patches"`
	// Releases describes the waiting change that the repair lets roll out.
	Releases string `json:"releases,omitempty"`
	// Remains says what else is needed, if the repair is only partial.
	Remains string  `json:"remains,omitempty"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fix is a next command, if there is one, quoted for a POSIX shell.
	Fix string `json:"fix,omitempty"`
	// Err is the cause when Outcome is Failed.
	Err error `json:"-"`
}

// Patch sets annotations on one ReplicaSet.
type Patch struct {
	ReplicaSet  string            `json:"replicaSet"`
	Annotations map[string]string `json:"annotations"`
	// Before holds the old values of those annotations that the ReplicaSet had.
	Before map[string]string `json:"before,omitempty"`
}

// Plan returns a Repair for each of the snapshot's Deployments and Rollouts that is not
// clean, or that is left to another controller. One whose ReplicaSets were not
// read is Failed, with drift Unknown.
func Plan(snap *snapshot.Snapshot, opts Options) []Repair {
	repairs := []Repair{}
	for _, ref := range snap.Workloads() {
		w := snap.Workload(ref)
		if w == nil || !workload.MayDrift(ref) {
			continue
		}
		diagnosis := drift.Diagnose(snap, w)
		if diagnosis.Verdict != drift.Clean || diagnosis.LeftAlone {
			repairs = append(repairs, planRepair(snap, w, diagnosis, opts))
		}
	}
	return repairs
}

// newRepair returns a Repair that is Skipped and has no patches.
func newRepair(inv *inventory.Inventory, ref workload.Ref, verdict drift.Verdict) Repair {
	return Repair{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "Repair"},
		Subject:  inv.Subject(ref),
		Drift:    inspect.Drift(verdict),
		Patches:  []Patch{},
		Outcome:  Skipped,
	}
}

// planRepair decides what to do about a workload's diagnosis. The Repair is Planned only if its patches are to be written.
func planRepair(inv *inventory.Inventory, w *workload.Workload, diagnosis drift.Diagnosis, opts Options) Repair {
	repair := newRepair(inv, w.Ref, diagnosis.Verdict)
	if diagnosis.Verdict == drift.Unknown {
		repair.fail(unknownDriftError(inv))
		return repair
	}
	if why := whyNoPatchIsNeeded(w, diagnosis); why != "" {
		repair.Message = why
		return repair
	}
	repair.Patches = patchesOf(diagnosis)
	repair.Releases = diagnosis.Waiting
	if downtime := describeDowntime(diagnosis); downtime != "" && !opts.AllowDowntime {
		repair.Message = downtime + ". To go ahead, add --allow-downtime"
		repair.Fix = inv.Origin().PluginCommand("heal", w.Ref, "--allow-downtime")
		return repair
	}
	repair.Outcome = Planned
	repair.Remains = diagnosis.Remains
	repair.Message = diagnosis.Why + diagnosis.Risk()
	return repair
}

// whyNoPatchIsNeeded returns the message for a workload that has nothing to repair. It is empty for any other.
func whyNoPatchIsNeeded(w *workload.Workload, diagnosis drift.Diagnosis) string {
	switch {
	case diagnosis.Verdict == drift.Transient, diagnosis.LeftAlone:
		return "left alone: " + diagnosis.Why
	case diagnosis.Verdict == drift.Clean:
		return "it has no drift now"
	case w.Deleting:
		return "left alone: it is being deleted"
	}
	return ""
}

// describeDowntime says why a repair may stop every pod, and so needs AllowDowntime. It is empty for a repair that does not.
func describeDowntime(diagnosis drift.Diagnosis) string {
	switch {
	case diagnosis.Downtime:
		return "its strategy is Recreate, so releasing " + diagnosis.Waiting + " stops every pod first"
	case diagnosis.MayStopAll:
		return "its maxUnavailable covers every pod, so releasing " + diagnosis.Waiting + " may stop them all at once"
	}
	return ""
}

// patchesOf returns a diagnosis's patches as a Repair shows them, with the values that they replace.
func patchesOf(diagnosis drift.Diagnosis) []Patch {
	patches := make([]Patch, len(diagnosis.Patches))
	for i, patch := range diagnosis.Patches {
		before := map[string]string{}
		for key := range patch.Annotations {
			if value := patch.ReplicaSet.RevisionAnnotations.Annotation(key); value != "" {
				before[key] = value
			}
		}
		patches[i] = Patch{ReplicaSet: patch.ReplicaSet.Name, Annotations: patch.Annotations, Before: before}
	}
	return patches
}

// unknownDriftError says why a workload's ReplicaSets were not read.
func unknownDriftError(inv *inventory.Inventory) error {
	if why, ok := inv.WhyUnread(workload.ReplicaSet); ok && inv.Origin().Live {
		return fmt.Errorf("drift is unknown: cannot list replicasets: %s", why)
	}
	return errors.New("drift is unknown: the files lack its ReplicaSets; " + inv.FullDumpAdvice())
}

// fail makes the repair Failed, with the error for its message.
func (r *Repair) fail(err error) {
	r.Outcome = Failed
	r.Err = err
	r.Message = err.Error()
}
