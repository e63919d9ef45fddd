// Package history judges a record of what happened in one namespace against the
// promises in docs/guarantees.md. It is pure, and shares no decision with the
// product: it imports only the API types.
package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Kind is the kind of an Object.
type Kind string

// The kinds that are recorded. A ServiceScale and an HPA have the name of their target.
const (
	ServiceScale Kind = "ServiceScale"
	Deployment   Kind = "Deployment"
	StatefulSet  Kind = "StatefulSet"
	CloneSet     Kind = "CloneSet"
	Rollout      Kind = "Rollout"
	ReplicaSet   Kind = "ReplicaSet"
	Pod          Kind = "Pod"
	HPA          Kind = "HorizontalPodAutoscaler"
	Claim        Kind = "PersistentVolumeClaim"
)

// The annotations that a repair may write.
const (
	DesiredAnnotation = "deployment.kubernetes.io/desired-replicas"
	MaxAnnotation     = "deployment.kubernetes.io/max-replicas"
	RolloutAnnotation = "rollout.argoproj.io/desired-replicas"
)

// OwnerAnnotation gets a new value with each write of an HPA by its owner, and with each deploy of a workload.
const OwnerAnnotation = "harness.test/edit"

// Bounds are an HPA's.
type Bounds struct{ Min, Max int32 }

// Object is an object as one write left it.
type Object struct {
	// Revision is etcd's, which orders the writes of all kinds.
	Revision int64
	// Seen is no earlier than the write. All times are by the API server's clock.
	Seen time.Time
	// Deleted is true for a terminating pod too.
	Deleted bool
	// ByProduct marks the product's write of a target, an HPA or a ReplicaSet.
	ByProduct bool
	// Writer is who else changed a target's count, if this write did that.
	Writer Writer
	// HasProductEntry reports one of the product's field managers in managedFields.
	HasProductEntry bool
	// found and left are the ownership of a target's count before this write and after it.
	found, left ownership

	Kind                           Kind
	Name, UID, OwnerUID            string
	Generation, ObservedGeneration int64
	Annotations                    map[string]string

	Replicas, MaxSurge int32
	// StatusReplicas and ReadyReplicas are what its controller reports.
	StatusReplicas, ReadyReplicas int32
	Recreate, DeletesClaims       bool
	// Paused is for a Rollout that awaits a promotion.
	Paused bool
	Image  string
	// Rest is a digest of a workload without its count and annotations.
	Rest string
	// These are for a pod. One that has Failed was ready once, and one that is Evicted has failed for good.
	Ready, Failed, Evicted bool
	// Bounds are an HPA's, and own those that its owner last asked for.
	Bounds, own Bounds

	Spec   v1alpha1.ServiceScaleSpec
	Status v1alpha1.ServiceScaleStatus
}

// Edit is a request to set or remove one intent.
type Edit struct {
	Target, Name string
	// Intent is nil for a removal. Its expiry is given as Lifetime.
	Intent   *v1alpha1.Intent
	Lifetime time.Duration
	// Acknowledged means that the command said that the edit was saved.
	Acknowledged bool
}

// Success is a command's report of Succeeded.
type Success struct {
	Target     string
	Generation int64
	Count      int32
}

// Report is a command's word on the count that a target has.
type Report struct {
	Target string
	Count  int32
}

// Moment is a point in both orders.
type Moment struct {
	Revision int64
	Time     time.Time
}

// Command is one run of the product.
type Command struct {
	Line       string
	Start, End Moment
	// Vouches marks a --wait that exited 0, and so speaks for its own edits.
	Vouches bool
	// FailedBack marks a failback that exited 0.
	FailedBack bool
	// Failed marks any other exit than 0.
	Failed bool
	// AllowsDataLoss and Overwrites are its flags.
	AllowsDataLoss, Overwrites bool

	Edits     []Edit
	Successes []Success
	Reports   []Report
}

// History runs until well after the last fault.
type History struct {
	// Objects are in order of revision.
	Objects  []Object
	Commands []Command
	// Load is the number of pods that each HPA's metric asks for.
	Load int32
	// Admitted holds the count that admission may store in place of one that was sent.
	Admitted map[int32]int32
	// LastWrite is when the product last tried to write anything but its Lease.
	LastWrite, End time.Time
}

// Invariant names a promise.
type Invariant string

// The invariants.
const (
	IntentsKept    Invariant = "no acknowledged intent is lost"
	CountsRight    Invariant = "every count is right and none goes back"
	SucceededTrue  Invariant = "Succeeded is never false or early"
	RepairsMinimal Invariant = "repairs are minimal and leave no drift"
	Converges      Invariant = "everything converges and the writes stop"
	BoundsKept     Invariant = "an autoscaler's own bounds are never lost"
	ClaimsKept     Invariant = "no claim is deleted without stored consent"
	ReportsTrue    Invariant = "a reported count is the stored one"
	FailbackUndoes Invariant = "a failback leaves nothing of its failover"
	LeftAtRest     Invariant = "nothing is left at rest"
	PeopleHeeded   Invariant = "no person's count is undone unasked"
)

// Violation is one breach of an invariant.
type Violation struct {
	Invariant Invariant
	Detail    string
}

func (v Violation) String() string { return string(v.Invariant) + ": " + v.Detail }

type violations []Violation

func (v *violations) add(invariant Invariant, format string, args ...any) {
	*v = append(*v, Violation{invariant, fmt.Sprintf(format, args...)})
}

// Check returns every violation.
func (h *History) Check() []Violation {
	h.followOwners()
	h.followCounts()
	return slices.Concat(h.checkIntents(), h.checkCounts(), h.checkSteeredCounts(), h.checkSucceeded(), h.checkRepairs(),
		h.checkBounds(), h.checkClaims(), h.checkReports(), h.checkFailbacks(), h.checkLimits(), h.checkRest(), h.checkPeople(), h.Unsettled())
}

func (o *Object) isTarget() bool {
	return slices.Contains([]Kind{Deployment, StatefulSet, CloneSet, Rollout}, o.Kind)
}

// generations holds each generation as it was first stored, by its stamp.
func (h *History) generations() map[string]*Object {
	first := map[string]*Object{}
	for i := range h.Objects {
		if o := &h.Objects[i]; o.Kind == ServiceScale && first[o.stamp()] == nil {
			first[o.stamp()] = o
		}
	}
	return first
}

// carries returns the stamp of the generation that was last written to a target or an HPA.
func (o *Object) carries() string { return o.Annotations[v1alpha1.GenerationAnnotation] }

// stamp is what a target carries once this ServiceScale's generation is written to it.
func (o *Object) stamp() string { return fmt.Sprintf("%s/%d", o.UID, o.Generation) }

func (o *Object) String() string {
	return fmt.Sprintf("%s/%s at revision %d", o.Kind, o.Name, o.Revision)
}
