package install

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// crowdedFrom is how many ServiceScales in a namespace make the guard slow down a failover of them all.
const crowdedFrom = 200

// GuardCost returns a warning if a namespace has so many ServiceScales that the guard is a burden there.
func (in *Installer) GuardCost(ctx context.Context) (warning string, err error) {
	namespaces, err := in.readCrowdedNamespaces(ctx)
	if err != nil || len(namespaces) == 0 {
		return "", err
	}
	labelArgs := slices.Concat([]string{"label", "namespace"}, namespaces, []string{guardLabel + "=scale", "--overwrite"})
	return fmt.Sprintf("the guard checks each write of a workload against every ServiceScale in its namespace, "+
		"and there are %d or more in %s, which slows deploys and failovers there; "+
		"to guard only the scale subresource, at a tenth of the cost, run: %s",
		crowdedFrom, text.Few(namespaces), in.client.Origin().Command("", labelArgs...)), nil
}

func (in *Installer) readCrowdedNamespaces(ctx context.Context) ([]string, error) {
	client, err := metadata.NewForConfig(in.client.Config())
	if err != nil {
		return nil, err
	}
	serviceScales := schema.GroupVersionResource{Group: v1alpha1.Group, Version: v1alpha1.Version, Resource: v1alpha1.Resource}
	scales, err := client.Resource(serviceScales).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, in.client.Explain(ctx, err)
	}
	namespaces := corev1.SchemeGroupVersion.WithResource("namespaces")
	exempt, err := client.Resource(namespaces).List(ctx, metav1.ListOptions{LabelSelector: guardLabel + " in (off,scale)"})
	if err != nil {
		return nil, in.client.Explain(ctx, err)
	}
	return crowdedNamespaces(scales.Items, exempt.Items), nil
}

// crowdedNamespaces returns, sorted, the namespaces that hold too many of the ServiceScales and are not exempt.
func crowdedNamespaces(scales, exempt []metav1.PartialObjectMetadata) (names []string) {
	counts := map[string]int{}
	for i := range scales {
		counts[scales[i].Namespace]++
	}
	for i := range exempt {
		delete(counts, exempt[i].Name)
	}
	for name, count := range counts {
		if count >= crowdedFrom {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
