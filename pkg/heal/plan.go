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
	// ServerDryRun has Apply send its patches as dry runs.
	ServerDryRun bool
}

// Outcome is what became of a repair.
type Outcome string

// The values of Outcome.
const (
	Planned Outcome = "Planned"
	Healed  Outcome = "Healed"
	// Skipped has Patches if they were withheld, and none if none are needed.
	Skipped Outcome = "Skipped"
	Failed  Outcome = "Failed"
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
	// Before holds the old values of those that were set.
	Before map[string]string `json:"before,omitempty"`
}

// Plan returns a Repair for each of the snapshot's Deployments and Rollouts that is not
// clean, or that is left to another controller. One whose ReplicaSets were not
// read is Failed, with drift Unknown.
func Plan(s *snapshot.Snapshot, opts Options) []Repair {
	inv := s
	repairs := []Repair{}
	for _, ref := range inv.Workloads() {
		if deployment := inv.Workload(ref); deployment != nil && workload.MayDrift(ref) {
			if d := drift.Diagnose(inv, deployment); d.Verdict != drift.Clean || d.LeftAlone {
				repairs = append(repairs, decide(inv, deployment, d, opts))
			}
		}
	}
	return repairs
}

func newRepair(inv *inventory.Inventory, ref workload.Ref, verdict drift.Verdict) Repair {
	return Repair{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "Repair"},
		Subject:  inv.Subject(ref),
		Drift:    inspect.Drift(verdict),
		Patches:  []Patch{},
		Outcome:  Skipped,
	}
}

func decide(inv *inventory.Inventory, deployment *workload.Workload, d drift.Diagnosis, opts Options) Repair {
	repair := newRepair(inv, deployment.Ref, d.Verdict)
	switch {
	case d.Verdict == drift.Unknown:
		repair.fail(unknownDrift(inv))
	case d.Verdict == drift.Transient, d.LeftAlone:
		repair.Message = "left alone: " + d.Why
	case d.Verdict == drift.Clean:
		repair.Message = "it has no drift now"
	case deployment.Deleting:
		repair.Message = "left alone: it is being deleted"
	case d.Downtime && !opts.AllowDowntime:
		repair.Patches, repair.Releases = patchesOf(d), d.Waiting
		repair.Message = "its strategy is Recreate, so releasing " + d.Waiting + " stops every pod first; to go ahead, add --allow-downtime"
		repair.Fix = inv.Origin().PluginCommand("heal", deployment.Ref, "--allow-downtime")
	case d.MayStopAll && !opts.AllowDowntime:
		repair.Patches, repair.Releases = patchesOf(d), d.Waiting
		repair.Message = "its maxUnavailable covers every pod, so releasing " + d.Waiting + " may stop them all at once; to go ahead, add --allow-downtime"
		repair.Fix = inv.Origin().PluginCommand("heal", deployment.Ref, "--allow-downtime")
	default:
		repair.Patches, repair.Releases, repair.Remains = patchesOf(d), d.Waiting, d.Remains
		repair.Outcome, repair.Message = Planned, d.Why+d.Risk()
	}
	return repair
}

func patchesOf(d drift.Diagnosis) []Patch {
	patches := make([]Patch, len(d.Patches))
	for i, p := range d.Patches {
		patches[i] = Patch{ReplicaSet: p.ReplicaSet.Name, Annotations: p.Annotations, Before: map[string]string{}}
		for key := range p.Annotations {
			if before := p.ReplicaSet.RevisionAnnotations.Annotation(key); before != "" {
				patches[i].Before[key] = before
			}
		}
	}
	return patches
}

func unknownDrift(inv *inventory.Inventory) error {
	if why, ok := inv.WhyUnread(workload.ReplicaSet); ok && inv.Origin().Live {
		return fmt.Errorf("drift is unknown: cannot list replicasets: %s", why)
	}
	return errors.New("drift is unknown: the files lack its ReplicaSets; " + inv.FullDumpAdvice())
}

func (r *Repair) fail(err error) {
	r.Outcome, r.Err, r.Message = Failed, err, err.Error()
}
