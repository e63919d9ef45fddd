package snapshot

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// provenance ranks how surely an object was saved from a cluster.
type provenance int

const (
	// written has no mark of a server: it is a manifest.
	written provenance = iota
	// stripped has the marks of a server but no uid: it is from a dump that was
	// made anonymous, or an export that serves as a manifest.
	stripped
	dumped
)

func provenanceOf(object workload.Object) provenance {
	meta := object.Metadata()
	var hasManagedFields, hasPods bool
	if w, ok := object.(*workload.Workload); ok {
		hasManagedFields = w.HasManagedFields
		hasPods = w.Current > 0
	}
	switch {
	case meta.UID != "" || hasManagedFields:
		return dumped
	case meta.ResourceVersion != "" || meta.Generation != 0 || !meta.Created.IsZero() || hasPods:
		return stripped
	}
	return written
}

// overlays holds manifests back until every file is read, and then lays them over the dumped
// objects. A directory is read in name order, so a manifest may come before its dump.
type overlays struct {
	inv *inventory.Inventory
	// manifests are those of workloads and autoscalers.
	manifests map[workload.Ref]workload.Manifest
	// defaulted marks the manifests that are in namespace "default" only because nobody named another.
	defaulted map[workload.Ref]bool
	// serviceScales are the manifests of each ServiceScale, in the order of the files.
	serviceScales map[workload.Ref][]serviceScaleManifest
	hasDump       bool
	// doubts say, by workload, why an autoscaler or a ServiceScale may not end up as it is shown.
	doubts map[workload.Ref][]string
}

type serviceScaleManifest struct {
	workload.Manifest
	line int
}

func newOverlays(inv *inventory.Inventory) *overlays {
	return &overlays{
		inv:           inv,
		manifests:     map[workload.Ref]workload.Manifest{},
		defaulted:     map[workload.Ref]bool{},
		serviceScales: map[workload.Ref][]serviceScaleManifest{},
		doubts:        map[workload.Ref][]string{},
	}
}

// add records a workload or an autoscaler. Of several objects with one reference, the inventory gets the object with
// the highest provenance, and o.manifests the object with the lowest, unless that is dumped. In a tie the later wins.
func (o *overlays) add(object workload.Deployable, found dump.Object, isDefaulted bool) error {
	if err := o.checkSameObject(object); err != nil {
		return err
	}
	ref := object.Metadata().Ref
	rank := provenanceOf(object)
	if rank != written {
		o.hasDump = true
	}
	if existing := o.inv.Get(ref); existing == nil || rank >= provenanceOf(existing) {
		o.inv.Put(object)
	}
	if rank == dumped {
		return nil
	}
	if earlier, exists := o.manifests[ref]; !exists || rank <= provenanceOf(earlier.Object) {
		o.manifests[ref] = workload.NewManifest(object, found.JSON, found.Source)
		o.defaulted[ref] = isDefaulted
	}
	return nil
}

// addServiceScale puts a dumped ServiceScale in the inventory, and holds a manifest back.
func (o *overlays) addServiceScale(serviceScale *workload.ServiceScale, found dump.Object) {
	if serviceScale.UID != "" {
		o.inv.Put(serviceScale)
		return
	}
	manifest := serviceScaleManifest{Manifest: workload.NewManifest(serviceScale, found.JSON, found.Source), line: found.Line}
	o.serviceScales[serviceScale.Ref] = append(o.serviceScales[serviceScale.Ref], manifest)
}

// checkSameObject fails for a workload or an autoscaler that an earlier dump has under another UID.
// Letting the later one win would hide one cluster's, and lend its Helm records to the other's.
func (o *overlays) checkSameObject(next workload.Object) error {
	meta := next.Metadata()
	earlier := o.inv.Get(meta.Ref)
	// A controller may create a ReplicaSet or an HPA again between two dumps.
	if earlier == nil || meta.Controller != nil {
		return nil
	}
	earlierUID := earlier.Metadata().UID
	if earlierUID == "" || meta.UID == "" || earlierUID == meta.UID {
		return nil
	}
	return fmt.Errorf("%s came earlier with another UID, so the files are of two clusters, "+
		"or from before and after it was created again; read one dump at a time", meta.Ref)
}

// hasDumpAndManifest reports whether the files have both a manifest and a dump of a workload or an autoscaler.
func (o *overlays) hasDumpAndManifest(ref workload.Ref) bool {
	manifest, exists := o.manifests[ref]
	return exists && provenanceOf(o.inv.Get(ref)) != provenanceOf(manifest.Object)
}

// isReview reports whether the files have both a manifest and a dump of any workload or autoscaler.
func (o *overlays) isReview() bool {
	for ref := range o.manifests {
		if o.hasDumpAndManifest(ref) {
			return true
		}
	}
	return false
}

