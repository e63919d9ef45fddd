package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkCommandLine refuses, for every command, the slips that parse well and then do
// something other than was meant.
func checkCommandLine(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	if err := checkNoEmptyFlag(flags); err != nil {
		return err
	}
	if err := checkNoDetachedBool(flags, args); err != nil {
		return err
	}
	return checkNamespaceFlagsAgree(flags)
}

// checkNoEmptyFlag refuses an empty value for a flag that chooses a cluster or workloads.
// An unset shell variable must not widen a command, or send it to another cluster.
func checkNoEmptyFlag(flags *pflag.FlagSet) error {
	const emptyList = "[]"
	for _, name := range []string{"kubeconfig", "context", "cluster", "server", "namespace", "contexts", "selector", "filename"} {
		if !flags.Changed(name) {
			continue
		}
		value := flags.Lookup(name).Value.String()
		if value == "" || value == emptyList {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}

// checkNoDetachedBool refuses a line such as "--overwrite false", which would turn
// the permission on and name a workload "false".
func checkNoDetachedBool(flags *pflag.FlagSet, args []string) error {
	i := slices.IndexFunc(args, isTruthValue)
	if i < 0 || !hasBoolFlagSet(flags) || isTypeAndName(args) {
		return nil
	}
	return fmt.Errorf("a switch takes its value after an equals sign, as in --wait=%[1]s; "+
		"for a workload called %[1]s, write TYPE/%[1]s", args[i])
}

// hasBoolFlagSet reports whether the command line gave any boolean flag.
func hasBoolFlagSet(flags *pflag.FlagSet) bool {
	found := false
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			found = true
		}
	})
	return found
}

// isTruthValue reports whether a word is true or false as shells, YAML or Python spell them.
func isTruthValue(word string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "1", "0"}, strings.ToLower(word))
}

// checkNamespaceFlagsAgree refuses -n together with -A on a command that writes.
func checkNamespaceFlagsAgree(flags *pflag.FlagSet) error {
	writes := flags.Lookup("dry-run") != nil
	// A command without the flag gives an error, and false.
	allNamespaces, _ := flags.GetBool("all-namespaces")
	if writes && allNamespaces && flags.Changed("namespace") {
		return errors.New("-n and -A disagree; give one of them")
	}
	return nil
}
