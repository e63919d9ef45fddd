package rig

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
)

// HoldLease has commands believe that a controller runs in the namespace, though none does.
// That is how things stand when a controller dies just after a command has relied on it.
func (ns *Namespace) HoldLease() {
	ns.t.Helper()
	const day = 24 * 60 * 60
	lease := &coordinationv1.Lease{
		ObjectMeta: lease.For(ns.Name, labels.Everything()),
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new("absent"),
			LeaseDurationSeconds: new(int32(day)),
			RenewTime:            new(metav1.NewMicroTime(time.Now())),
		},
	}
	_, err := ns.Client.CoordinationV1().Leases(ns.Name).Create(ns.t.Context(), lease, metav1.CreateOptions{})
	Check(ns.t, err)
}
