package standin

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

// InstallSchemaless serves another project's kind with no schema and no controller,
// so that a test writes its status along with its spec.
func InstallSchemaless(ctx context.Context, client kubernetes.Interface, group, version, kind string) error {
	api := client.Discovery().RESTClient()
	plural := strings.ToLower(kind) + "s"
	crd := fmt.Appendf(nil, `{"metadata":{"name":"%s.%s"},"spec":{"group":%[2]q,"scope":"Namespaced","names":{"kind":%q,"plural":%[1]q},`+
		`"versions":[{"name":%[4]q,"served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}}]}}`,
		plural, group, kind, version)
	if err := api.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").SetHeader("Content-Type", "application/json").Body(crd).Do(ctx).Error(); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, retryDelay, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		return api.Get().AbsPath("/apis", group, version, plural).Do(ctx).Error() == nil, nil
	})
}