// applyManifests combines each manifest with the dumped object of its name, and puts the result in the inventory.
func (o *overlays) applyManifests() error {
	if err := o.checkNamespaces(); err != nil {
		return err
	}
	for _, ref := range sortedRefs(o.serviceScales) {
		for _, manifest := range o.serviceScales[ref] {
			if err := o.applyServiceScale(manifest.Manifest); err != nil {
				return fmt.Errorf("%s:%d: %w", manifest.File, manifest.line, err)
			}
		}
	}
	var merged []*workload.Workload
	var autoscalers []workload.Ref
	for _, ref := range sortedRefs(o.manifests) {
		if !o.hasDumpAndManifest(ref) {
			continue
		}
		if w := o.inv.Workload(ref); w != nil {
			merged = append(merged, w.WithOverlay(o.manifests[ref]))
		} else {
			autoscalers = append(autoscalers, ref)
		}
	}
	o.inv.ReplaceWorkloads(merged)
	for _, ref := range autoscalers {
		o.mergeIntoDumped(o.manifests[ref], o.inv.WorkloadBehind(ref))
	}
	return nil
}

func sortedRefs[V any](byRef map[workload.Ref]V) []workload.Ref {
	return slices.SortedFunc(maps.Keys(byRef), workload.CompareRefs)
}

// mergeIntoDumped changes a dumped autoscaler or ServiceScale as the apply of its manifest will. If that apply fails
// or cannot be predicted, it records a doubt for the target workload.
func (o *overlays) mergeIntoDumped(manifest workload.Manifest, target workload.Ref) {
	merge := nextapply.PredictMerge(o.inv, manifest, o.inv.Workload(target), nextapply.Options{})
	o.inv.Put(merge.Changed(o.inv)...)
	if merge.Failure != "" {
		o.doubts[target] = append(o.doubts[target], merge.Failure+", so it is shown as it was dumped")
	}
	if merge.Doubt != "" {
		o.doubts[target] = append(o.doubts[target], merge.Doubt)
	}
}

// applyServiceScale puts a ServiceScale's manifest in the inventory. If the files have its workload's manifest too,
// both are part of a deploy, and it is merged as the deploy tool will. Otherwise it is merged as "servicescale apply"
// does.
func (o *overlays) applyServiceScale(manifest workload.Manifest) error {
	next := manifest.Object.(*workload.ServiceScale)
	existing, exists := o.inv.Get(next.Ref).(*workload.ServiceScale)
	if exists && existing.Target() != next.Target() {
		return fmt.Errorf("%s targets %s, which cannot be changed to %s; create another ServiceScale", existing.Ref,
			workload.DescribeTarget(existing.Spec.TargetRef), workload.DescribeTarget(next.Spec.TargetRef))
	}
	isPartOfDeploy := exists && existing.UID != "" && o.hasDumpAndManifest(next.Target())
	if exists && !isPartOfDeploy {
		next = existing.WithSpec(intent.Merge(existing.Spec, next.Spec))
	}
	if err := intent.ValidateSpec(next.Spec); err != nil {
		return fmt.Errorf("%s: %w", next.Ref, err)
	}
	if isPartOfDeploy {
		o.mergeIntoDumped(manifest, next.Target())
	} else {
		o.inv.Put(next)
	}
	if exists {
		o.forgetWritersOfChangedIntents(existing)
	}
	return nil
}

// forgetWritersOfChangedIntents drops the recorded writer of each intent that a manifest has changed.
func (o *overlays) forgetWritersOfChangedIntents(before *workload.ServiceScale) {
	after := *o.inv.ServiceScale(before.Ref)
	after.Writers = maps.Clone(before.Writers)
	maps.DeleteFunc(after.Writers, func(name string, _ workload.FieldOwner) bool {
		return !intent.Equal(before.Spec.Intents[name], after.Spec.Intents[name])
	})
	o.inv.Put(&after)
}

// checkNamespaces fails for a manifest that would miss its dump for lack of a
// namespace, as Helm's do. It would be reviewed as a workload of its own.
func (o *overlays) checkNamespaces() error {
	var missed []workload.Ref
	for object := range inventory.Each[workload.Object](o.inv) {
		ref := object.Metadata().Ref
		manifestRef := inDefaultNamespace(ref)
		if o.defaulted[manifestRef] && !o.hasDumpAndManifest(manifestRef) && provenanceOf(object) != written {
			missed = append(missed, ref)
		}
	}
	if len(missed) == 0 {
		return nil
	}
	first := slices.MinFunc(missed, workload.CompareRefs)
	return fmt.Errorf("%s: %s names no namespace, and the dump has one of that name in %s; say which is meant with -n",
		o.manifests[inDefaultNamespace(first)].File, first, first.Namespace)
}

func inDefaultNamespace(ref workload.Ref) workload.Ref {
	ref.Namespace = metav1.NamespaceDefault
	return ref
}

// noteGaps records what puts the review of the selected workloads in doubt.
func (o *overlays) noteGaps() {
	var undumped []string
	for _, ref := range o.inv.Workloads() {
		for _, doubt := range o.doubts[ref] {
			o.inv.AddUnread(workload.NextApplyGap, doubt)
		}
		if w := o.inv.Workload(ref); w != nil && provenanceOf(w) == written {
			undumped = append(undumped, ref.String())
		}
	}
	// Such a workload may be new, but with a wrong name or namespace it would pass as unchanged.
	if len(undumped) > 0 && o.hasDump {
		o.inv.AddUnread(workload.UndumpedGap,
			"the dump lacks "+text.Few(undumped)+", so the count shown is the manifest's; unless it is new, check its name and namespace")
	}
}
