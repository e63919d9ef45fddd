package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// LoadFiles reads dumps and manifests in place of a cluster. A path is a file, a
// directory, or "-" for stdin. When an object appears twice the later one wins,
// except that a manifest, which has no uid, is laid over the dumped object in
// either order. A workload then keeps its dumped count, status and writers.
// One workload with two UIDs, as in the dumps of two clusters, is an error.
func LoadFiles(ctx context.Context, paths []string, stdin io.Reader, opts Options) (*Snapshot, error) {
	selector, err := opts.selector()
	if err != nil {
		return nil, err
	}
	if opts.Now.IsZero() {
		opts.Now = time.Now()
	}
	inv := inventory.New(inventory.Origin{}, opts.Now)
	markRead := func(ref workload.Ref) {
		if kind := workload.KindOf(ref); kind != nil && !inv.WasListed(kind) {
			inv.MarkRead(kind)
		}
	}
	overlaid := overlays{inv: inv, manifests: map[workload.Ref]filed{}}
	err = dump.Walk(ctx, paths, stdin, dump.Visitor{
		List: func(apiVersion, kind string) { markRead(workload.NewRef(apiVersion, kind, "", "")) },
		Object: func(found dump.Object) error {
			if workload.HelmRevisionKind.Matches(workload.NewRef(found.APIVersion, found.Kind, "", "")) && opts.Depth.Topics()&details.Detail == 0 {
				return nil
			}
			object, err := workload.Decode(workload.Encoded{
				APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON,
				DefaultNamespace: cmp.Or(opts.Namespace, metav1.NamespaceDefault),
			})
			if errors.Is(err, workload.ErrIrrelevant) {
				return nil
			} else if err != nil {
				return err
			}
			markRead(object.Metadata().Ref)
			switch object.(type) {
			case *workload.Workload, *workload.Autoscaler:
				if err := overlaid.checkSameObject(object); err != nil {
					return err
				}
				overlaid.put(filed{object, found.Source, opts.Namespace == "" && lacksNamespace(object, found)})
				return nil
			}
			return putFromFile(inv, object)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := overlaid.lay(); err != nil {
		return nil, err
	}
	for _, w := range slices.Collect(inventory.Each[*workload.Workload](inv)) {
		if manifest := w.FromFile(); manifest != w && !w.IsRevision() {
			inv.Put(manifest)
		}
	}
	(&picker{inv: inv, opts: &opts, selector: selector}).pick()
	noteGapsInFiles(inv, opts.Depth)
	overlaid.noteUndumped()
	return inv, nil
}

// lacksNamespace tells a manifest that names no namespace from one that names "default".
func lacksNamespace(object workload.Object, found dump.Object) bool {
	if object.Metadata().Namespace != metav1.NamespaceDefault || provenanceOf(object) != written {
		return false
	}
	bare, err := workload.Decode(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON})
	return err == nil && bare.Metadata().Namespace == ""
}

func putFromFile(inv *inventory.Inventory, object workload.Object) error {
	// A directory is read in name order, so a manifest may come before its dump.
	earlier, ok := inv.Get(object.Metadata().Ref).(*workload.ServiceScale)
	if ok && earlier.UID == "" && object.Metadata().UID != "" {
		inv.Put(object)
		object = earlier
	}
	if manifest, ok := object.(*workload.ServiceScale); ok && manifest.UID == "" {
		if stored, ok := inv.Get(manifest.Ref).(*workload.ServiceScale); ok {
			if stored.Target() != manifest.Target() {
				return fmt.Errorf("%s targets %s, which cannot be changed to %s; create another ServiceScale", stored.Ref,
					workload.DescribeTarget(stored.Spec.TargetRef), workload.DescribeTarget(manifest.Spec.TargetRef))
			}
			merged := stored.WithSpec(intent.Merge(stored.Spec, manifest.Spec))
			merged.Writers = maps.Clone(stored.Writers)
			maps.DeleteFunc(merged.Writers, func(name string, _ workload.FieldOwner) bool {
				return !intent.Equal(stored.Spec.Intents[name], merged.Spec.Intents[name])
			})
			manifest, object = merged, merged
		}
		if err := intent.ValidateSpec(manifest.Spec); err != nil {
			return fmt.Errorf("%s: %w", manifest.Ref, err)
		}
	}
	inv.Put(object)
	return nil
}

// noteGapsInFiles records what the selected workloads show to be left out.
func noteGapsInFiles(inv *inventory.Inventory, depth Depth) {
	var hasDeployments, hasWorkloads, tracked, autoscaled bool
	var lackReplicaSets, lackServiceScale []string
	for _, ref := range inv.Workloads() {
		if w := inv.Workload(ref); w != nil && !w.IsRevision() {
			hasWorkloads, tracked = true, tracked || w.HasManagedFields
			hasDeployments = hasDeployments || workload.MayDrift(w.Ref)
			autoscaled = autoscaled || slices.ContainsFunc(w.FieldOwners, workload.FieldOwner.IsByHPA)
			if workload.MayDrift(w.Ref) && drift.LacksReplicaSets(inv, w) {
				lackReplicaSets = append(lackReplicaSets, w.Name)
			}
			if w.AppliedAnnotations() != (workload.AppliedAnnotations{}) && inv.ServiceScale(ref) == nil {
				lackServiceScale = append(lackServiceScale, w.Name)
			}
		}
	}
	if hasDeployments && !inv.WasListed(workload.ReplicaSet) {
		inv.MarkUnread(workload.ReplicaSet, "not in the files, so drift is unknown; "+inv.FullDumpAdvice())
	} else if len(lackReplicaSets) > 0 {
		inv.AddUnread(workload.ReplicaSet.Resource,
			"those of "+text.Few(lackReplicaSets)+" are not in the files, so their drift is unknown; "+inv.FullDumpAdvice())
	}
	if len(lackServiceScale) > 0 && depth != DepthDrift {
		// Not under the kind's own name, which would stop a review of the others' intents.
		inv.AddUnread("intents", "a ServiceScale has written "+text.Few(lackServiceScale)+" and is not in the files; add servicescales to the dump")
	}
	if autoscaled && !inv.WasListed(workload.HPAKind) && depth != DepthDrift {
		inv.MarkUnread(workload.HPAKind, "not in the files, though an HPA wrote a count; "+inv.FullDumpAdvice())
	}
	if hasWorkloads && !tracked && depth != DepthDrift {
		inv.AddUnread("managedFields", "not in the files, so writers are unknown; make the dump with --show-managed-fields")
	}
}
