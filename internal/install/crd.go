// Package install puts the ServiceScale CRD and the controller into a cluster,
// and takes them out.
package install

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// CRD is the manifest that controller-gen makes from pkg/api.
//
//go:embed servicescale.dev_servicescales.yaml
var CRD string

// CRDName is the name of the CustomResourceDefinition.
const CRDName = v1alpha1.Resource + "." + v1alpha1.Group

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

// ApplyCRD creates or updates the CRD and waits until it is served. It returns
// "created", "configured" or "unchanged".
func ApplyCRD(ctx context.Context, client *cluster.Client, serverDryRun bool) (string, error) {
	if err := checkVersion(ctx, client); err != nil {
		return "", err
	}
	resource, err := crds(client)
	if err != nil {
		return "", err
	}
	var crd unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(CRD), &crd); err != nil {
		return "", err
	}
	before, err := resource.Get(ctx, CRDName, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return "", client.Explain(ctx, err)
	}
	existed := err == nil
	after, err := resource.Apply(ctx, CRDName, &crd, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: dryRunOption(serverDryRun)})
	if err != nil {
		return "", fmt.Errorf("cannot apply the CRD: %w", client.Explain(ctx, err))
	}
	if !serverDryRun {
		if err := waitUntilServed(ctx, client); err != nil {
			return "", err
		}
	}
	switch {
	case !existed:
		return "created", nil
	case before.GetGeneration() != after.GetGeneration():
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
		return fmt.Errorf("the CRD was applied but is not served after %s; see: %s", servedWithin, client.Origin().Command("", "describe", "crd", CRDName))
	}
	return err
}

// CheckUnused fails while ServiceScales exist: deleting the CRD would delete their intents.
func CheckUnused(ctx context.Context, client *cluster.Client) error {
	list, err := client.List(ctx, cluster.Query{Kind: workload.ServiceScaleKind})
	switch {
	case errors.Is(err, cluster.ErrNotServed):
		return nil
	case err != nil:
		return fmt.Errorf("cannot tell whether ServiceScales exist: %w", err)
	case len(list.Objects) == 0:
		return nil
	}
	names := make([]string, len(list.Objects))
	for i, object := range list.Objects {
		names[i] = object.Metadata().Namespace + "/" + object.Metadata().Name
	}
	return fmt.Errorf("uninstalling would delete the intents in ServiceScale %s; release them first with: %s",
		text.Few(names), client.Origin().Command("", "servicescale", "release", "--all", "-A"))
}

// DeleteCRD reports whether there was a CRD to delete.
func DeleteCRD(ctx context.Context, client *cluster.Client, serverDryRun bool) (bool, error) {
	resource, err := crds(client)
	if err != nil {
		return false, err
	}
	err = resource.Delete(ctx, CRDName, metav1.DeleteOptions{DryRun: dryRunOption(serverDryRun)})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, client.Explain(ctx, err)
}
