// Package drift finds ReplicaSets whose sizing annotations disagree with their
// Deployment or Rollout, and works out the patches that are safe. docs/drift.md has the
// decision table and the harm that other patches do.
package drift

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Verdict is the state of the annotations of a workload's ReplicaSets.
type Verdict string

// The values of Verdict.
const (
	Clean     Verdict = "Clean"
	Transient Verdict = "Transient"
	Latent    Verdict = "Latent"
	Stuck     Verdict = "Stuck"
	Unknown   Verdict = "Unknown"
)

// Patch corrects annotations of one ReplicaSet.
type Patch struct {
	ReplicaSet  *workload.Workload
	Annotations map[string]string
}

// Diagnosis is a verdict with its grounds.
type Diagnosis struct {
	Verdict Verdict
	// Why gives the cause and the consequence of any verdict but Clean, and of LeftAlone.
	Why string
	// LeftAlone marks a Deployment that is Clean whatever its annotations say,
	// because another controller depends on them.
	LeftAlone bool
	// Patches, sorted by name, are set only for Stuck and Latent.
	Patches []Patch
	// Blocked reports that a rollout is held back, so that a repair or a resize
	// releases it. Unlike Stuck it holds while observedGeneration lags.
	Blocked bool
	// Waiting describes the change that is held back.
	Waiting string
	// Downtime reports that releasing the rollout stops every pod.
	Downtime bool
	// MayStopAll reports a rolling update whose own limits let all of several pods stop.
	// StopsOnlyPod reports one that stops a single pod before it starts the next.
	MayStopAll, StopsOnlyPod bool
	// Remains says what a repair leaves to be done, if it is only partial.
	Remains string
	// Lasts marks Transient drift that ends with something else, such as a pause, and not within seconds.
	Lasts bool
}

// IsSettling reports that the workload's controller is about to change the verdict.
func (d Diagnosis) IsSettling() bool { return d.Verdict == Transient && !d.Lasts }

// NeedsRepair reports whether only a patch or a resize will fix it.
func (d Diagnosis) NeedsRepair() bool {
	return d.Verdict == Stuck || d.Verdict == Latent
}

// Risk is a clause on what a repair costs or leaves undone; empty if pods keep serving and nothing is left.
func (d Diagnosis) Risk() string {
	switch {
	case d.Downtime:
		return "; with strategy Recreate, every pod stops first"
	case d.MayStopAll, d.StopsOnlyPod:
		return "; its maxUnavailable lets every pod stop at once"
	case d.Remains != "":
		return "; the repair is partial: " + d.Remains
	}
	return ""
}

// Diagnose classifies a Deployment or a Rollout of an inventory.
func Diagnose(inv *inventory.Inventory, deployment *workload.Workload) Diagnosis {
	if !inv.WasListed(workload.ReplicaSet) {
		return Diagnosis{Verdict: Unknown, Why: "its ReplicaSets could not be read"}
	}
	if LacksReplicaSets(inv, deployment) {
		return Diagnosis{Verdict: Unknown, Why: "the files lack its ReplicaSets"}
	}
	if deployment.Rollout != nil {
		return NewRolloutFamily(deployment, inv.ReplicaSets(deployment)).classify(inv.Now()).sorted()
	}
	return Classify(deployment, inv.ReplicaSets(deployment))
}

// LacksReplicaSets reports whether files have left out a Deployment's ReplicaSets.
func LacksReplicaSets(inv *inventory.Inventory, deployment *workload.Workload) bool {
	return !inv.Origin().Live && !accountForPods(deployment, inv.ReplicaSets(deployment))
}

// accountForPods is false when a Deployment has pods and no ReplicaSet has any.
func accountForPods(deployment *workload.Workload, replicaSets []*workload.Workload) bool {
	return deployment.Current == 0 || deployment.Replicas == 0 ||
		slices.ContainsFunc(replicaSets, func(rs *workload.Workload) bool { return rs.Replicas > 0 || rs.Current > 0 })
}

func (d Diagnosis) sorted() Diagnosis {
	slices.SortFunc(d.Patches, func(a, b Patch) int { return workload.CompareRefs(a.ReplicaSet.Ref, b.ReplicaSet.Ref) })
	return d
}

// MayStopAllAt reports a rolling update whose maxUnavailable covers every pod at a count. A single
// pod is left out: whoever runs one with no surge has chosen to lose it in each rollout.
func MayStopAllAt(deployment *workload.Workload, count int32) bool {
	strategy := deployment.Strategy
	if strategy == nil || strategy.Recreate || count < 2 {
		return false
	}
	return scaled(strategy.MaxUnavailable, count, false) >= int64(count)
}

