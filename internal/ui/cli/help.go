package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"
)

// addHelp lays help out as kubectl does.
func addHelp(root *cobra.Command) {
	var groups []templates.CommandGroup
	for _, group := range root.Groups() {
		commands := slices.DeleteFunc(slices.Clone(root.Commands()), func(cmd *cobra.Command) bool { return cmd.GroupID != group.ID })
		groups = append(groups, templates.CommandGroup{Message: group.Title, Commands: commands})
	}
	for _, cmd := range root.Commands() {
		cmd.DisableFlagsInUseLine = true // The template adds "[options]".
	}
	flagError := root.FlagErrorFunc()
	templates.ActsAsRootCommand(root, []string{"help"}, groups...)
	root.SetFlagErrorFunc(flagError)
	root.SetUsageFunc(withDisplayName(root.UsageFunc()))
	root.SetHelpCommand(newHelpCommand(root))
	root.DisableSuggestions, root.SuggestionsMinimumDistance = true, 2 // explainUnknown makes them
}

// withDisplayName corrects the one line in which the template calls the plugin by its file's name.
func withDisplayName(usage func(*cobra.Command) error) func(*cobra.Command) error {
	return func(cmd *cobra.Command) error {
		var text strings.Builder
		out := cmd.OutOrStdout()
		defer cmd.SetOut(out)
		cmd.SetOut(&text)
		if err := usage(cmd); err != nil {
			return err
		}
		_, err := io.WriteString(out, strings.Replace(text.String(), cmd.Name()+" <command>", cmd.DisplayName()+" <command>", 1))
		return err
	}
}

// newHelpCommand differs from cobra's in failing on an unknown topic.
func newHelpCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Print a command's help",
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
			for _, cmd := range root.Commands() {
				if len(args) == 0 && cmd.IsAvailableCommand() {
					names = append(names, cmd.Name())
				}
			}
			return matching(typed, names), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			topic, _, err := root.Find(args)
			if err != nil {
				return err
			}
			return topic.Help()
		},
	}
}

func newOptionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "options",
		Short: "List the connection flags that every command takes",
		Long: templates.LongDesc(`
			Changes nothing. Lists the flags that choose a cluster, a user and a namespace.
			They are kubectl's own, and go after "kubectl servicescale", never before it.`),
		Example: templates.Examples(`
			kubectl servicescale options`),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Only now, as these templates would leave "options --help" empty.
			templates.UseOptionsTemplates(cmd)
			return cmd.Usage()
		},
	}
}

// explainUnknown adds the next step to cobra's error for a word that it cannot
// place, which has no type to tell it by.
func explainUnknown(root *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	var word, path string
	if n, _ := fmt.Sscanf(err.Error(), "unknown command %q for %q", &word, &path); n < 2 {
		return err
	}
	if path != root.CommandPath() {
		return fmt.Errorf(`unexpected argument %q; see "%s --help"`, word, path)
	}
	if similar := root.SuggestionsFor(word); len(similar) > 0 && word != "" {
		return fmt.Errorf(`unknown command %q; did you mean "%s"? See "%s --help"`, word, strings.Join(similar, `" or "`), path)
	}
	return fmt.Errorf(`unknown command %q; see "%s --help"`, word, path)
}
