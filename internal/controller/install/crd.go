// Package install puts the ServiceScale CRD, the controller and the guard into a
// cluster, and takes them out.
package install

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// CRD is the manifest that controller-gen makes from pkg/api.
//
//go:embed servicescale.dev_servicescales.yaml
var CRD string

// CRDName is the name of the CustomResourceDefinition.
const CRDName = v1alpha1.Resource + "." + v1alpha1.Group

// CRDObject is its name as "kubectl get -o name" prints it.
const CRDObject = "customresourcedefinition.apiextensions.k8s.io/" + CRDName

const servedWithin = time.Minute

// Installer is one install or uninstall.
type Installer struct {
	client    *cluster.Client
	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient
	crds      dynamic.ResourceInterface
	dryRun    []string
	report    func(name, result string)
	deleted   int
}

// New sends nothing. report is told what became of each object: created, configured, unchanged or deleted.
func New(client *cluster.Client, serverDryRun bool, report func(name, result string)) (in *Installer, err error) {
	if in = (&Installer{client: client, report: report}); serverDryRun {
		in.dryRun = []string{metav1.DryRunAll}
	}
	if in.dynamic, err = dynamic.NewForConfig(client.Config()); err != nil {
		return nil, err
	}
	in.crds = in.dynamic.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	in.discovery, err = discovery.NewDiscoveryClientForConfig(client.Config())
	return in, err
}

// read returns nil for an object that does not exist.
func read[T any](ctx context.Context, in *Installer, resource dynamic.ResourceInterface, name string) (*T, error) {
	object, err := resource.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, in.client.Explain(ctx, utilerrors.FilterOut(err, apierrors.IsNotFound))
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

func (in *Installer) readCRD(ctx context.Context) (*apiextensionsv1.CustomResourceDefinition, error) {
	return read[apiextensionsv1.CustomResourceDefinition](ctx, in, in.crds, CRDName)
}

func (in *Installer) describeCRD() string {
	return in.client.Origin().Command("", "describe", "crd", CRDName)
}

// ApplyCRD creates or updates the CRD and waits until it is served. It fails if the cluster's CRD is newer.
func (in *Installer) ApplyCRD(ctx context.Context) error {
	if err := in.checkVersion(ctx); err != nil {
		return err
	}
	var result string
	err := cluster.Retry(ctx, func() (err error) {
		result, err = in.writeCRD(ctx)
		return err
	})
	if err == nil && in.dryRun == nil {
		err = in.waitUntilServed(ctx)
	}
	if err == nil {
		in.report(CRDObject, result)
	}
	return err
}

// writeCRD returns a conflict if the CRD is no longer as it was checked.
func (in *Installer) writeCRD(ctx context.Context) (string, error) {
	crd := &unstructured.Unstructured{}
	before, err := in.readCRD(ctx)
	if err := cmp.Or(err, checkNotNewer(before), yaml.Unmarshal([]byte(CRD), crd)); err != nil {
		return "", err
	}
	if before == nil {
		// An apply has no way to say "only if there is none".
		_, err := in.crds.Create(ctx, crd, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager, DryRun: in.dryRun})
		if apierrors.IsAlreadyExists(err) {
			err = apierrors.NewConflict(apiextensionsv1.Resource("customresourcedefinitions"), CRDName, err)
		}
		if err != nil {
			return "", fmt.Errorf("cannot create the CRD: %w", in.client.Explain(ctx, err))
		}
		return "created", nil
	}
	if before.DeletionTimestamp != nil {
		return "", fmt.Errorf("the CRD is being deleted, so install again once it is gone; see: %s", in.describeCRD())
	}
	crd.SetResourceVersion(before.ResourceVersion)
	after, err := in.crds.Apply(ctx, CRDName, crd, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: in.dryRun})
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot apply the CRD: %w", in.client.Explain(ctx, err))
	case before.Generation != after.GetGeneration():
		return "configured", nil
	}
	return "unchanged", nil
}

// release is a cluster's version, and what the cluster calls it.
type release struct {
	*version.Version
	name string
}

func (in *Installer) serverVersion(ctx context.Context) (release, error) {
	info, err := in.discovery.ServerVersionWithContext(ctx)
	if err != nil {
		return release{}, fmt.Errorf("cannot read the cluster's version: %w", in.client.Explain(ctx, err))
	}
	running, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return release{}, fmt.Errorf("cannot read the cluster's version: %w", err)
	}
	return release{running, info.GitVersion}, nil
}

// checkVersion refuses servers that would accept the CRD and drop its rules.
func (in *Installer) checkVersion(ctx context.Context) error {
	running, err := in.serverVersion(ctx)
	if err == nil && running.LessThan(version.MajorMinor(1, 25)) {
		return fmt.Errorf("the cluster runs Kubernetes %s, which would silently drop the CRD's validation rules; "+
			"upgrade to 1.25 or later (get, explain, heal and watch need no CRD)", running.name)
	}
	return err
}

// waitUntilServed goes by discovery, which is what kubectl and HPAs will ask.
func (in *Installer) waitUntilServed(ctx context.Context) error {
	served, err := cluster.Poll(ctx, servedWithin, func() (bool, error) {
		var list metav1.APIResourceList
		err := in.discovery.RESTClient().Get().AbsPath("/apis", v1alpha1.APIVersion).Do(ctx).Into(&list)
		if err != nil && !apierrors.IsNotFound(err) {
			return false, in.client.Explain(ctx, err)
		}
		return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == v1alpha1.Resource }), nil
	})
	if err == nil && !served {
		return fmt.Errorf("the CRD was applied but is not served after %s; see: %s", servedWithin, in.describeCRD())
	}
	return err
}
