package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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

// IsOwnController reports whether a workload runs this plugin's controller.
func IsOwnController(w *workload.Workload) bool {
	return w.Template.Labels[leaseLabel] == LeaseName || w.Name == LeaseName
}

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

// HasController reports whether live controllers own all of a namespace, or at
// least each of the given workloads in it. A workload that could not be read is
// nil. With an error, the answer is not known.
func (c *Client) HasController(ctx context.Context, namespace string, workloads ...*workload.Workload) (bool, error) {
	controllers, unknown := c.controllersOf(ctx, namespace)
	unowned := slices.Clone(workloads)
	for _, selector := range controllers {
		if selector.Empty() {
			return true, nil
		}
		if len(workloads) == 0 || slices.Contains(workloads, nil) {
			unknown = fmt.Errorf("a controller owns only the workloads with the labels %s", selector)
		}
		unowned = slices.DeleteFunc(unowned, func(w *workload.Workload) bool { return w != nil && selector.Matches(w.Labels) })
	}
	if len(workloads) > 0 && len(unowned) == 0 {
		return true, nil
	}
	return false, unknown
}

// LacksController reports that no live controller is known to own the workload, which may be nil.
// It is false if that cannot be found out.
func (c *Client) LacksController(ctx context.Context, namespace string, w *workload.Workload) bool {
	running, err := c.HasController(ctx, namespace, w)
	return !running && err == nil
}

func (c *Client) controllersOf(ctx context.Context, namespace string) ([]labels.Selector, error) {
	return c.controllers.of(namespace, func() ([]labels.Selector, error) { return c.readControllers(ctx, namespace) })
}

// readControllers returns the selectors of the live controllers that cover a namespace.
// It looks for those with a selector only if none covers all of it.
func (c *Client) readControllers(ctx context.Context, namespace string) (controllers []labels.Selector, unknown error) {
	places := []string{SystemNamespace, namespace}
	for _, place := range places {
		var lease coordinationv1.Lease
		if err := readLeases(ctx, c, c.request(http.MethodGet, leases(), place, LeaseName), &lease); err != nil {
			unknown = err
		} else if c.isLive(&lease) {
			controllers = append(controllers, labels.Everything())
		}
	}
	if len(controllers) > 0 {
		return controllers, nil
	}
	for _, place := range places {
		var list coordinationv1.LeaseList
		query := Query{Namespace: place, LabelSelector: leaseLabel + "=" + LeaseName}
		if err := readLeases(ctx, c, c.collection(leases(), query), &list); err != nil {
			unknown = err
		}
		for i := range list.Items {
			if selector, err := labels.Parse(list.Items[i].Annotations[selectorAnnotation]); err == nil && !selector.Empty() && c.isLive(&list.Items[i]) {
				controllers = append(controllers, selector)
			}
		}
	}
	return controllers, unknown
}

// recentControllers keeps a command over a fleet from asking once for each workload.
type recentControllers struct {
	mutex   sync.Mutex
	answers *cache.Expiring
}

func (r *recentControllers) of(namespace string, read func() ([]labels.Selector, error)) ([]labels.Selector, error) {
	const fresh = 2 * time.Second
	r.mutex.Lock()
	cached, _ := r.answers.Get(namespace)
	answer, ok := cached.(func() ([]labels.Selector, error))
	if !ok {
		answer = sync.OnceValues(read)
		r.answers.Set(namespace, answer, fresh)
	}
	r.mutex.Unlock()
	controllers, err := answer()
	if err != nil && !apierrors.IsForbidden(err) {
		// One caller's failure is not the answer for a whole namespace.
		r.answers.Delete(namespace)
	}
	return controllers, err
}

func leases() endpoint {
	return endpoint{&workload.Kind{Group: coordinationv1.GroupName, Resource: "leases"}, "v1"}
}

// readLeases leaves into empty if there is nothing to read.
func readLeases[T any](ctx context.Context, c *Client, request *rest.Request, into *T) error {
	body, err := c.send(ctx, request)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (c *Client) isLive(lease *coordinationv1.Lease) bool {
	spec := lease.Spec
	if ptr.Deref(spec.HolderIdentity, "") == "" || spec.RenewTime == nil {
		return false
	}
	duration := time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second
	return c.Now().Before(spec.RenewTime.Add(duration))
}
