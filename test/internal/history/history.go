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

// The kinds that are recorded. A ServiceScale has the name of its target.
const (
	ServiceScale Kind = "ServiceScale"
	Deployment   Kind = "Deployment"
	StatefulSet  Kind = "StatefulSet"
	ReplicaSet   Kind = "ReplicaSet"
	Pod          Kind = "Pod"
)

// The annotations that a repair may write.
const (
	DesiredAnnotation = "deployment.kubernetes.io/desired-replicas"
	MaxAnnotation     = "deployment.kubernetes.io/max-replicas"
)

// Object is an object as one write left it.
type Object struct {
	// Revision is etcd's, which orders the writes of all kinds.
	Revision int64
	// Seen is no earlier than the write. All times are by the API server's clock.
	Seen time.Time
	// Deleted is true for a terminating pod too.
	Deleted bool
	// ByProduct marks the product's write of a target or ReplicaSet.
	ByProduct bool

	Kind                           Kind
	Name, UID, OwnerUID            string
	Generation, ObservedGeneration int64
	Annotations                    map[string]string

	Replicas, MaxSurge int32
	Recreate           bool
	Image              string
	// Rest is a digest of a workload without its count and annotations.
	Rest string
	// Ready is for a pod.
	Ready bool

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
	Vouches   bool
	Edits     []Edit
	Successes []Success
}

// History runs until well after the last fault.
type History struct {
	// Objects are in order of revision.
	Objects  []Object
	Commands []Command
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
	return slices.Concat(h.checkIntents(), h.checkCounts(), h.checkSucceeded(), h.checkRepairs(), h.Unsettled())
}

func (o *Object) isTarget() bool { return o.Kind == Deployment || o.Kind == StatefulSet }

// stamp is what a target carries once this ServiceScale's generation is written to it.
func (o *Object) stamp() string { return fmt.Sprintf("%s/%d", o.UID, o.Generation) }

func (o *Object) String() string {
	return fmt.Sprintf("%s/%s at revision %d", o.Kind, o.Name, o.Revision)
}
