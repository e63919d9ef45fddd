package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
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
	files := &fileReader{inv: inv, opts: &opts, overlays: newOverlays(inv), helmRecords: map[string][]dump.Object{}}
	if err := files.read(ctx, paths, stdin); err != nil {
		return nil, err
	}
	if err := files.overlays.applyManifests(); err != nil {
		return nil, err
	}
	markManifests(inv)
	inv.NoteHowBusy()

	picker := &picker{inv: inv, opts: &opts, selector: selector}
	picker.pick()
	noteGapsInFiles(inv, opts.Depth)
	noteUnreadReleases(inv, opts.Depth)
	files.overlays.noteGaps()
	return inv, nil
}

// fileReader puts the objects of files in an inventory.
type fileReader struct {
	inv      *inventory.Inventory
	opts     *Options
	overlays *overlays
	// helmRecords are set aside, by the name of their release, unless the depth calls for all. They are slow to
	// decode, and few of them can bear on a finding.
	helmRecords map[string][]dump.Object
}

// read adds the objects of all files.
func (r *fileReader) read(ctx context.Context, paths []string, stdin io.Reader) error {
	err := dump.Walk(ctx, paths, stdin, dump.Visitor{
		List:   func(apiVersion, kind string) { r.markRead(workload.NewRef(apiVersion, kind, "", "")) },
		Object: r.visit,
	})
	if err != nil {
		return err
	}
	return r.addNeededHelmRecords()
}

// visit adds an object of a file, or sets it aside if it is a record of Helm's that may not be needed.
func (r *fileReader) visit(found dump.Object) error {
	ofKind := workload.NewRef(found.APIVersion, found.Kind, "", "")
	if builder := r.opts.Internal.Scheduling; builder != nil {
		builder.AddFromFile(encodedIn(cmp.Or(r.opts.Namespace, metav1.NamespaceDefault), found))
	}
	if r.opts.readsGenerics() {
		r.addGeneric(ofKind, found)
	}
	if workload.IsNamespace(ofKind) {
		r.noteNamespace(workload.MetadataOf(found.JSON))
		return nil
	}
	kind := workload.KindOf(ofKind)
	mayBeRecord := kind == workload.HelmRevisionKind || kind == workload.ConfigMapKind
	if !mayBeRecord || r.opts.Depth.Topics()&details.Detail != 0 {
		return r.add(found)
	}
	release := workload.ReleaseOfRecord(found.JSON)
	if release == "" {
		return r.add(found)
	}
	found.JSON = bytes.Clone(found.JSON)
	r.helmRecords[release] = append(r.helmRecords[release], found)
	return nil
}

// addGeneric adds an object that has no summary of its own, if it may bear on pods. A CustomResourceDefinition says
// where its kind keeps the count.
func (r *fileReader) addGeneric(ofKind workload.Ref, found dump.Object) {
	if workload.IsDefinition(ofKind) {
		if definition, ok := workload.DecodeDefinition(found.JSON); ok {
			r.inv.Define(definition)
		}
		return
	}
	if !workload.MayRunPods(ofKind) && !workload.IsNamespace(ofKind) && !workload.APIServiceKind.Matches(ofKind) {
		return
	}
	generic, err := workload.DecodeGeneric(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON})
	if err != nil {
		return
	}
	// A manifest says nothing of what is, so it does not replace the dumped object.
	isManifestOfDumped := generic.UID == "" && r.inv.Generic(generic.Ref) != nil
	if !isManifestOfDumped {
		r.inv.Put(generic)
	}
}

// noteNamespace records a Namespace that the files have.
func (r *fileReader) noteNamespace(meta metav1.ObjectMeta) {
	state := inventory.NamespaceActive
	if meta.DeletionTimestamp != nil {
		state = inventory.NamespaceTerminating
	}
	r.inv.SetNamespace(meta.Name, state)
}

// addNeededHelmRecords adds the records that were set aside: all of them if there is a manifest to review, and else
// those of the releases that a finding may depend on.
func (r *fileReader) addNeededHelmRecords() error {
	if len(r.helmRecords) == 0 {
		return nil
	}
	isNeeded := map[string]bool{}
	for w := range inventory.Each[*workload.Workload](r.inv) {
		if nextapply.DependsOnRelease(r.inv, w) || drop.MayHaveFallen(r.inv, w) {
			release, _ := tools.HelmRelease(w)
			isNeeded[release] = true
		}
	}
	isReview := r.overlays.isReview()
	for release, records := range r.helmRecords {
		if !isReview && !isNeeded[release] {
			continue
		}
		for _, record := range records {
			if err := r.add(record); err != nil {
				return err
			}
		}
	}
	return nil
}

// add decodes an object. Whatever may be a manifest goes through the overlays.
func (r *fileReader) add(found dump.Object) error {
	object, err := decodeIn(cmp.Or(r.opts.Namespace, metav1.NamespaceDefault), found)
	if errors.Is(err, workload.ErrIrrelevant) {
		return nil
	}
	if err != nil {
		return err
	}
	r.markRead(object.Metadata().Ref)
	switch object := object.(type) {
	case *workload.ServiceScale:
		r.overlays.addServiceScale(object, found)
		return nil
	case workload.Deployable:
		isDefaulted := r.opts.Namespace == "" && lacksNamespace(object, found)
		return r.overlays.add(object, found, isDefaulted)
	}
	r.inv.Put(object)
	return nil
}

// markRead records that the files have the kind of a reference.
func (r *fileReader) markRead(ref workload.Ref) {
	if kind := workload.KindOf(ref); kind != nil && !r.inv.WasListed(kind) {
		r.inv.MarkRead(kind)
	}
}

// decodeIn decodes an object, with a namespace for the case that it names none.
func decodeIn(namespace string, found dump.Object) (workload.Object, error) {
	return workload.Decode(encodedIn(namespace, found))
}

func encodedIn(namespace string, found dump.Object) workload.Encoded {
	return workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON, DefaultNamespace: namespace}
}

// lacksNamespace reports whether an object is a manifest that names no namespace, as opposed to naming "default".
func lacksNamespace(object workload.Object, found dump.Object) bool {
	if object.Metadata().Namespace != metav1.NamespaceDefault || provenanceOf(object) != written {
		return false
	}
	bare, err := decodeIn("", found)
	return err == nil && bare.Metadata().Namespace == ""
}

// markManifests sets IsManifest on each workload that has no status, since nothing is known of its pods.
func markManifests(inv *inventory.Inventory) {
	var manifests []*workload.Workload
	for w := range inventory.Each[*workload.Workload](inv) {
		if manifest := w.FromFile(); manifest != w && !w.IsRevision() {
			manifests = append(manifests, manifest)
		}
	}
	inv.ReplaceWorkloads(manifests)
}
