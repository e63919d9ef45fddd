package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"
)

// addHelp lays help out as kubectl does.
func addHelp(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.DisableFlagsInUseLine = true // The template adds "[options]".
	}
	// ActsAsRootCommand replaces the handler of flag errors, so ours is put back.
	onFlagError := root.FlagErrorFunc()
	templates.ActsAsRootCommand(root, []string{"help"}, helpGroups(root)...)
	root.SetFlagErrorFunc(onFlagError)

	root.SetUsageFunc(withDisplayName(root.UsageFunc()))
	root.SetHelpCommand(newHelpCommand(root))

	// explainUnknown makes the suggestions, in place of cobra.
	root.DisableSuggestions = true
	root.SuggestionsMinimumDistance = 2
}

// helpGroups returns cobra's groups of commands as kubectl's templates take them.
func helpGroups(root *cobra.Command) []templates.CommandGroup {
	var groups []templates.CommandGroup
	for _, group := range root.Groups() {
		var commands []*cobra.Command
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				commands = append(commands, cmd)
			}
		}
		groups = append(groups, templates.CommandGroup{Message: group.Title, Commands: commands})
	}
	return groups
}

// withDisplayName wraps a usage function, to correct the one line in which the template calls the
// plugin by its file's name.
func withDisplayName(printUsage func(*cobra.Command) error) func(*cobra.Command) error {
	return func(cmd *cobra.Command) error {
		out := cmd.OutOrStdout()
		defer cmd.SetOut(out)

		var usage strings.Builder
		cmd.SetOut(&usage)
		if err := printUsage(cmd); err != nil {
			return err
		}
		corrected := strings.Replace(usage.String(), cmd.Name()+" <command>", cmd.DisplayName()+" <command>", 1)
		_, err := io.WriteString(out, corrected)
		return err
	}
}

// newHelpCommand returns "help". Unlike cobra's own, it fails on an unknown topic.
func newHelpCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:               "help [COMMAND]",
		Short:             "Print a command's help",
		ValidArgsFunction: onlyFirstArgument(completeFrom(helpTopics)),
		RunE: func(_ *cobra.Command, args []string) error {
			topic, _, err := root.Find(args)
			if err != nil {
				return err
			}
			return topic.Help()
		},
	}
}

// helpTopics returns the names of the commands that "help" describes.
func helpTopics(help *cobra.Command, _ []string) []string {
	var names []string
	for _, cmd := range help.Root().Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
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
			// The templates are set only when the command runs, since they would leave "options --help" empty.
			templates.UseOptionsTemplates(cmd)
			return cmd.Usage()
		},
	}
}

// explainUnknown adds the next step to cobra's error for a word that it cannot place, and returns any
// other error as it is. Cobra's error has no type, so it is recognised by its text.
func explainUnknown(root *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	var word, path string
	if _, mismatch := fmt.Sscanf(err.Error(), "unknown command %q for %q", &word, &path); mismatch != nil {
		return err
	}
	if path != root.CommandPath() {
		return fmt.Errorf(`unexpected argument %q; see "%s --help"`, word, path)
	}
	similar := root.SuggestionsFor(word)
	if len(similar) > 0 && word != "" {
		return fmt.Errorf(`unknown command %q; did you mean "%s"? See "%s --help"`, word, strings.Join(similar, `" or "`), path)
	}
	return fmt.Errorf(`unknown command %q; see "%s --help"`, word, path)
}
