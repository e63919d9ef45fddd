package cli

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/metadata"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// completionTimeout is how long the tab key may hold up a shell.
const completionTimeout = 2 * time.Second

// completer looks names up. It reports nothing, since any text would land in
// the middle of the line being typed: a failure only means fewer names.
type completer struct{ *app }

func newCompleter(a *app) *completer {
	silent := genericiooptions.IOStreams{In: strings.NewReader(""), Out: io.Discard, ErrOut: io.Discard}
	return &completer{&app{console: newConsole(silent), kube: a.kube, hasTimeout: a.hasTimeout, now: a.now}}
}

// lookup asks a cluster for some names.
type lookup func(context.Context, *connection) []string

// gather runs lookups at once and returns what has arrived in time.
func (c *completer) gather(cmd *cobra.Command, lookups ...lookup) (names []string) {
	conn := c.connectionFor(cmd)
	if conn == nil {
		return nil
	}
	// The keyboard is the shell's, also for a plugin that outlasts the lookup.
	cluster.Terminal.Reserve(func() {})
	ctx, cancel := context.WithTimeout(cmd.Root().Context(), completionTimeout)
	defer cancel()
	answers := make(chan []string, len(lookups))
	for _, look := range lookups {
		go func() { answers <- look(ctx, conn) }()
	}
	for range lookups {
		select {
		case answer := <-answers:
			names = append(names, answer...)
		case <-ctx.Done():
			return names
		}
	}
	return names
}

// connectionFor is nil if the line names no usable cluster. Of --contexts it
// takes the first, so that a key press does not log in to a whole fleet.
func (c *completer) connectionFor(cmd *cobra.Command) *connection {
	if local, _ := cmd.Flags().GetBool("local"); local {
		return nil
	}
	contexts := []string{""}
	if patterns, _ := cmd.Flags().GetStringSlice("contexts"); len(patterns) > 0 {
		var err error
		if contexts, err = c.matchContexts(patterns); err != nil {
			return nil
		}
	}
	conn, err := c.connect(contexts[0])
	if err != nil {
		return nil
	}
	if all, _ := cmd.Flags().GetBool("all-namespaces"); all {
		conn.namespace = ""
	}
	return &conn
}

// listing looks up the names that each object of a kind gives.
func listing(kind *workload.Kind, namesOf func(workload.Object) []string) lookup {
	return func(ctx context.Context, conn *connection) (names []string) {
		list, _ := conn.cluster.List(ctx, cluster.Query{Kind: kind, Namespace: conn.namespace})
		for _, object := range list.Objects {
			names = append(names, namesOf(object)...)
		}
		return names
	}
}

// workloads completes NAME, TYPE/NAME and TYPE NAME.
func (c *completer) workloads(several bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		// A bare name is seldom a ReplicaSet's, and they outnumber all the rest.
		kinds := slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return kind == workload.ReplicaSet })
		given, prefix := args, ""
		if len(args) > 0 && workload.KindCalled(args[0]) != nil {
			kinds, given = []*workload.Kind{workload.KindCalled(args[0])}, args[1:]
		} else if word, _, ok := strings.Cut(typed, "/"); ok {
			kinds, prefix = []*workload.Kind{workload.KindCalled(word)}, word+"/"
		}
		if kinds[0] == nil || len(given) > 0 && !several {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var lookups []lookup
		for _, kind := range kinds {
			lookups = append(lookups, listing(kind, func(object workload.Object) []string {
				meta := object.Metadata()
				if kind == workload.ReplicaSet && meta.Controller != nil || slices.Contains(given, prefix+meta.Name) {
					return nil
				}
				return []string{prefix + meta.Name}
			}))
		}
		names := matching(typed, c.gather(cmd, lookups...))
		if len(names) > 0 || len(kinds) == 1 || typed == "" {
			return names, cobra.ShellCompDirectiveNoFileComp
		}
		for _, kind := range workload.Kinds() {
			names = append(names, kind.Ref("", "").String())
		}
		return matching(typed, names), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

// intentNames returns the intents of the workloads named so far, or else of all.
func (c *completer) intentNames(cmd *cobra.Command, args []string) []string {
	names, err := parseNames(args)
	if err != nil {
		return nil
	}
	return c.gather(cmd, listing(workload.ServiceScaleKind, func(object workload.Object) []string {
		serviceScale, ok := object.(*workload.ServiceScale)
		if !ok || len(names) > 0 && !slices.ContainsFunc(names, func(name snapshot.Name) bool { return picks(name, serviceScale) }) {
			return nil
		}
		return slices.Collect(maps.Keys(serviceScale.Spec.Intents))
	}))
}

func picks(name snapshot.Name, serviceScale *workload.ServiceScale) bool {
	ref, kind := serviceScale.Target(), workload.KindCalled(name.Type)
	if kind == workload.ServiceScaleKind {
		ref = serviceScale.Ref
	}
	return (name.Name == "" || name.Name == ref.Name) && (kind == nil || kind.Matches(ref))
}

// failoverNames returns the plans that are in force.
func (c *completer) failoverNames(cmd *cobra.Command, _ []string) (plans []string) {
	for _, name := range c.intentNames(cmd, nil) {
		if plan, ok := failover.NameOf(name); ok {
			plans = append(plans, plan)
		}
	}
	return plans
}

func (c *completer) namespaces(cmd *cobra.Command, _ []string) []string {
	return c.gather(cmd, func(ctx context.Context, conn *connection) (names []string) {
		client, err := metadata.NewForConfig(conn.cluster.Config())
		if err != nil {
			return nil
		}
		list, err := client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil
		}
		for _, namespace := range list.Items {
			names = append(names, namespace.Name)
		}
		return names
	})
}
