package lease

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// answerLifetime is how long a namespace's controllers are remembered, so that a
// command over many workloads does not ask once for each.
const answerLifetime = 2 * time.Second

// Reader reads the Leases of one cluster. What does not exist is returned empty, with no error.
type Reader interface {
	Get(ctx context.Context, namespace, name string) (coordinationv1.Lease, error)
	List(ctx context.Context, namespace, labelSelector string) (coordinationv1.LeaseList, error)
	// Now returns the time by the API server's clock.
	Now() time.Time
}

// Finder finds the running controllers of one cluster. It is safe for concurrent use.
type Finder struct {
	reader Reader

	mutex sync.Mutex
	// lookups holds a lookup for each namespace that was asked about lately.
	lookups *cache.Expiring
}

// lookup returns the selectors of a namespace's controllers. Its first call reads them, and later calls share the result.
type lookup func() ([]labels.Selector, error)

// NewFinder returns a Finder that has read nothing yet.
func NewFinder(reader Reader) *Finder {
	return &Finder{reader: reader, lookups: cache.NewExpiring()}
}

// HasController reports whether running controllers own all of a namespace, or at
// least each of the given workloads in it. A workload that could not be read is
// nil. With an error, the answer is not known.
func (f *Finder) HasController(ctx context.Context, namespace string, workloads ...*workload.Workload) (bool, error) {
	selectors, readErr := f.readSelectorsCached(ctx, namespace)
	// An empty selector matches every workload.
	if slices.ContainsFunc(selectors, labels.Selector.Empty) {
		return true, nil
	}
	if len(selectors) == 0 {
		return false, readErr
	}
	areLabelsKnown := len(workloads) > 0 && !slices.Contains(workloads, nil)
	if !areLabelsKnown {
		return false, fmt.Errorf("a controller owns only the workloads with the labels %s", selectors[len(selectors)-1])
	}
	for _, w := range workloads {
		isOwned := slices.ContainsFunc(selectors, func(selector labels.Selector) bool { return selector.Matches(w.Labels) })
		if !isOwned {
			return false, readErr
		}
	}
	return true, nil
}

// readSelectorsCached returns the selectors of the running controllers that cover a namespace.
// It reads the Leases only if no caller has done so within answerLifetime.
func (f *Finder) readSelectorsCached(ctx context.Context, namespace string) ([]labels.Selector, error) {
	selectors, err := f.lookupFor(ctx, namespace)()
	if err != nil && !apierrors.IsForbidden(err) {
		// One caller's failure is not the answer for a whole namespace.
		f.lookups.Delete(namespace)
	}
	return selectors, err
}

// lookupFor returns the namespace's recent lookup, or else stores a new one.
func (f *Finder) lookupFor(ctx context.Context, namespace string) lookup {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	stored, _ := f.lookups.Get(namespace)
	if recent, exists := stored.(lookup); exists {
		return recent
	}
	var fresh lookup = sync.OnceValues(func() ([]labels.Selector, error) { return f.readSelectors(ctx, namespace) })
	f.lookups.Set(namespace, fresh, answerLifetime)
	return fresh
}

// readSelectors returns the selectors of the running controllers that cover a namespace. A controller
// that owns everything gives an empty selector, and then no others are read. With an error, some may be missing.
func (f *Finder) readSelectors(ctx context.Context, namespace string) (selectors []labels.Selector, readErr error) {
	leaseNamespaces := []string{SystemNamespace, namespace}
	for _, leaseNamespace := range leaseNamespaces {
		lease, err := f.reader.Get(ctx, leaseNamespace, Name)
		if err != nil {
			readErr = err
		} else if isHeld(&lease, f.reader.Now()) {
			selectors = append(selectors, labels.Everything())
		}
	}
	if len(selectors) > 0 {
		return selectors, nil
	}
	for _, leaseNamespace := range leaseNamespaces {
		list, err := f.reader.List(ctx, leaseNamespace, nameLabel+"="+Name)
		if err != nil {
			readErr = err
		}
		for _, lease := range list.Items {
			selector := selectorOf(&lease)
			if selector != nil && isHeld(&lease, f.reader.Now()) {
				selectors = append(selectors, selector)
			}
		}
	}
	return selectors, readErr
}
