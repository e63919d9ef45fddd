package soak

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// deployWhileHeld deploys whatever is held, until ctx ends. Most of the neighbours' deploys come before any intent.
func (r *trial) deployWhileHeld(ctx context.Context) {
	d := newDice(r.seed, heldStream)
	for sleep(ctx, d.upTo(3*time.Second)) {
		name := r.pickAdopted(d)
		target := r.latest(r.kindOf(name), name)
		switch {
		case !target.IsHeld():
		case r.faults[scaledByHand] && d.oneIn(6):
			r.scaleByHand(d, name, pick[int32](d, 1, 3, 4), personManager)
		case name == web:
			r.applyManifest(d)
		case name == db:
			r.deploy(d, db, types.MergePatchType, pick(d, "2", "3", "4"))
		case d.oneIn(3):
			r.deployAutoscaled(d, target.Revision)
		default:
			r.editBounds(d)
		}
	}
}

// deployAutoscaled patches the count of api as Helm does, unless api has changed since a revision at which it was held.
func (r *trial) deployAutoscaled(d dice, revision int64) {
	replicas := pick(d, "2", "5")
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":"%d","annotations":{%q:%q}},"spec":{"replicas":%s}}`,
		revision, history.OwnerAnnotation, deployAnnotation(d, history.Deploy, replicas), replicas)
	r.retryWrite("deploy api", func(ctx context.Context) error {
		_, err := r.ns.Resource("deployment").Patch(ctx, api, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: helmManager})
		if apierrors.IsConflict(err) {
			return nil
		}
		return ignoreNotFound(err)
	})
}
