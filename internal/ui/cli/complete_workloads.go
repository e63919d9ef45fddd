package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// typedWorkloads is what a command line says so far about the workload that is being completed.
type typedWorkloads struct {
	// kinds are the kinds to list. There are none after a TYPE/ that is not built in.
	kinds   []*workload.Kind
	hasType bool
	// prefix is the "TYPE/" that the word begins with, if any.
	prefix string
	// given are the workloads that the line names already.
	given []string
}

// parseTypedWorkloads reads the arguments so far, and the word being typed, as TYPE NAME, TYPE/NAME or NAME.
func parseTypedWorkloads(args []string, typed string) typedWorkloads {
	if len(args) > 0 {
		if kind := workload.KindCalled(args[0]); kind != nil {
			return typedWorkloads{kinds: []*workload.Kind{kind}, hasType: true, given: args[1:]}
		}
	}
	if typeName, _, hasSlash := strings.Cut(typed, "/"); hasSlash {
		line := typedWorkloads{hasType: true, prefix: typeName + "/", given: args}
		if kind := workload.KindCalled(typeName); kind != nil {
			line.kinds = []*workload.Kind{kind}
		}
		return line
	}
	// A bare name is seldom a ReplicaSet's, and they outnumber all the rest.
	kinds := slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return kind == workload.ReplicaSet })
	return typedWorkloads{kinds: kinds, given: args}
}

// lookupOf returns the lookup for the workloads of one kind. It leaves out those that are named
// already, and ReplicaSets that have an owner.
func (t typedWorkloads) lookupOf(kind *workload.Kind) nameLookup {
	return lookUpObjects(kind, func(object workload.Object) []string {
		meta := object.Metadata()
		word := t.prefix + meta.Name
		isOwnedReplicaSet := kind == workload.ReplicaSet && meta.Controller != nil
		if isOwnedReplicaSet || slices.Contains(t.given, word) {
			return nil
		}
		return []string{word}
	})
}

// oneWorkload completes a workload, unless the line names one already.
func (c *completer) oneWorkload(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(parseTypedWorkloads(args, typed).given) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return c.severalWorkloads(cmd, args, typed)
}

// severalWorkloads completes NAME, TYPE/NAME and TYPE NAME. A bare word that begins no workload's
// name is completed as a type.
func (c *completer) severalWorkloads(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	line := parseTypedWorkloads(args, typed)
	if len(line.kinds) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var lookups []nameLookup
	for _, kind := range line.kinds {
		lookups = append(lookups, line.lookupOf(kind))
	}
	names := completionsOf(typed, c.gather(cmd, lookups...))
	mayBeType := len(names) == 0 && !line.hasType && typed != ""
	if mayBeType {
		return completionsOf(typed, typePrefixes()), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// typePrefixes returns "deployment/" and its like, for each built-in kind.
func typePrefixes() []string {
	var prefixes []string
	for _, kind := range workload.Kinds() {
		prefixes = append(prefixes, kind.Ref("", "").String())
	}
	return prefixes
}
