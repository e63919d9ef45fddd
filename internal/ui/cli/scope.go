package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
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
	cmd.Flags().StringSliceVarP(&f.filenames, "filename", "f", nil, "A file, a directory, or - for standard input. Names objects in the cluster, unless --local is given.")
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
	// qualifiesNames puts the namespace in every message, as a failover's have it.
	qualifiesNames bool
}

// namesOne reports whether a single workload was asked for by name.
func (s *scope) namesOne() bool {
	return len(s.names) == 1 && s.names[0].Name != "" && !s.manyContexts
}

func (f *scopeFlags) check(args []string) error {
	switch {
	case f.local && len(f.filenames) == 0:
		return errors.New("--local reads files in place of a cluster; name them with -f")
	case f.local && len(f.contexts) > 0:
		return errors.New("--local reads no cluster, so it cannot go with --contexts")
	case !f.local && len(f.filenames) > 0 && len(args) > 0:
		return errors.New("name workloads either with -f or as arguments; to read the files as a dump, add --local")
	}
	if selector, err := labels.Parse(f.selector); err != nil || f.selector != "" && selector.Empty() {
		return fmt.Errorf("%q is not a label selector, as tier=1 or 'tier in (0,1)' are", f.selector)
	}
	return nil
}

func (f *scopeFlags) toScope(cmd *cobra.Command, a *app, args []string) (*scope, error) {
	if err := f.check(args); err != nil {
		return nil, err
	}
	names, err := f.names(cmd.Context(), a, args)
	if err != nil {
		return nil, err
	}
	s := &scope{names: names, manyContexts: len(f.contexts) > 0, manyNamespaces: f.allNamespaces}
	opts := snapshot.Options{Selector: f.selector, Names: names}
	opts.Internal.Follow = f.follows
	if f.local {
		if opts.Now = a.now(); !f.allNamespaces {
			opts.Namespace = *a.kube.Namespace
		}
		s.sources, s.manyNamespaces = []*source{{app: a, files: f.filenames, options: opts}}, opts.Namespace == ""
		return s, nil
	}
	contexts := []string{""}
	if s.manyContexts {
		if contexts, err = a.matchContexts(f.contexts); err != nil {
			return nil, err
		}
	}
	if len(contexts) > 1 && printers.IsTerminal(a.In) {
		cluster.Terminal.RelayTo(pluginOutput{a.console})
	}
	for _, name := range contexts {
		src := &source{app: a, options: opts, label: name}
		// One broken context is reported when it is read, and stops no other.
		if src.connection, src.broken = a.connect(name); src.broken != nil && !s.manyContexts {
			return nil, src.broken
		} else if src.broken == nil && !f.allNamespaces {
			src.options.Namespace = src.namespace
		}
		s.sources = append(s.sources, src)
	}
	for _, name := range names {
		s.manyNamespaces = s.manyNamespaces || name.Namespace != names[0].Namespace
	}
	return s, nil
}

func (f *scopeFlags) names(ctx context.Context, a *app, args []string) ([]snapshot.Name, error) {
	if f.follows && len(args) > 1 && workload.KindLeadingToWorkload(args[0]) != nil {
		return namesOfTypes(args[:1], args[1:])
	} else if f.local || len(f.filenames) == 0 {
		return parseNames(args)
	}
	names, err := namesInFiles(ctx, f.filenames, a.In)
	for _, name := range names {
		if err == nil {
			err = a.checkNamespace(name.Name, name.Namespace)
		}
	}
	return names, err
}

// checkNamespace refuses, as kubectl does, a file that disagrees with -n.
func (a *app) checkNamespace(name, namespace string) error {
	if given := *a.kube.Namespace; given != "" && namespace != "" && namespace != given {
		return fmt.Errorf("the file puts %s in namespace %s, but -n says %s; make them agree", name, namespace, given)
	}
	return nil
}
