package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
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
	files := &fileReader{inv: inv, opts: &opts, overlays: newOverlays(inv)}
	if err := files.read(ctx, paths, stdin); err != nil {
		return nil, err
	}
	if err := files.overlays.applyManifests(); err != nil {
		return nil, err
	}
	markManifests(inv)

	picker := &picker{inv: inv, opts: &opts, selector: selector}
	picker.pick()
	noteGapsInFiles(inv, opts.Depth)
	files.overlays.noteGaps()
	return inv, nil
}

// fileReader puts the objects of files in an inventory.
type fileReader struct {
	inv      *inventory.Inventory
	opts     *Options
	overlays *overlays
	// helmSecrets are the Helm records that the depth does not call for. They are slow to
	// decode, so they are decoded only if the files turn out to have a manifest to review.
	helmSecrets []dump.Object
}

// read adds the objects of all files. It adds the Helm Secrets that were set aside only if there is a manifest to
// review.
func (r *fileReader) read(ctx context.Context, paths []string, stdin io.Reader) error {
	err := dump.Walk(ctx, paths, stdin, dump.Visitor{
		List:   func(apiVersion, kind string) { r.markRead(workload.NewRef(apiVersion, kind, "", "")) },
		Object: r.visit,
	})
	if err != nil || len(r.helmSecrets) == 0 || !r.overlays.isReview() {
		return err
	}
	for _, secret := range r.helmSecrets {
		if err := r.add(secret); err != nil {
			return err
		}
	}
	return nil
}

// visit adds an object of a file, or sets it aside if it is a Secret that may not be needed.
func (r *fileReader) visit(found dump.Object) error {
	isSecret := workload.HelmRevisionKind.Matches(workload.NewRef(found.APIVersion, found.Kind, "", ""))
	if !isSecret || r.opts.Depth.Topics()&details.Detail != 0 {
		return r.add(found)
	}
	if bytes.Contains(found.JSON, []byte(workload.HelmSecretType)) {
		found.JSON = bytes.Clone(found.JSON)
		r.helmSecrets = append(r.helmSecrets, found)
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
	return workload.Decode(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON, DefaultNamespace: namespace})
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
	for _, w := range slices.Collect(inventory.Each[*workload.Workload](inv)) {
		if manifest := w.FromFile(); manifest != w && !w.IsRevision() {
			inv.Put(manifest)
		}
	}
}
