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

// crowd is how many ServiceScales in a namespace make the guard slow down a failover of them all.
const crowd = 200

// GuardCost is empty unless a namespace has so many ServiceScales that the guard is a burden there.
func (in *Installer) GuardCost(ctx context.Context) (warning string, err error) {
	client, err := metadata.NewForConfig(in.client.Config())
	if err != nil {
		return "", err
	}
	scales, err := client.Resource(schema.GroupVersionResource{Group: v1alpha1.Group, Version: v1alpha1.Version, Resource: v1alpha1.Resource}).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", in.client.Explain(ctx, err)
	}
	exempt, err := client.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).List(ctx, metav1.ListOptions{LabelSelector: guardLabel + " in (off,scale)"})
	if err != nil {
		return "", in.client.Explain(ctx, err)
	}
	names := crowded(scales.Items, exempt.Items)
	if len(names) == 0 {
		return "", nil
	}
	return fmt.Sprintf("the guard checks each write of a workload against every ServiceScale in its namespace, and there are %d or more in %s, "+
		"which slows deploys and failovers there; to guard only the scale subresource, at a tenth of the cost, run: %s",
		crowd, text.Few(names), in.client.Origin().Command("", slices.Concat([]string{"label", "namespace"}, names, []string{guardLabel + "=scale", "--overwrite"})...)), nil
}

// crowded returns the namespaces that hold a crowd and are not exempt, sorted.
func crowded(scales, exempt []metav1.PartialObjectMetadata) (names []string) {
	counts := map[string]int{}
	for i := range scales {
		counts[scales[i].Namespace]++
	}
	for i := range exempt {
		delete(counts, exempt[i].Name)
	}
	for name, count := range counts {
		if count >= crowd {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
