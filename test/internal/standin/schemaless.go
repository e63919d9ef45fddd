package standin

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/client-go/kubernetes"
)

// InstallSchemaless serves another project's kind with no schema and no controller,
// so that a test writes its status along with its spec.
func InstallSchemaless(ctx context.Context, client kubernetes.Interface, group, version, kind string) error {
	plural := strings.ToLower(kind) + "s"
	crd := fmt.Appendf(nil, schemalessCRD, plural, group, kind, version)
	if err := postJSON(ctx, client, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd); err != nil {
		return err
	}
	return waitUntilServed(ctx, func(ctx context.Context) error {
		return client.Discovery().RESTClient().Get().AbsPath("/apis", group, version, plural).Do(ctx).Error()
	})
}

// schemalessCRD is a format that takes a plural, a group, a kind and a version. A group of Kubernetes demands the annotation.
const schemalessCRD = `{"metadata":{"name":"%[1]s.%[2]s","annotations":{"api-approved.kubernetes.io":"unapproved"}},` +
	`"spec":{"group":%[2]q,"scope":"Namespaced",` +
	`"names":{"kind":%[3]q,"plural":%[1]q},"versions":[{"name":%[4]q,"served":true,"storage":true,` +
	`"schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}}]}}`
