package snapshot

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// filed is a workload or an autoscaler that a file gave.
type filed struct {
	workload.Object
	file string
	// lacksNamespace marks one that is in "default" only because nobody named another.
	lacksNamespace bool
}

// overlays holds manifests back until every file is read, since a directory is
// read in name order and a manifest may come before its dump.
type overlays struct {
	inv       *inventory.Inventory
	manifests map[workload.Ref]filed
	hasDump   bool
}

// provenance ranks how surely an object was saved from a cluster.
type provenance int

const (
	written provenance = iota
	// stripped has the marks of a server but no uid: it is from a dump that was
	// made anonymous, or an export that now serves as a manifest.
	stripped
	dumped
)

func provenanceOf(object workload.Object) provenance {
	meta := object.Metadata()
	w, isWorkload := object.(*workload.Workload)
	switch {
	case meta.UID != "" || isWorkload && w.HasManagedFields:
		return dumped
	case meta.ResourceVersion != "" || meta.Generation != 0 || !meta.Created.IsZero() || isWorkload && w.Current > 0:
		return stripped
	}
	return written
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
	return fmt.Errorf("%s came earlier with another UID, so the files are of two clusters, or from before and after it was created again; read one dump at a time", meta.Ref)
}

// put keeps in the inventory the last of the objects that were most surely dumped,
// and in manifests the last of the others.
func (o *overlays) put(next filed) {
	ref, rank := next.Metadata().Ref, provenanceOf(next.Object)
	o.hasDump = o.hasDump || rank != written
	stored := o.inv.Get(ref)
	if stored == nil || rank >= provenanceOf(stored) {
		o.inv.Put(next.Object)
	}
	// A stripped dump does not displace a written manifest, in any order.
	if earlier, ok := o.manifests[ref]; rank != dumped && (!ok || rank <= provenanceOf(earlier.Object)) {
		o.manifests[ref] = next
	}
}

// lay puts each manifest over the dumped object of its name.
func (o *overlays) lay() error {
	if err := o.checkNamespaces(); err != nil {
		return err
	}
	for _, ref := range slices.SortedFunc(maps.Keys(o.manifests), workload.CompareRefs) {
		manifest, stored := o.manifests[ref], o.inv.Get(ref)
		if provenanceOf(stored) == provenanceOf(manifest.Object) {
			continue
		}
		switch m := manifest.Object.(type) {
		case *workload.Workload:
			o.inv.Put(o.inv.Workload(ref).WithManifest(m, manifest.file))
		case *workload.Autoscaler:
			if stored, ok := stored.(*workload.Autoscaler); ok {
				o.layAutoscaler(stored, m)
			}
		}
	}
	return nil
}

func (o *overlays) layAutoscaler(stored, manifest *workload.Autoscaler) {
	o.inv.Put(stored.WithManifest(manifest))
	for _, hpa := range o.inv.AutoscalersOfName(stored.Target) {
		if synced, ok := tools.AfterKEDASync(hpa, manifest); ok {
			o.inv.Put(synced)
		}
	}
}

// checkNamespaces fails for a manifest that would miss its dump for lack of a
// namespace, as Helm's do. It would be reviewed as a workload of its own.
func (o *overlays) checkNamespaces() error {
	var missed []workload.Ref
	for object := range inventory.Each[workload.Object](o.inv) {
		ref := object.Metadata().Ref
		inDefault := ref
		inDefault.Namespace = metav1.NamespaceDefault
		if o.manifests[inDefault].lacksNamespace && provenanceOf(object) != written && provenanceOf(o.inv.Get(inDefault)) == written {
			missed = append(missed, ref)
		}
	}
	if len(missed) == 0 {
		return nil
	}
	ref := slices.MinFunc(missed, workload.CompareRefs)
	namespace := ref.Namespace
	ref.Namespace = metav1.NamespaceDefault
	return fmt.Errorf("%s: %s names no namespace, and the dump has one of that name in %s; say which is meant with -n",
		o.manifests[ref].file, ref, namespace)
}

// noteUndumped names the selected workloads that only a manifest gave, in files that
// hold a dump. One may be new, but with a wrong name or namespace it would pass as unchanged.
func (o *overlays) noteUndumped() {
	var names []string
	for _, ref := range o.inv.Workloads() {
		if w := o.inv.Workload(ref); w != nil && provenanceOf(w) == written {
			names = append(names, ref.String())
		}
	}
	if len(names) > 0 && o.hasDump {
		o.inv.AddUnread(workload.UndumpedGap, "the dump lacks "+text.Few(names)+", so the count shown is the manifest's; unless it is new, check its name and namespace")
	}
}
