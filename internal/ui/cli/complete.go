package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// addCompletion sets up tab completion. Arguments are completed by the placeholder in a command's Use
// line, and flags by their names. A new command therefore needs only setChoices, for a flag with fixed values.
func addCompletion(root *cobra.Command, a *app) {
	c := newCompleter(a)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	c.addTo(root)
	for _, cmd := range root.Commands() {
		c.addTo(cmd)
	}
}

// addTo completes the arguments and flags of a command, unless the command has its own completion for them.
func (c *completer) addTo(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = c.forArguments(cmd.Use)
	}
	register := func(flag *pflag.Flag) {
		// This fails for a flag that has a completion already, and leaves that one in place.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, c.forFlag(flag))
	}
	cmd.Flags().VisitAll(register)
	cmd.PersistentFlags().VisitAll(register)
}

// forArguments returns the completion for the first placeholder of a Use line, or nil if there is none.
func (c *completer) forArguments(use string) cobra.CompletionFunc {
	words := strings.Fields(use)
	if len(words) < 2 {
		return nil
	}
	placeholder := strings.Trim(words[1], "[]")
	switch placeholder {
	case "WORKLOAD...":
		return c.severalWorkloads
	case "WORKLOAD":
		return c.oneWorkload
	case "PLAN":
		return onlyFirstArgument(completeFileName)
	case "NAME":
		return onlyFirstArgument(completeFrom(c.failoverNames))
	}
	return nil
}

func (c *completer) forFlag(flag *pflag.Flag) cobra.CompletionFunc {
	switch flag.Name {
	case "namespace":
		return completeFrom(c.namespaces)
	case "intent":
		return completeFrom(c.intentNames)
	case "context", "cluster", "user":
		return completeFrom(func(*cobra.Command, []string) []string { return c.kubeconfigNames(flag.Name) })
	case "contexts":
		return c.contextList
	case "filename", "record", "replay", "kubeconfig", "cache-dir", "certificate-authority", "client-certificate", "client-key":
		return completeFileName
	}
	return cobra.NoFileCompletions
}

// setChoices says what a flag completes to. No space follows a choice that ends in "=".
func setChoices(cmd *cobra.Command, flag string, choices ...string) {
	complete := func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		words := completionsOf(typed, choices)
		if len(words) == 1 && strings.HasSuffix(words[0], "=") {
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, complete)
}

// completeFileName leaves the completion to the shell, which offers the names of files.
func completeFileName(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// completeFrom completes a word from a list, and never with a file's name.
func completeFrom(list func(cmd *cobra.Command, args []string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completionsOf(typed, list(cmd, args)), cobra.ShellCompDirectiveNoFileComp
	}
}

// onlyFirstArgument completes the first argument with complete, and offers nothing for later ones.
func onlyFirstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// completionsOf returns the words that begin with what was typed, sorted and each once.
// It leaves out words with control characters, which no one could type back.
func completionsOf(typed string, words []string) []string {
	var completions []string
	for _, word := range words {
		if strings.HasPrefix(word, typed) && text.Line(word) == word {
			completions = append(completions, word)
		}
	}
	slices.Sort(completions)
	return slices.Compact(completions)
}

// kubeconfigNames returns the names in one section of the kubeconfig: "cluster", "user" or "context".
func (c *completer) kubeconfigNames(section string) []string {
	kubeconfig, err := c.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil
	}
	switch section {
	case "cluster":
		return slices.Collect(maps.Keys(kubeconfig.Clusters))
	case "user":
		return slices.Collect(maps.Keys(kubeconfig.AuthInfos))
	default:
		return slices.Collect(maps.Keys(kubeconfig.Contexts))
	}
}

// contextList completes the last name of a comma-separated list, with the contexts that the list lacks.
func (c *completer) contextList(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	upToLastComma := typed[:strings.LastIndex(typed, ",")+1]
	listed := strings.Split(upToLastComma, ",")
	var lists []string
	for _, name := range c.kubeconfigNames("context") {
		if !slices.Contains(listed, name) {
			lists = append(lists, upToLastComma+name)
		}
	}
	return completionsOf(typed, lists), cobra.ShellCompDirectiveNoFileComp
}
