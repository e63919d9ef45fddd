package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
)

// DiscoverType asks discovery for the kind that a command line names.
func (c *Client) DiscoverType(word string) (*workload.Kind, error) {
	mapper, err := c.mapper()
	if err != nil {
		return nil, err
	}
	versioned, unversioned := schema.ParseResourceArg(word)
	found, err := mapper.KindFor(unversioned.WithVersion(""))
	if err != nil && versioned != nil {
		found, err = mapper.KindFor(*versioned)
	}
	_, isUnanswered := errors.AsType[*url.Error](err)
	switch {
	case meta.IsNoMatchError(err):
		return nil, fmt.Errorf(`the cluster has no resource type %q; see "kubectl api-resources": %w`, word, ErrNotServed)
	case isUnanswered || apierrors.IsUnauthorized(err):
		return nil, c.Explain(context.Background(), err)
	case err != nil:
		return nil, err
	}
	return c.discoverKind(found.GroupKind())
}

// discoverKind asks discovery for a kind's resource and its preferred version.
func (c *Client) discoverKind(groupKind schema.GroupKind) (*workload.Kind, error) {
	mapper, err := c.mapper()
	if err != nil {
		return nil, err
	}
	mapping, err := mapper.RESTMapping(groupKind)
	if err != nil {
		return nil, err
	}
	return &workload.Kind{
		Group:    groupKind.Group,
		Name:     groupKind.Kind,
		Versions: []string{mapping.Resource.Version},
		Resource: mapping.Resource.Resource,

		ClusterScoped: mapping.Scope.Name() == meta.RESTScopeNameRoot,
	}, nil
}

// GetScalable reads an object of a discovered kind through its scale subresource.
// It returns inventory.ErrNotWorkload if the object has none.
func (c *Client) GetScalable(ctx context.Context, kind *workload.Kind, namespace, name string) (*workload.Workload, error) {
	if err := checkNames(namespace, name); err != nil {
		return nil, err
	}
	e := endpoint{kind: kind, version: kind.Versions[0]}
	var body, scaleBody []byte
	var err, scaleErr error
	parallel.Do(
		func() { body, err = c.send(ctx, c.request(http.MethodGet, e, namespace, name)) },
		func() { scaleBody, scaleErr = c.send(ctx, c.request(http.MethodGet, e, namespace, name, "scale")) },
	)
	switch {
	case err != nil:
		return nil, err
	case apierrors.IsNotFound(scaleErr):
		return nil, inventory.ErrNotWorkload
	case scaleErr != nil:
		return nil, scaleErr
	}
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(scaleBody, &scale); err != nil {
		return nil, fmt.Errorf("cannot read the scale of %s: %w", kind.Ref(namespace, name), err)
	}
	return workload.DecodeScalable(e.encoded(body, false), &scale)
}

// GetOwner reads an operator's resource for its spec.replicas. It returns
// workload.ErrIrrelevant if the resource has no such field.
func (c *Client) GetOwner(ctx context.Context, owner workload.Ref) (workload.Object, error) {
	if err := checkNames(owner.Namespace, owner.Name); err != nil {
		return nil, err
	}
	kind, err := c.discoverKind(schema.GroupKind{Group: owner.Group, Kind: owner.Kind})
	if err != nil {
		return nil, err
	}
	e := endpoint{kind: kind, version: kind.Versions[0]}
	body, err := c.send(ctx, c.request(http.MethodGet, e, owner.Namespace, owner.Name))
	if err != nil {
		return nil, err
	}
	return e.decodeObject(body)
}
