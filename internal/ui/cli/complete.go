package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// addCompletion completes each command's arguments by the placeholder in its Use
// line and its flags by their names, so a new command needs no code for it
// but setChoices.
func addCompletion(root *cobra.Command, a *app) {
	c := newCompleter(a)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = c.forArguments(cmd.Use)
		}
		register := func(flag *pflag.Flag) {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, c.forFlag(flag)) // a command's own comes first
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
	}
}

func (c *completer) forArguments(use string) cobra.CompletionFunc {
	words := strings.Fields(use)
	if len(words) < 2 {
		return nil
	}
	switch strings.Trim(words[1], "[]") {
	case "WORKLOAD...":
		return c.workloads(true)
	case "WORKLOAD":
		return c.workloads(false)
	case "PLAN":
		return firstArgument(cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
	case "NAME":
		return firstArgument(offer(c.failoverNames))
	}
	return nil
}

func (c *completer) forFlag(flag *pflag.Flag) cobra.CompletionFunc {
	switch flag.Name {
	case "namespace":
		return offer(c.namespaces)
	case "intent":
		return offer(c.intentNames)
	case "context", "cluster", "user":
		return offer(func(*cobra.Command, []string) []string { return c.kubeconfigNames(flag.Name) })
	case "contexts":
		return c.contextList
	case "filename", "record", "replay", "kubeconfig", "cache-dir", "certificate-authority", "client-certificate", "client-key":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

// setChoices says what a flag completes to. A choice that ends in "=" is left open.
func setChoices(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		words := matching(typed, choices)
		if len(words) == 1 && strings.HasSuffix(words[0], "=") {
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	})
}

// offer completes a word from a list, and never with a file's name.
func offer(list func(cmd *cobra.Command, args []string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return matching(typed, list(cmd, args)), cobra.ShellCompDirectiveNoFileComp
	}
}

func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// matching leaves out words with control characters, which no one could type back.
func matching(typed string, words []string) []string {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !strings.HasPrefix(word, typed) || text.Line(word) != word
	})
	slices.Sort(words)
	return slices.Compact(words)
}

func (c *completer) kubeconfigNames(section string) []string {
	raw, err := c.kube.ToRawKubeConfigLoader().RawConfig()
	switch {
	case err != nil:
		return nil
	case section == "cluster":
		return slices.Collect(maps.Keys(raw.Clusters))
	case section == "user":
		return slices.Collect(maps.Keys(raw.AuthInfos))
	}
	return slices.Collect(maps.Keys(raw.Contexts))
}

// contextList completes the last name of a comma-separated list.
func (c *completer) contextList(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var lists []string
	for _, name := range c.kubeconfigNames("context") {
		if !slices.Contains(strings.Split(earlier, ","), name) {
			lists = append(lists, earlier+name)
		}
	}
	return matching(typed, lists), cobra.ShellCompDirectiveNoFileComp
}
