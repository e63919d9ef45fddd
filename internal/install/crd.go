// Package install puts the ServiceScale CRD and the controller into a cluster,
// and takes them out.
package install

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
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

func crds(client *cluster.Client) (dynamic.ResourceInterface, error) {
	dynamicClient, err := dynamic.NewForConfig(client.Config())
	if err != nil {
		return nil, err
	}
	return dynamicClient.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}), nil
}

func dryRunOption(dryRun bool) []string {
	if dryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func decodeCRD[T any]() (*T, error) {
	var crd T
	err := yaml.Unmarshal([]byte(CRD), &crd)
	return &crd, err
}

// readCRD returns the cluster's CRD, or nil if it has none.
func readCRD(ctx context.Context, client *cluster.Client) (*apiextensionsv1.CustomResourceDefinition, error) {
	resource, err := crds(client)
	if err != nil {
		return nil, err
	}
	object, err := resource.Get(ctx, CRDName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, client.Explain(ctx, err)
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
		return nil, fmt.Errorf("cannot read the CRD: %w", err)
	}
	return &crd, nil
}

func describeCRD(client *cluster.Client) string {
	return client.Origin().Command("", "describe", "crd", CRDName)
}

// ApplyCRD creates or updates the CRD and waits until it is served. It returns
// "created", "configured" or "unchanged", and fails if the cluster's CRD is newer.
func ApplyCRD(ctx context.Context, client *cluster.Client, serverDryRun bool) (result string, err error) {
	if err := checkVersion(ctx, client); err != nil {
		return "", err
	}
	err = cluster.Retry(ctx, func() (err error) {
		result, err = writeCRD(ctx, client, serverDryRun)
		return err
	})
	if err == nil && !serverDryRun {
		err = waitUntilServed(ctx, client)
	}
	return result, err
}

// writeCRD returns a conflict if the CRD is no longer as it was checked.
func writeCRD(ctx context.Context, client *cluster.Client, serverDryRun bool) (string, error) {
	resource, err := crds(client)
	if err != nil {
		return "", err
	}
	crd, err := decodeCRD[unstructured.Unstructured]()
	if err != nil {
		return "", err
	}
	before, err := readCRD(ctx, client)
	if err := cmp.Or(err, checkNotNewer(before)); err != nil {
		return "", err
	}
	if before == nil {
		// An apply has no way to say "only if there is none".
		_, err := resource.Create(ctx, crd, metav1.CreateOptions{FieldManager: v1alpha1.FieldManager, DryRun: dryRunOption(serverDryRun)})
		if apierrors.IsAlreadyExists(err) {
			err = apierrors.NewConflict(apiextensionsv1.Resource("customresourcedefinitions"), CRDName, err)
		}
		if err != nil {
			return "", fmt.Errorf("cannot create the CRD: %w", client.Explain(ctx, err))
		}
		return "created", nil
	}
	if before.DeletionTimestamp != nil {
		return "", fmt.Errorf("the CRD is being deleted, so install again once it is gone; see: %s", describeCRD(client))
	}
	crd.SetResourceVersion(before.ResourceVersion)
	after, err := resource.Apply(ctx, CRDName, crd, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: dryRunOption(serverDryRun)})
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot apply the CRD: %w", client.Explain(ctx, err))
	case before.Generation != after.GetGeneration():
		return "configured", nil
	}
	return "unchanged", nil
}

// checkVersion refuses servers that would accept the CRD and drop its rules.
func checkVersion(ctx context.Context, client *cluster.Client) error {
	server, err := discovery.NewDiscoveryClientForConfig(client.Config())
	if err != nil {
		return err
	}
	body, err := server.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err != nil {
		return client.Explain(ctx, err)
	}
	var info struct {
		GitVersion string `json:"gitVersion"`
	}
	if err := json.Unmarshal(body, &info); err != nil {
		return fmt.Errorf("cannot read the cluster's version: %w", err)
	}
	running, err := version.ParseGeneric(info.GitVersion)
	if err != nil {
		return fmt.Errorf("cannot read the cluster's version: %w", err)
	}
	if running.LessThan(version.MajorMinor(1, 25)) {
		return fmt.Errorf("the cluster runs Kubernetes %s, which would silently drop the CRD's validation rules; "+
			"upgrade to 1.25 or later (get, explain, heal and watch need no CRD)", info.GitVersion)
	}
	return nil
}

// waitUntilServed goes by discovery, which is what kubectl and HPAs will ask.
func waitUntilServed(ctx context.Context, client *cluster.Client) error {
	server, err := discovery.NewDiscoveryClientForConfig(client.Config())
	if err != nil {
		return err
	}
	served, err := cluster.Poll(ctx, servedWithin, func() (bool, error) {
		var list metav1.APIResourceList
		err := server.RESTClient().Get().AbsPath("/apis", v1alpha1.APIVersion).Do(ctx).Into(&list)
		if err != nil && !apierrors.IsNotFound(err) {
			return false, client.Explain(ctx, err)
		}
		return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == v1alpha1.Resource }), nil
	})
	if err == nil && !served {
		return fmt.Errorf("the CRD was applied but is not served after %s; see: %s", servedWithin, describeCRD(client))
	}
	return err
}
