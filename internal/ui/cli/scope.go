package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/login"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// scopeFlags say which workloads a command covers, and where they are read from.
type scopeFlags struct {
	// follows lets an autoscaler, a pod or an owned ReplicaSet stand for its workload.
	follows       bool
	allNamespaces bool
	selector      string
	filenames     []string
	local         bool
	contexts      []string
}

func (f *scopeFlags) addSelection(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Cover all namespaces.")
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Keep workloads with these labels, such as tier=1.")
}

func (f *scopeFlags) addFiles(cmd *cobra.Command) {
	cmd.Flags().StringSliceVarP(&f.filenames, "filename", "f", nil,
		"A file, a directory, or - for standard input. Names objects in the cluster, unless --local is given.")
	cmd.Flags().BoolVar(&f.local, "local", false, "Read the files of -f in place of a cluster.")
}

func (f *scopeFlags) addContexts(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.contexts, "contexts", nil, "Run on several kubeconfig contexts at once, such as east,prod-*.")
}

// scope is scopeFlags, checked, with a source for each cluster.
type scope struct {
	sources []*source
	names   []snapshot.Name
	// manyContexts and manyNamespaces decide the leading columns.
	manyContexts, manyNamespaces bool
	// qualifiesNames puts the namespace before a workload's name in every message, as a failover does.
	qualifiesNames bool
}

// namesOneWorkload reports whether a single workload was asked for by name.
func (s *scope) namesOneWorkload() bool {
	return len(s.names) == 1 && s.names[0].Name != "" && !s.manyContexts
}

// namedTypeAndOneName reports whether two bare words turned out, when the source was loaded, to be TYPE NAME.
func (s *scope) namedTypeAndOneName() bool {
	// retryAsTypeAndNames replaces the source's two names with one, and leaves the scope's as they were.
	return !s.manyContexts && len(s.names) == 2 && len(s.sources[0].options.Names) == 1
}

// where says what was searched, such as "in namespace shop", for a message that nothing was found.
func (s *scope) where() string {
	namespace := s.sources[0].options.Namespace
	isLocal := s.sources[0].files != nil
	switch {
	case isLocal && namespace != "":
		return "in namespace " + namespace + " of the files"
	case isLocal:
		return "in the files"
	case s.manyContexts:
		return "in these contexts"
	case namespace == "":
		return "in any namespace"
	}
	return "in namespace " + namespace
}

// whereSelected is where, after "on the chosen workloads" if names or a selector narrow the search.
func (s *scope) whereSelected() string {
	if len(s.names) > 0 || s.sources[0].options.Selector != "" {
		return "on the chosen workloads " + s.where()
	}
	return s.where()
}

// check refuses flags that contradict each other or the arguments, and a selector that is not valid.
func (f *scopeFlags) check(args []string) error {
	switch {
	case f.local && len(f.filenames) == 0:
		return errors.New("--local reads files in place of a cluster; name them with -f")
	case f.local && len(f.contexts) > 0:
		return errors.New("--local reads no cluster, so it cannot go with --contexts")
	case f.filesNameWorkloads() && len(args) > 0:
		return errors.New("name workloads either with -f or as arguments; to read the files as a dump, add --local")
	}
	if f.selector == "" {
		return nil
	}
	// A selector of nothing but spaces would match every workload.
	selector, err := labels.Parse(f.selector)
	if err != nil || selector.Empty() {
		return fmt.Errorf("%q is not a label selector, as tier=1 or 'tier in (0,1)' are", f.selector)
	}
	return nil
}

// filesNameWorkloads reports whether -f names objects in the cluster, and is not a dump.
func (f *scopeFlags) filesNameWorkloads() bool {
	return !f.local && len(f.filenames) > 0
}

// toScope checks the flags and prepares the sources. It contacts no cluster.
func (f *scopeFlags) toScope(cmd *cobra.Command, a *app, args []string) (*scope, error) {
	if err := f.check(args); err != nil {
		return nil, err
	}
	names, err := f.readNames(cmd.Context(), a, args)
	if err != nil {
		return nil, err
	}
	opts := snapshot.Options{Selector: f.selector, Names: names}
	opts.Internal.Follow = f.follows
	if f.local {
		src := f.fileSource(a, opts)
		return &scope{sources: []*source{src}, names: names, manyNamespaces: src.options.Namespace == ""}, nil
	}
	sources, err := f.clusterSources(a, opts)
	if err != nil {
		return nil, err
	}
	return &scope{
		sources:        sources,
		names:          names,
		manyContexts:   len(f.contexts) > 0,
		manyNamespaces: f.allNamespaces || spansNamespaces(names) || differInNamespace(sources),
	}, nil
}

// fileSource returns the source for --local. It covers every namespace unless -n is given.
func (f *scopeFlags) fileSource(a *app, opts snapshot.Options) *source {
	opts.Now = a.now()
	if !f.allNamespaces {
		opts.Namespace = *a.kube.Namespace
	}
	return &source{app: a, files: f.filenames, options: opts}
}

// clusterSources returns a source for each context of --contexts, or else for the current context.
// A broken context among --contexts is reported when it is read, and stops no other.
func (f *scopeFlags) clusterSources(a *app, opts snapshot.Options) ([]*source, error) {
	if len(f.contexts) == 0 {
		src := f.clusterSource(a, "", opts)
		if src.broken != nil {
			return nil, src.broken
		}
		return []*source{src}, nil
	}
	contexts, err := a.matchContexts(f.contexts)
	if err != nil {
		return nil, err
	}
	if len(contexts) > 1 && printers.IsTerminal(a.In) {
		login.Terminal.ShareAmongContexts()
	}
	var sources []*source
	for _, name := range contexts {
		sources = append(sources, f.clusterSource(a, name, opts))
	}
	return sources, nil
}

// clusterSource returns the source for the named context or, with no name, for what the connection flags say.
func (f *scopeFlags) clusterSource(a *app, contextName string, opts snapshot.Options) *source {
	conn, err := a.connect(contextName)
	if err == nil && !f.allNamespaces {
		opts.Namespace = conn.namespace
	}
	return &source{app: a, connection: conn, broken: err, options: opts, label: contextName}
}

// readNames returns the workloads that the arguments or the files of -f name.
func (f *scopeFlags) readNames(ctx context.Context, a *app, args []string) ([]snapshot.Name, error) {
	// As in "hpa web" or "pod web-0".
	beginsWithRelatedType := f.follows && len(args) > 1 && workload.KindLeadingToWorkload(args[0]) != nil
	if beginsWithRelatedType {
		return namesOfTypes(args[:1], args[1:])
	}
	if !f.filesNameWorkloads() {
		return parseNames(args)
	}
	names, err := namesInFiles(ctx, f.filenames, a.In)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := a.checkNamespace(name.Name, name.Namespace); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// checkNamespace refuses, as kubectl does, a file that disagrees with -n.
func (a *app) checkNamespace(name, namespace string) error {
	given := *a.kube.Namespace
	if given != "" && namespace != "" && namespace != given {
		return fmt.Errorf("the file puts %s in namespace %s, but -n says %s; make them agree", name, namespace, given)
	}
	return nil
}
