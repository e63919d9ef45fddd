package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"
)

// addHelp gives every command one layout: what it changes, then its own flags,
// then examples, which stay on the screen when the rest has scrolled away.
func addHelp(root *cobra.Command) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		_, _ = io.WriteString(cmd.OutOrStdout(), helpText(cmd, helpWidth(cmd.OutOrStdout())))
	})
	root.SetHelpCommand(newHelpCommand(root))
	root.DisableSuggestions, root.SuggestionsMinimumDistance = true, 2 // explainUnknown makes them
}

func helpWidth(out io.Writer) int {
	const narrowest, widest = 60, 100
	return max(narrowest, min(cmp.Or(terminalWidth(out), widest), widest))
}

func helpText(cmd *cobra.Command, width int) string {
	wrap := func(prose string) string {
		// Not ansi.Wordwrap alone, which also breaks --flags at their hyphens.
		const unbreakableHyphen = "\u2011"
		return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(prose, "-", unbreakableHyphen), width, ""), unbreakableHyphen, "-")
	}
	sections := []string{wrap(cmp.Or(cmd.Long, cmd.Short))}
	if cmd.HasParent() {
		sections = append(sections, "Usage:\n  "+cmd.Parent().CommandPath()+" "+cmd.Use)
		if flags := cmd.LocalFlags(); flags.HasAvailableFlags() {
			sections = append(sections, "Flags:\n"+flags.FlagUsagesWrapped(width))
		}
	} else {
		sections = append(sections, commandLists(cmd)...)
		sections = append(sections, fmt.Sprintf(`Use "%s COMMAND --help" for what a command changes, and its flags.`, cmd.CommandPath()))
	}
	sections = append(sections, wrap(fmt.Sprintf(`Use "%s options" for the connection flags, such as -n and --context.`, cmd.Root().CommandPath())))
	if cmd.HasExample() {
		sections = append(sections, "Examples:\n"+cmd.Example)
	}
	lines := strings.Split(strings.Join(trimEnds(sections), "\n\n"), "\n")
	return strings.Join(trimEnds(lines), "\n") + "\n"
}

func trimEnds(texts []string) []string {
	for i := range texts {
		texts[i] = strings.TrimRight(texts[i], " \n")
	}
	return texts
}

func commandLists(root *cobra.Command) (lists []string) {
	for _, group := range root.Groups() {
		list := group.Title
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				list += fmt.Sprintf("\n  %-*s %s", cmd.NamePadding(), cmd.Name(), cmd.Short)
			}
		}
		lists = append(lists, list)
	}
	return lists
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
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func newOptionsCommand(a *app) *cobra.Command {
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
			_, err := fmt.Fprintf(a.Out, "Every command takes these flags:\n\n%s", cmd.Root().PersistentFlags().FlagUsagesWrapped(helpWidth(a.Out)))
			return err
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
