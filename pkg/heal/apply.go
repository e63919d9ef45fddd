package heal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// maxRounds bounds patching a Deployment whose drift keeps coming back.
const maxRounds = 4

// Apply repairs one Deployment or Rollout. It trusts no earlier plan: it reads afresh,
// patches with the resourceVersion it read, decides again after a conflict, and
// reports Healed only after a later read shows the drift gone. c must not be nil.
func Apply(ctx context.Context, c *snapshot.Cluster, deployment snapshot.Ref, opts Options) Repair {
	client, ref := c, deployment
	h := &healer{client: client, ref: ref, opts: opts}
	h.repair = newRepair(inventory.New(client.Origin(), time.Time{}), ref, drift.Unknown)
	err := h.run(ctx)
	switch {
	case apierrors.IsNotFound(err):
		h.repair.Outcome, h.repair.Patches, h.repair.Message = Skipped, []Patch{}, "left alone: it was deleted"
	case apierrors.IsConflict(err):
		h.repair.fail(fmt.Errorf("it kept changing during the repair; see who writes it with: %s: %w", client.Origin().PluginCommand("watch", ref), err))
	case err != nil:
		h.repair.fail(err)
	}
	return h.repair
}

type healer struct {
	client *cluster.Client
	ref    workload.Ref
	opts   Options
	repair Repair
	// patched is the Deployment as it was when a patch may have landed.
	patched *workload.Workload
	// landed reports that the server acknowledged a patch.
	landed bool
}

func (h *healer) run(ctx context.Context) error {
	if !workload.MayDrift(h.ref) {
		return errors.New("only a Deployment or an Argo Rollout has this drift")
	}
	for range maxRounds {
		var done bool
		err := cluster.Retry(ctx, func() (err error) {
			done, err = h.round(ctx)
			return err
		})
		if done || err != nil {
			return err
		}
	}
	return fmt.Errorf("the drift came back after %d repairs; see what rewrites its ReplicaSets with: %s",
		maxRounds, h.client.Origin().PluginCommand("explain", h.ref))
}

// round reads and decides once. The round after a patch is its verification.
func (h *healer) round(ctx context.Context) (done bool, err error) {
	inv, err := h.readConsistently(ctx)
	if err != nil {
		return false, err
	}
	deployment := inv.Workload(h.ref)
	diagnosis := drift.Diagnose(inv, deployment)
	if h.patched != nil && !diagnosis.NeedsRepair() && (h.landed || h.patchesShowIn(inv)) {
		h.finish(ctx)
		return true, nil
	}
	earlier := h.repair.Patches
	if h.repair = decide(inv, deployment, diagnosis, h.opts); h.repair.Outcome != Planned {
		return true, nil
	}
	if h.patched != nil {
		h.repair.Patches = mergePatches(earlier, h.repair.Patches)
	}
	write := cluster.Write{FieldManager: v1alpha1.FieldManager, DryRun: h.opts.ServerDryRun}
	for _, patch := range diagnosis.Patches {
		_, err := cluster.Merge(ctx, h.client, patch.ReplicaSet, cluster.Patch{Annotations: cluster.Values(patch.Annotations)}, write)
		// A patch whose reply was lost may have landed.
		if !write.DryRun && (err == nil || cluster.IsTransient(err)) {
			h.patched, h.landed = deployment, h.landed || err == nil
		}
		if apierrors.IsNotFound(err) {
			return false, nil
		} else if err != nil {
			return false, fmt.Errorf("cannot patch %s: %w", patch.ReplicaSet.Ref, err)
		}
	}
	if write.DryRun {
		h.repair.Message += "; the server accepts the repair"
	}
	return write.DryRun, nil
}

// patchesShowIn tells whether a patch landed whose reply was lost. The drift may
// have gone for another reason, such as a scale.
func (h *healer) patchesShowIn(inv *inventory.Inventory) bool {
	for _, patch := range h.repair.Patches {
		rs := inv.Workload(workload.ReplicaSet.Ref(h.ref.Namespace, patch.ReplicaSet))
		for key, value := range patch.Annotations {
			if rs == nil || rs.RevisionAnnotations.Annotation(key) != value {
				return false
			}
		}
	}
	return true
}

// readConsistently returns ReplicaSets that were listed within one generation of
// their Deployment. Across a scale they would look stale while the controller
// still needs them as they are, and patching them then leaves too few pods.
func (h *healer) readConsistently(ctx context.Context) (*inventory.Inventory, error) {
	inv, err := h.client.ReadFamily(ctx, h.ref)
	if err != nil {
		return nil, err
	}
	before := inv.Workload(h.ref)
	if !drift.Diagnose(inv, before).NeedsRepair() {
		return inv, nil
	}
	after, err := cluster.Get[*workload.Workload](ctx, h.client, h.ref)
	if err != nil {
		return nil, err
	}
	if after.Object.UID != before.UID || after.Object.Generation != before.Generation {
		return nil, cluster.Changed(h.ref)
	}
	return inv, nil
}

func mergePatches(earlier, later []Patch) []Patch {
	kept := slices.DeleteFunc(earlier, func(old Patch) bool {
		return slices.ContainsFunc(later, func(p Patch) bool { return p.ReplicaSet == old.ReplicaSet })
	})
	return slices.SortedFunc(slices.Values(append(kept, later...)), func(a, b Patch) int { return strings.Compare(a.ReplicaSet, b.ReplicaSet) })
}

func (h *healer) finish(ctx context.Context) {
	var names []string
	for _, patch := range h.repair.Patches {
		names = append(names, patch.ReplicaSet)
	}
	h.repair.Outcome, h.repair.Message = Healed, "corrected the annotations of ReplicaSet "+text.List(names)
	if h.repair.Releases != "" {
		h.repair.Message += ", which released " + h.repair.Releases
	}
	if h.repair.Remains != "" {
		h.repair.Message += "; " + h.repair.Remains
	}
	err := h.client.Record(ctx, cluster.Event{
		About: &h.patched.Meta, Reason: drift.HealedReason, Message: h.repair.Message,
		Occasion: h.patched.ResourceVersion + h.client.Now().Format(time.RFC3339),
	})
	if err != nil {
		h.repair.Message += " (no Event was recorded: " + err.Error() + ")"
	}
}
