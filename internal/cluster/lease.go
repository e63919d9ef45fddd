package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/cespare/xxhash/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// A controller for every namespace holds its Lease in SystemNamespace; one for
// a single namespace holds it there.
const (
	LeaseName       = "servicescale-controller"
	SystemNamespace = "servicescale-system"
)

// A Lease's label tells it from other programs', and its annotation holds the
// selector of a controller that is limited by one.
const (
	leaseLabel         = "app.kubernetes.io/name"
	selectorAnnotation = v1alpha1.Group + "/selector"
)

// LeaseFor returns the Lease of the controllers with one scope. Each selector
// has its own, or only one of two controllers with different work would run.
func LeaseFor(namespace string, selector labels.Selector) metav1.ObjectMeta {
	lease := metav1.ObjectMeta{Namespace: cmp.Or(namespace, SystemNamespace), Name: LeaseName, Labels: map[string]string{leaseLabel: LeaseName}}
	if !selector.Empty() {
		lease.Name = fmt.Sprintf("%s-%016x", LeaseName, xxhash.Sum64String(selector.String()))
		lease.Annotations = map[string]string{selectorAnnotation: selector.String()}
	}
	return lease
}

// HasController reports whether a controller holds a live Lease that covers the
// namespace. With an error, that is not known.
func (c *Client) HasController(ctx context.Context, namespace string) (bool, error) {
	var unknown error
	for _, where := range []string{SystemNamespace, namespace} {
		live, err := c.isLeaseLive(ctx, where)
		if live {
			return true, nil
		}
		if err != nil && !apierrors.IsNotFound(err) {
			unknown = err
		}
	}
	return false, unknown
}

func (c *Client) isLeaseLive(ctx context.Context, namespace string) (bool, error) {
	leases := endpoint{&workload.Kind{Group: coordinationv1.GroupName, Resource: "leases"}, "v1"}
	body, err := c.send(ctx, c.request(http.MethodGet, leases, namespace, LeaseName))
	if err != nil {
		return false, err
	}
	var lease coordinationv1.Lease
	if err := json.Unmarshal(body, &lease); err != nil {
		return false, err
	}
	spec := lease.Spec
	if ptr.Deref(spec.HolderIdentity, "") == "" || spec.RenewTime == nil {
		return false, nil
	}
	duration := time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second
	return c.Now().Before(spec.RenewTime.Add(duration)), nil
}
