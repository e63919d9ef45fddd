package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// deletedWithin is how long the API server gets to remove the CRD.
const deletedWithin = time.Minute

// unusedCRD is the installed CRD, at a moment when it had no ServiceScale.
type unusedCRD struct {
	*Installer
	uid types.UID
	// servedVersion is a version in which its ServiceScales can be read. A later release may no longer serve this one's.
	servedVersion string
	// emptyAt is the resourceVersion of the list that had no ServiceScale.
	emptyAt string
}

// CheckUnused fails while ServiceScales exist: deleting the CRD would delete their intents.
func (in *Installer) CheckUnused(ctx context.Context) error {
	_, err := in.findUnusedCRD(ctx)
	return err
}

// findUnusedCRD returns the installed CRD, or nil if there is none. It fails if any ServiceScale exists.
func (in *Installer) findUnusedCRD(ctx context.Context) (*unusedCRD, error) {
	installed, err := in.readCRD(ctx)
	if err != nil || installed == nil {
		return nil, err
	}
	versions := installed.Spec.Versions
	served := slices.IndexFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served })
	if served < 0 {
		return nil, fmt.Errorf("cannot tell whether ServiceScales exist: the CRD serves no version; see: %s", in.describeCRDCommand())
	}
	crd := &unusedCRD{Installer: in, uid: installed.UID, servedVersion: versions[served].Name}
	list, err := crd.listServiceScales(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether ServiceScales exist: %w", err)
	}
	if len(list.Items) > 0 {
		return nil, fmt.Errorf("uninstalling would delete the intents in ServiceScale %s; release them first, after a preview with: %s",
			text.Few(namesOf(list.Items)), in.previewReleaseCommand())
	}
	crd.emptyAt = list.ResourceVersion
	return crd, nil
}

func namesOf(objects []metav1.PartialObjectMetadata) []string {
	names := make([]string, len(objects))
	for i := range objects {
		names[i] = objects[i].Namespace + "/" + objects[i].Name
	}
	return names
}

func (in *Installer) previewReleaseCommand() string {
	return in.client.Origin().Command("", "servicescale", "release", "--all", "-A", "--dry-run")
}

// requestServiceScales starts a list or a watch of the ServiceScales in every namespace.
func (c *unusedCRD) requestServiceScales() *rest.Request {
	return c.client.Get().
		AbsPath("/apis", v1alpha1.Group, c.servedVersion, v1alpha1.Resource).
		SetHeader("Accept", runtime.ContentTypeJSON)
}

func (c *unusedCRD) listServiceScales(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
	var list metav1.PartialObjectMetadataList
	err := cluster.Retry(ctx, func() error {
		result := c.requestServiceScales().Do(ctx)
		if err := result.Error(); err != nil {
			return c.client.Explain(ctx, err)
		}
		body, _ := result.Raw() // Its error is the one above.
		return json.Unmarshal(body, &list)
	})
	return &list, err
}

// DeleteCRD deletes the CRD if it is unused, and waits until it is gone.
//
// No precondition can say "while it has no objects", so a ServiceScale can still be created
// between the check and the deletion. A watch from the check's resourceVersion sees any such
// ServiceScale. Its manifest is then written to saved, and DeleteCRD returns an error.
func (in *Installer) DeleteCRD(ctx context.Context, saved io.Writer) error {
	crd, err := in.findUnusedCRD(ctx)
	if err != nil {
		return err
	}
	if crd == nil {
		in.report(CRDObject, "is not installed")
		return nil
	}
	events, err := crd.watchServiceScales(ctx)
	if err != nil {
		return fmt.Errorf("the CRD was not deleted: cannot watch for ServiceScales that would go with it: %w", err)
	}
	defer func() { _ = events.Close() }()
	if err := crd.deleteIfSame(ctx); err != nil {
		return err
	}
	in.report(CRDObject, resultDeleted)
	if in.isDryRun() {
		return nil
	}
	lost, waitErr := crd.waitUntilGone(ctx, events)
	return errors.Join(reportLost(lost, saved), waitErr)
}

// watchServiceScales returns the stream of changes to ServiceScales since there were none.
func (c *unusedCRD) watchServiceScales(ctx context.Context) (io.ReadCloser, error) {
	events, err := c.requestServiceScales().
		Param("watch", "true").
		Param("resourceVersion", c.emptyAt).
		Param("timeoutSeconds", strconv.Itoa(int(deletedWithin.Seconds()))).
		Stream(ctx)
	return events, c.client.Explain(ctx, err)
}

// deleteIfSame deletes the CRD, unless it has been replaced since the check.
func (c *unusedCRD) deleteIfSame(ctx context.Context) error {
	options := metav1.DeleteOptions{DryRun: c.dryRun, Preconditions: metav1.NewUIDPreconditions(string(c.uid))}
	// An attempt that seems to fail may have landed, so the retries are here, while the caller's one watch is open.
	err := cluster.Retry(ctx, func() error {
		err := c.crds.Delete(ctx, CRDName, options)
		return c.client.Explain(ctx, err)
	})
	if err == nil || apierrors.IsNotFound(err) {
		return nil
	}
	_, isUnanswered := errors.AsType[*cluster.UnreachableError](err)
	if isUnanswered && !c.isDryRun() {
		return c.mayHaveLost(fmt.Errorf("the CRD may have been deleted: %w", err))
	}
	return fmt.Errorf("cannot delete the CRD: %w", err)
}

// waitUntilGone reads the watch to its end, and returns the ServiceScales that it showed. It fails
// if the watch ended for any reason but that the CRD is gone, such as its timeout.
func (c *unusedCRD) waitUntilGone(ctx context.Context, events io.Reader) (map[string]*savedScale, error) {
	lost, err := readUntilEnd(events)
	if err != nil {
		return lost, c.mayHaveLost(err)
	}
	installed, err := c.readCRD(ctx)
	if err != nil {
		return lost, c.mayHaveLost(err)
	}
	if installed != nil && installed.UID == c.uid {
		return lost, c.mayHaveLost(errors.New("the CRD is still being deleted, as when a finalizer holds it"))
	}
	return lost, nil
}

// mayHaveLost returns the error for an uninstall that could not watch the CRD's deletion to its end.
func (c *unusedCRD) mayHaveLost(cause error) error {
	return fmt.Errorf("cannot tell whether a ServiceScale created during the uninstall goes with the CRD (%w); "+
		"look for workloads that one has written with: %s", cause, c.previewReleaseCommand())
}
