package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkLine refuses, for every command, the slips that parse well and then do
// something other than was meant.
func checkLine(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	// An unset shell variable must not widen a command, or send it to another cluster.
	for _, name := range []string{"kubeconfig", "context", "cluster", "server", "namespace", "contexts", "selector", "filename"} {
		if flag := flags.Lookup(name); flag != nil && flag.Changed && (flag.Value.String() == "" || flag.Value.String() == "[]") {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	// "--overwrite false" turns the permission on, and names a workload "false".
	hasSwitch := false
	flags.Visit(func(flag *pflag.Flag) { hasSwitch = hasSwitch || flag.Value.Type() == "bool" })
	if i := slices.IndexFunc(args, isTruthValue); i >= 0 && hasSwitch && !isTyped(args) {
		return fmt.Errorf("a switch takes its value after an equals sign, as in --wait=%[1]s; for a workload called %[1]s, write TYPE/%[1]s", args[i])
	}
	writes := flags.Lookup("dry-run") != nil
	if all, _ := flags.GetBool("all-namespaces"); writes && all && flags.Changed("namespace") {
		return errors.New("-n and -A disagree; give one of them")
	}
	return nil
}

// isTruthValue knows the ways in which shells, YAML and Python spell one.
func isTruthValue(word string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "1", "0"}, strings.ToLower(word))
}
