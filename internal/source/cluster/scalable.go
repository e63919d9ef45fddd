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
	object, scale, err := c.getWithScale(ctx, kind, namespace, name)
	switch {
	case object.Data == nil:
		return nil, err
	case apierrors.IsNotFound(err):
		return nil, inventory.ErrNotWorkload
	case err != nil:
		return nil, err
	}
	return workload.DecodeScalable(object, scale)
}

// Scale is what came of reading the scale subresource of a Generic. It is zero if the kind has none.
type Scale struct {
	Counts workload.Counts
	// Err is why it could not be read.
	Err error
}

// GetGeneric reads an object of a discovered kind, with its scale subresource.
func (c *Client) GetGeneric(ctx context.Context, kind *workload.Kind, namespace, name string) (*workload.Generic, Scale, error) {
	object, scale, err := c.getWithScale(ctx, kind, namespace, name)
	var read Scale
	switch {
	case object.Data == nil:
		return nil, Scale{}, err
	case err == nil:
		read.Counts = workload.CountsOf(scale)
	case !apierrors.IsNotFound(err) && workload.IsCustomGroup(kind.Group):
		read.Err = err
	}
	generic, err := workload.DecodeGeneric(object)
	return generic, read, err
}

// getWithScale reads an object and its scale subresource. If the object has Data, the error is that of the subresource.
func (c *Client) getWithScale(
	ctx context.Context, kind *workload.Kind, namespace, name string,
) (workload.Encoded, *autoscalingv1.Scale, error) {
	if err := checkNames(namespace, name); err != nil {
		return workload.Encoded{}, nil, err
	}
	e := endpoint{kind: kind, version: kind.Versions[0]}
	var body, scaleBody []byte
	var err, scaleErr error
	parallel.Do(
		func() { body, err = c.send(ctx, c.request(http.MethodGet, e, namespace, name)) },
		func() { scaleBody, scaleErr = c.send(ctx, c.request(http.MethodGet, e, namespace, name, "scale")) },
	)
	if err != nil {
		return workload.Encoded{}, nil, err
	}
	object := e.encoded(body, false)
	if scaleErr != nil {
		return object, nil, scaleErr
	}
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(scaleBody, &scale); err != nil {
		return object, nil, fmt.Errorf("cannot read the scale of %s: %w", kind.Ref(namespace, name), err)
	}
	return object, &scale, nil
}

// GetNamespace reads a Namespace for its annotations.
func (c *Client) GetNamespace(ctx context.Context, name string) (*workload.Generic, error) {
	if err := checkNames(name); err != nil {
		return nil, err
	}
	e := endpoint{kind: workload.NamespaceKind, version: workload.NamespaceKind.Versions[0]}
	body, err := c.send(ctx, c.request(http.MethodGet, e, "", name))
	if err != nil {
		return nil, err
	}
	return workload.DecodeGeneric(e.encoded(body, false))
}
