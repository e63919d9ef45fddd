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
	"github.com/servicescale/kubectl-servicescale/internal/source/login"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// completionTimeout is how long the tab key may hold up a shell.
const completionTimeout = 2 * time.Second

// completer looks names up. It reports nothing, since any text would land in
// the middle of the line being typed: a failure only means fewer names.
type completer struct{ *app }

func newCompleter(a *app) *completer {
	silent := genericiooptions.IOStreams{In: strings.NewReader(""), Out: io.Discard, ErrOut: io.Discard}
	return &completer{app: &app{console: newConsole(silent), kube: a.kube, hasTimeout: a.hasTimeout, now: a.now}}
}

// nameLookup asks a cluster for some names.
type nameLookup func(context.Context, *connection) []string

// gather runs lookups at once, and returns the names that have arrived within completionTimeout.
func (c *completer) gather(cmd *cobra.Command, lookups ...nameLookup) []string {
	conn := c.connectionFor(cmd)
	if conn == nil {
		return nil
	}
	// The keyboard is the shell's, so no credential plugin may have it, even one that outlasts the lookup.
	login.Terminal.Reserve(func() {})
	ctx, cancel := context.WithTimeout(cmd.Root().Context(), completionTimeout)
	defer cancel()
	answers := make(chan []string, len(lookups))
	for _, lookup := range lookups {
		go func() { answers <- lookup(ctx, conn) }()
	}

	var names []string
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

// connectionFor returns the cluster that the command line names, or nil if there is no usable one.
// Of --contexts it takes the first, so that a key press does not log in to a whole fleet.
func (c *completer) connectionFor(cmd *cobra.Command) *connection {
	// For a flag that the command lacks, these give an error and the zero value.
	local, _ := cmd.Flags().GetBool("local")
	patterns, _ := cmd.Flags().GetStringSlice("contexts")
	allNamespaces, _ := cmd.Flags().GetBool("all-namespaces")
	if local {
		return nil
	}
	contextName := ""
	if len(patterns) > 0 {
		contexts, err := c.matchContexts(patterns)
		if err != nil {
			return nil
		}
		contextName = contexts[0]
	}
	conn, err := c.connect(contextName)
	if err != nil {
		return nil
	}
	if allNamespaces {
		conn.namespace = ""
	}
	return &conn
}

// lookUpObjects returns a lookup that lists a kind, and collects the names that namesOf gives for each object.
func lookUpObjects(kind *workload.Kind, namesOf func(workload.Object) []string) nameLookup {
	return func(ctx context.Context, conn *connection) []string {
		list, _ := conn.cluster.List(ctx, cluster.Query{Kind: kind, Namespace: conn.namespace})
		var names []string
		for _, object := range list.Objects {
			names = append(names, namesOf(object)...)
		}
		return names
	}
}

// intentNames returns the intents of the workloads named so far, or else of all.
func (c *completer) intentNames(cmd *cobra.Command, args []string) []string {
	names, err := parseNames(args)
	if err != nil {
		return nil
	}
	intentsOf := func(object workload.Object) []string {
		serviceScale, isServiceScale := object.(*workload.ServiceScale)
		if !isServiceScale || !namesCover(names, serviceScale) {
			return nil
		}
		return slices.Collect(maps.Keys(serviceScale.Spec.Intents))
	}
	return c.gather(cmd, lookUpObjects(workload.ServiceScaleKind, intentsOf))
}

// namesCover reports whether any of the names means a ServiceScale or its target. No names cover everything.
func namesCover(names []snapshot.Name, serviceScale *workload.ServiceScale) bool {
	if len(names) == 0 {
		return true
	}
	for _, name := range names {
		kind := workload.KindCalled(name.Type)
		ref := serviceScale.Target()
		if kind == workload.ServiceScaleKind {
			ref = serviceScale.Ref
		}
		nameMatches := name.Name == "" || name.Name == ref.Name
		kindMatches := kind == nil || kind.Matches(ref)
		if nameMatches && kindMatches {
			return true
		}
	}
	return false
}

// failoverNames returns the name of each failover that has an intent on some workload, expired or not.
func (c *completer) failoverNames(cmd *cobra.Command, _ []string) []string {
	var plans []string
	for _, name := range c.intentNames(cmd, nil) {
		if plan, isFailover := failover.NameOf(name); isFailover {
			plans = append(plans, plan)
		}
	}
	return plans
}

func (c *completer) namespaces(cmd *cobra.Command, _ []string) []string {
	return c.gather(cmd, lookUpNamespaces)
}

func lookUpNamespaces(ctx context.Context, conn *connection) []string {
	client, err := metadata.NewForConfig(conn.cluster.Config())
	if err != nil {
		return nil
	}
	resource := schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	var names []string
	for _, namespace := range list.Items {
		names = append(names, namespace.Name)
	}
	return names
}
