package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/servicescale/kubectl-servicescale/internal/ui/cli"
)

// commandTree returns the commands, the same for every user.
func commandTree() *cobra.Command {
	root := cli.NewCommand(genericiooptions.NewTestIOStreamsDiscard())
	// The real default has this user's home in it.
	root.PersistentFlags().Lookup("cache-dir").DefValue = "~/.kube/cache"
	return root
}

// commandLines returns a line for each command, alias, flag and shorthand.
func commandLines() ([]string, error) {
	root := commandTree()
	var lines []string
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		lines = append(lines, cmd.Name())
		lines = append(lines, cmd.Aliases...)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			lines = append(lines, flagLines(cmd.Name(), flag)...)
		})
	}
	return lines, nil
}

// flagLines returns a line with a flag's type and default. A shorthand gets a line of its own,
// so that adding one is compatible.
func flagLines(command string, flag *pflag.Flag) []string {
	name := command + " --" + flag.Name
	line := fmt.Sprintf("%s %s default=%q", name, flag.Value.Type(), flag.DefValue)
	if hasOptionalValue(flag) {
		line += fmt.Sprintf(" bare=%q", flag.NoOptDefVal)
	}
	if flag.Shorthand == "" {
		return []string{line}
	}
	return []string{line, name + " -" + flag.Shorthand}
}

// hasOptionalValue reports whether a flag that is not boolean may be given without a value, as --dry-run may.
func hasOptionalValue(flag *pflag.Flag) bool {
	return flag.NoOptDefVal != "" && flag.Value.Type() != "bool"
}
