package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// source is one cluster, or the files of --local.
type source struct {
	app *app
	// connection has no cluster for files, or for a context that is broken.
	connection
	broken  error
	files   []string
	options snapshot.Options
	// label names the cluster in messages when there are several.
	label string
}

// allowFallback lets someone who may not list all namespaces see their own.
func (s *source) allowFallback() { s.options.Internal.FallbackNamespace = s.namespace }

// load reads the source and reports the names that match nothing.
func (s *source) load(ctx context.Context, depth snapshot.Depth) (*inventory.Inventory, error) {
	opts := s.options
	opts.Depth = depth
	snap, err := s.read(ctx, opts)
	if err != nil {
		return nil, err
	}
	if typed, ok := asTypeAndNames(opts.Names); ok && s.mayBeType(snap, opts.Names[0].Name) {
		opts.Names = typed
		if again, err := s.read(ctx, opts); err == nil && len(again.Workloads()) > 0 {
			snap, s.options.Names = again, typed
		}
	}
	for _, err := range snap.Unmatched() {
		s.reportError(err)
	}
	// Every command says this one, since it puts the count itself in doubt.
	for _, gap := range snap.Unread() {
		if gap.Resource == workload.UndumpedGap {
			s.warnOfGap(gap)
		}
	}
	return snap, nil
}

// mayBeType reports whether a first word that names no workload is worth another read.
func (s *source) mayBeType(snap *inventory.Inventory, word string) bool {
	unmatched := snap.Unmatched()
	return len(unmatched) > 0 && errors.Is(unmatched[0], snapshot.ErrNotFound) && !slices.Contains(s.files, "-") &&
		!slices.ContainsFunc(snap.Workloads(), func(ref workload.Ref) bool { return ref.Name == word })
}

func (s *source) read(ctx context.Context, opts snapshot.Options) (*inventory.Inventory, error) {
	switch {
	case s.broken != nil:
		return nil, s.broken
	case s.cluster == nil:
		return snapshot.LoadFiles(ctx, s.files, s.app.In, opts)
	}
	return snapshot.Load(ctx, s.cluster, opts)
}

// warnOfGaps says that the answer is partial.
func (s *source) warnOfGaps(snap *inventory.Inventory) {
	for _, gap := range snap.Unread() {
		s.warnOfGap(gap)
	}
}

func (s *source) warnOfGap(gap inventory.Unread) {
	s.warn("the answer is partial: %s: %s", gap.Resource, gap.Reason)
}

// warnOfWorkloadGaps is for a write to whatever matches, where a kind that could
// not be listed is left out.
func (s *source) warnOfWorkloadGaps(snap *inventory.Inventory) {
	for _, gap := range snap.Unread() {
		if kind := workload.KindCalled(gap.Resource); kind != nil {
			s.warn("%s could not be listed (%s), so some may be left out", gap.Resource, gap.Reason)
		}
	}
}

func (s *source) prefix() string {
	if s.label == "" {
		return ""
	}
	return "context " + s.label + ": "
}

func (s *source) warn(format string, args ...any) {
	s.app.warn("%s%s", s.prefix(), fmt.Sprintf(format, args...))
}

func (s *source) reportError(err error) {
	s.app.reportError(fmt.Errorf("%s%w", s.prefix(), err))
}

// where says what was searched, for a message that nothing was found.
func (s *scope) where() string {
	first := s.sources[0]
	switch {
	case first.files != nil && first.options.Namespace != "":
		return "in namespace " + first.options.Namespace + " of the files"
	case first.files != nil:
		return "in the files"
	case s.manyContexts:
		return "in these contexts"
	case first.options.Namespace == "":
		return "in any namespace"
	}
	return "in namespace " + first.options.Namespace
}

// eachSource runs on all sources at once, so that a dead cluster delays no other.
// It reports each failure as it comes, and returns the results in order, with the
// number of sources that answered.
func eachSource[T any](s *scope, run func(*source) ([]T, error)) (results []T, answered int) {
	var failed atomic.Int64
	parts := parallel.Map(len(s.sources), s.sources, func(src *source) []T {
		part, err := run(src)
		if err != nil {
			failed.Add(1)
			src.reportError(err)
		}
		return part
	})
	return slices.Concat(parts...), len(parts) - int(failed.Load())
}
