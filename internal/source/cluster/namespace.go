package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ReadNamespace finds out whether a namespace exists. A list in it does not show that, since the list is merely
// empty if the namespace is missing.
func (c *Client) ReadNamespace(ctx context.Context, name string) (inventory.NamespaceState, error) {
	if err := checkNames(name); err != nil {
		return inventory.NamespaceUnknown, err
	}
	body, err := c.send(ctx, c.rest.Get().AbsPath("/api/v1/namespaces", name).SetHeader("Accept", "application/json"))
	switch {
	case apierrors.IsNotFound(err):
		return inventory.NamespaceMissing, nil
	case apierrors.IsForbidden(err):
		return c.inferNamespace(ctx, name), nil
	case err != nil:
		return inventory.NamespaceUnknown, err
	case workload.MetadataOf(body).DeletionTimestamp != nil:
		return inventory.NamespaceTerminating, nil
	}
	return inventory.NamespaceActive, nil
}

// inferNamespace looks for an object that can only be in a namespace that exists: its default ServiceAccount, or a
// RoleBinding. A user who may list Deployments there, but not everywhere, has such a RoleBinding.
func (c *Client) inferNamespace(ctx context.Context, name string) inventory.NamespaceState {
	_, err := c.send(ctx, c.rest.Get().AbsPath("/api/v1/namespaces", name, "serviceaccounts/default"))
	if err == nil {
		return inventory.NamespaceActive
	}
	if !apierrors.IsForbidden(err) {
		return inventory.NamespaceUnknown
	}
	listDeployments := func(path ...string) error {
		_, err := c.send(ctx, c.rest.Get().AbsPath(path...).Param("limit", "1"))
		return err
	}
	mayListThere := listDeployments("/apis/apps/v1/namespaces", name, "deployments") == nil
	if mayListThere && apierrors.IsForbidden(listDeployments("/apis/apps/v1/deployments")) {
		return inventory.NamespaceActive
	}
	return inventory.NamespaceUnknown
}