// Classify applies the decision table to a Deployment and all its ReplicaSets, oldest first.
func Classify(deployment *workload.Workload, replicaSets []*workload.Workload) Diagnosis {
	family := NewFamily(deployment, replicaSets)
	d := family.classifySettled()
	if d.Verdict == Stuck {
		d.Blocked, d.Downtime, d.Waiting = true, deployment.Strategy.Recreate, family.waitingChange()
		d.MayStopAll = MayStopAllAt(deployment, deployment.Replicas)
		d.StopsOnlyPod = !d.Downtime && deployment.Replicas == 1 && family.maxUnavailable() >= 1
	}
	switch {
	case tools.IsUnderKruiseRollouts(deployment):
		d.Verdict, d.Patches, d.LeftAlone = Clean, nil, true
		d.Why = "Kruise Rollouts controls it, and needs the annotations of its ReplicaSets as they are"
	case d.Verdict != Clean && !deployment.Observed:
		// The controller needs the old annotations to share out a new count.
		d.Verdict, d.Patches = Transient, nil
		d.Why = "the Deployment controller has not seen the latest change yet"
	}
	return d.sorted()
}

func (f Family) classifySettled() Diagnosis {
	stale := slices.DeleteFunc(slices.Clone(f.Active), func(rs *workload.Workload) bool { return !f.IsStale(rs) })
	switch {
	case len(stale) > 0 && len(f.Active) == 1:
		return f.classifyOneStale(stale[0])
	case len(stale) > 0:
		return f.classifySeveralActive(stale)
	case len(f.Active) > 1 && !f.Deployment.Strategy.Recreate:
		return f.classifyMidRollout()
	}
	return Diagnosis{Verdict: Clean}
}

var resizing = Diagnosis{Verdict: Transient, Why: "the Deployment controller is resizing its ReplicaSets and will correct their annotations"}

func (f Family) classifyOneStale(rs *workload.Workload) Diagnosis {
	switch {
	case rs.Replicas != f.Deployment.Replicas:
		return resizing
	case rs == f.New() || f.Deployment.Paused:
		return f.restate(Latent, "the next rollout will never start", rs)
	}
	return f.restate(Stuck, "the rollout is blocked", rs)
}

func (f Family) classifySeveralActive(stale []*workload.Workload) Diagnosis {
	switch {
	case !f.Deployment.Strategy.Recreate || f.IsSaturated():
		return resizing
	case f.Deployment.Paused:
		return f.restate(Latent, "the rollout will be blocked when it is resumed", stale...)
	}
	return f.restate(Stuck, "the rollout and all scaling are blocked", stale...)
}

func whyStale(rs *workload.Workload, count int32, consequence string) string {
	return fmt.Sprintf("ReplicaSet %s has desired-replicas %s, not %d, so %s", rs.Name, rs.RevisionAnnotations.Desired, count, consequence)
}

// restate patches both annotations of stale ReplicaSets.
func (f Family) restate(verdict Verdict, consequence string, stale ...*workload.Workload) Diagnosis {
	d := Diagnosis{Verdict: verdict, Why: whyStale(stale[0], f.Deployment.Replicas, consequence)}
	for _, rs := range stale {
		d.Patches = append(d.Patches, Patch{ReplicaSet: rs, Annotations: map[string]string{
			workload.DesiredAnnotation: strconv.Itoa(int(f.Deployment.Replicas)),
			workload.MaxAnnotation:     strconv.FormatInt(f.Allowed(f.Deployment.Replicas), 10),
		}})
	}
	return d
}

// classifyMidRollout finds annotations that block nothing but would make the
// next scale share out its pods wrongly.
func (f Family) classifyMidRollout() Diagnosis {
	allowed := f.Allowed(f.Deployment.Replicas)
	noneHasDesired := !slices.ContainsFunc(f.Active, func(rs *workload.Workload) bool {
		_, ok := workload.ParseCount(rs.RevisionAnnotations.Desired)
		return ok
	})
	// With another total, a max that differs from allowed may be the true one.
	atAllowed := f.TotalSize() == allowed
	d := Diagnosis{Verdict: Latent}
	for _, rs := range f.Active {
		annotations := map[string]string{}
		if noted, _ := workload.ParseCount(rs.RevisionAnnotations.Max); atAllowed && noted != 0 && int64(noted) != allowed {
			annotations[workload.MaxAnnotation] = strconv.FormatInt(allowed, 10)
			d.Why = fmt.Sprintf("ReplicaSet %s has max-replicas %d but the rollout allows %d", rs.Name, noted, allowed)
		}
		if noneHasDesired {
			annotations[workload.DesiredAnnotation] = strconv.Itoa(int(f.Deployment.Replicas))
			d.Why = "no active ReplicaSet has a usable desired-replicas"
		}
		if len(annotations) > 0 {
			d.Patches = append(d.Patches, Patch{ReplicaSet: rs, Annotations: annotations})
		}
	}
	switch {
	case len(d.Patches) == 0:
		return Diagnosis{Verdict: Clean}
	case f.Deployment.Paused:
		return resizing
	}
	d.Why += ", so scaling during this rollout would leave too few pods serving"
	return d
}

// HealedReason is the reason of the Event that records a repair.
const HealedReason = "DriftHealed"
