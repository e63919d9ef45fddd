package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ErrNoAggregatedDiscovery means that the cluster is older than Kubernetes 1.27, and takes a request for each API group.
var ErrNoAggregatedDiscovery = errors.New("listing their kinds takes Kubernetes 1.27 or later")

// CustomKinds returns the custom kinds that can be listed, each in its preferred version. It takes one request,
// and no cache: a kind that was installed a minute ago may be the answer.
func (c *Client) CustomKinds(ctx context.Context) ([]*workload.Kind, error) {
	// The two versions have the same fields.
	const acceptV2Beta1 = "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList"
	const aggregated = discovery.AcceptV2 + "," + acceptV2Beta1 + "," + discovery.AcceptV1
	var body []byte
	err := Retry(ctx, func() (err error) {
		body, err = c.send(ctx, c.rest.Get().AbsPath("/apis").SetHeader("Accept", aggregated))
		return err
	})
	if err != nil {
		return nil, err
	}
	var groups apidiscoveryv2.APIGroupDiscoveryList
	if err := json.Unmarshal(body, &groups); err != nil {
		return nil, err
	}
	if groups.Kind != "APIGroupDiscoveryList" {
		return nil, ErrNoAggregatedDiscovery
	}
	var kinds []*workload.Kind
	for i := range groups.Items {
		if group := &groups.Items[i]; workload.IsCustomGroup(group.Name) {
			kinds = append(kinds, kindsOf(group)...)
		}
	}
	return kinds, nil
}

// kindsOf returns the kinds of a group that can be listed. Its versions come in the order of preference.
func kindsOf(group *apidiscoveryv2.APIGroupDiscovery) (kinds []*workload.Kind) {
	for _, version := range group.Versions {
		// The server behind a stale version does not answer.
		if version.Freshness == apidiscoveryv2.DiscoveryFreshnessStale {
			continue
		}
		for _, resource := range version.Resources {
			isListed := slices.ContainsFunc(kinds, func(kind *workload.Kind) bool { return kind.Resource == resource.Resource })
			if isListed || resource.ResponseKind == nil || !slices.Contains(resource.Verbs, "list") {
				continue
			}
			kinds = append(kinds, &workload.Kind{
				Group:         group.Name,
				Versions:      []string{version.Version},
				Name:          resource.ResponseKind.Kind,
				Resource:      resource.Resource,
				ClusterScoped: resource.Scope == apidiscoveryv2.ScopeCluster,
			})
		}
	}
	return kinds
}

// DiscoverKindOf asks discovery for the kind of an object.
func (c *Client) DiscoverKindOf(ref workload.Ref) (*workload.Kind, error) {
	return c.discoverKind(schema.GroupKind{Group: ref.Group, Kind: ref.Kind})
}
