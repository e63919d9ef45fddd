package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/servicescale/kubectl-servicescale/internal/ui/cli"
)

func commandTree() *cobra.Command {
	root := cli.NewCommand(genericiooptions.NewTestIOStreamsDiscard())
	// The real default has this user's home in it.
	root.PersistentFlags().Lookup("cache-dir").DefValue = "~/.kube/cache"
	return root
}

func commandLines() (lines []string, _ error) {
	root := commandTree()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		name := cmd.Name()
		lines = append(append(lines, name), cmd.Aliases...)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			long := name + " --" + flag.Name
			lines = append(lines, fmt.Sprintf("%s %s default=%q", long, flag.Value.Type(), flag.DefValue)+bareValue(flag))
			// On a line of its own, so that adding one is compatible.
			if flag.Shorthand != "" {
				lines = append(lines, long+" -"+flag.Shorthand)
			}
		})
	}
	return lines, nil
}

func bareValue(flag *pflag.Flag) string {
	if flag.NoOptDefVal == "" || flag.Value.Type() == "bool" {
		return ""
	}
	return fmt.Sprintf(" bare=%q", flag.NoOptDefVal)
}

func reference() ([]byte, error) {
	root := commandTree()
	var index, sections bytes.Buffer
	for _, group := range root.Groups() {
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID || !cmd.IsAvailableCommand() {
				continue
			}
			fmt.Fprintf(&index, "| [`%[1]s`](#%[1]s) | %s |\n", cmd.Name(), cell(cmd.Short))
			fmt.Fprintf(&sections, "\n## %s\n\n%s\n\n```\n%s %s\n```\n", cmd.Name(), prose(cmd.Long), root.CommandPath(), cmd.Use)
			fmt.Fprintf(&sections, "%s\n```sh\n%s\n```\n", flagTable(cmd.LocalFlags()), unindent(cmd.Example))
		}
	}
	return fmt.Appendf(nil, referencePage, &index, &sections, flagTable(root.PersistentFlags())), nil
}

const referencePage = "# Commands\n\n" +
	"<!-- Generated from the commands' help by \"make baselines\". -->\n\n" +
	"`WORKLOAD` is `TYPE/NAME`, `TYPE NAME` or a bare name. A command exits 0 when it is done, 1 when\n" +
	"the answer is no, and 2 on an error. Results go to standard output, and all else to standard error.\n\n" +
	"| Command | Job |\n|---|---|\n%s%s\n" +
	"## Connection flags\n\nEvery command takes these.\n%s"

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		name, preset := "--"+flag.Name, ""
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		kind, usage := pflag.UnquoteUsage(flag)
		if bareValue(flag) != "" {
			name += "[=" + flag.NoOptDefVal + "]"
		} else if kind != "" {
			name += " " + kind
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			preset = "`" + flag.DefValue + "`"
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s |\n", name, preset, cell(usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Default | Meaning |\n|---|---|---|\n" + rows.String()
}

func prose(text string) string {
	return strings.NewReplacer("<", `\<`, "*", `\*`).Replace(text)
}

func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "\n", " ").Replace(prose(text))
}

func unindent(examples string) string {
	return strings.ReplaceAll(strings.TrimPrefix(examples, "  "), "\n  ", "\n")
}
