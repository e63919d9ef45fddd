package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml/kyaml"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const deletedWithin = time.Minute

// savedScale is a ServiceScale as it can be applied again. Its spec stays encoded,
// so that the fields of a later release are kept.
type savedScale struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        struct {
		Namespace   string            `json:"namespace"`
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec json.RawMessage `json:"spec"`
}

func (s *savedScale) String() string { return s.Metadata.Namespace + "/" + s.Metadata.Name }

// unusedCRD is a CRD that had no ServiceScale at resourceVersion.
type unusedCRD struct {
	*Installer
	uid             types.UID
	resourceVersion string
	// collection starts a request for its ServiceScales.
	collection func() *rest.Request
}

// CheckUnused fails while ServiceScales exist: deleting the CRD would delete their intents.
func (in *Installer) CheckUnused(ctx context.Context) error {
	_, err := in.findUnused(ctx)
	return err
}

// findUnused returns nil if there is no CRD.
func (in *Installer) findUnused(ctx context.Context) (*unusedCRD, error) {
	installed, err := in.readCRD(ctx)
	if installed == nil {
		return nil, err
	}
	// A later release may no longer serve this one's version.
	served := slices.IndexFunc(installed.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served })
	if served < 0 {
		return nil, fmt.Errorf("cannot tell whether ServiceScales exist: the CRD serves no version; see: %s", in.describeCRD())
	}
	crd := &unusedCRD{Installer: in, uid: installed.UID, collection: func() *rest.Request {
		return in.client.Get().SetHeader("Accept", runtime.ContentTypeJSON).
			AbsPath("/apis", v1alpha1.Group, installed.Spec.Versions[served].Name, v1alpha1.Resource)
	}}
	return crd, crd.checkEmpty(ctx)
}

func (c *unusedCRD) checkEmpty(ctx context.Context) error {
	var list metav1.PartialObjectMetadataList
	err := cluster.Retry(ctx, func() error {
		result := c.collection().Do(ctx)
		if err := result.Error(); err != nil {
			return c.client.Explain(ctx, err)
		}
		body, _ := result.Raw()
		return json.Unmarshal(body, &list)
	})
	if err != nil {
		return fmt.Errorf("cannot tell whether ServiceScales exist: %w", err)
	}
	if c.resourceVersion = list.ResourceVersion; len(list.Items) == 0 {
		return nil
	}
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Namespace + "/" + list.Items[i].Name
	}
	return fmt.Errorf("uninstalling would delete the intents in ServiceScale %s; release them first, after a preview with: %s",
		text.Few(names), previewRelease(c.client))
}

func previewRelease(client *cluster.Client) string {
	return client.Origin().Command("", "servicescale", "release", "--all", "-A", "--dry-run")
}

// DeleteCRD deletes the CRD if it is unused, and waits until it is gone.
//
// No precondition can say "while it has no objects", so a ServiceScale can still
// be created between the check and the deletion. A watch from the check's
// resourceVersion sees each such one, which is written to saved and is an error.
func (in *Installer) DeleteCRD(ctx context.Context, saved io.Writer) error {
	crd, err := in.findUnused(ctx)
	if err != nil {
		return err
	}
	if crd == nil {
		in.report(CRDObject, "is not installed")
		return nil
	}
	events, err := crd.collection().Param("watch", "true").Param("resourceVersion", crd.resourceVersion).
		Param("timeoutSeconds", strconv.Itoa(int(deletedWithin.Seconds()))).Stream(ctx)
	if err != nil {
		return fmt.Errorf("the CRD was not deleted: cannot watch for ServiceScales that would go with it: %w", in.client.Explain(ctx, err))
	}
	defer func() { _ = events.Close() }()
	if err := crd.deleteIfSame(ctx); err != nil {
		return err
	}
	if in.report(CRDObject, "deleted"); in.dryRun != nil {
		return nil
	}
	late, err := readUntilEnd(events)
	if err == nil {
		err = crd.checkGone(ctx)
	}
	if err != nil {
		err = mayHaveLost(in.client, err)
	}
	return errors.Join(save(late, saved), err)
}

func (c *unusedCRD) deleteIfSame(ctx context.Context) error {
	options := metav1.DeleteOptions{DryRun: c.dryRun, Preconditions: metav1.NewUIDPreconditions(string(c.uid))}
	// The first attempt may have landed, so the watch must outlast them all.
	err := cluster.Retry(ctx, func() error { return c.client.Explain(ctx, c.crds.Delete(ctx, CRDName, options)) })
	if err == nil || apierrors.IsNotFound(err) {
		return nil
	}
	if _, unanswered := errors.AsType[*cluster.UnreachableError](err); unanswered && c.dryRun == nil {
		return mayHaveLost(c.client, fmt.Errorf("the CRD may have been deleted: %w", err))
	}
	return fmt.Errorf("cannot delete the CRD: %w", err)
}

func mayHaveLost(client *cluster.Client, cause error) error {
	return fmt.Errorf("cannot tell whether a ServiceScale created during the uninstall goes with the CRD (%w); "+
		"look for workloads that one has written with: %s", cause, previewRelease(client))
}

// readUntilEnd returns the last version of each object in a watch, which the
// server ends once the CRD is gone. client-go's watcher would not tell that end
// from a broken connection.
func readUntilEnd(events io.Reader) (map[string]*savedScale, error) {
	scales := map[string]*savedScale{}
	for decoder := json.NewDecoder(events); ; {
		var event metav1.WatchEvent
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return scales, nil
		} else if err != nil {
			return scales, fmt.Errorf("the watch broke: %w", err)
		}
		if watch.EventType(event.Type) == watch.Error {
			var status metav1.Status
			err := json.Unmarshal(event.Object.Raw, &status)
			return scales, fmt.Errorf("the watch failed: %w", errors.Join(err, &apierrors.StatusError{ErrStatus: status}))
		}
		var scale savedScale
		if err := json.Unmarshal(event.Object.Raw, &scale); err != nil {
			return scales, fmt.Errorf("the watch cannot be read: %w", err)
		}
		delete(scale.Metadata.Annotations, corev1.LastAppliedConfigAnnotation)
		scales[scale.String()] = &scale
	}
}

// checkGone fails if the watch ended for another reason, such as its timeout.
func (c *unusedCRD) checkGone(ctx context.Context) error {
	installed, err := c.readCRD(ctx)
	if installed != nil && installed.UID == c.uid {
		return errors.New("the CRD is still being deleted, as when a finalizer holds it")
	}
	return err
}

// save returns the error that names the ServiceScales, if there are any.
func save(scales map[string]*savedScale, w io.Writer) error {
	if len(scales) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(scales))
	lost := "deleting the CRD also deletes ServiceScale " + text.Few(names) + ", created after the check"
	for _, name := range names {
		// This style of YAML quotes every string, and escapes what a terminal would obey.
		if err := new(kyaml.Encoder).FromObject(scales[name], w); err != nil {
			return fmt.Errorf("%s, whose manifest cannot be printed: %w", lost, err)
		}
	}
	return fmt.Errorf("%s; no workload was resized. To restore the intents, install again and apply the YAML above", lost)
}
