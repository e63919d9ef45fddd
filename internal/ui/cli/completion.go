package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"
)

// completionShim is the executable that kubectl asks for a plugin's completions.
const completionShim = `#!/bin/sh
# Tab completion for "kubectl servicescale". Keep this file executable and on
# PATH, under the name kubectl_complete-servicescale.
exec kubectl-servicescale ` + cobra.ShellCompRequestCmd + ` "$@"
`

func newCompletionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion [kubectl | bash | zsh | fish | powershell]",
		Short: "Print a script for tab completion",
		Long: templates.LongDesc(`
			Changes nothing. Prints the script through which kubectl 1.26 and later completes
			"kubectl servicescale". Save it on PATH as an executable called
			kubectl_complete-servicescale; kubectl's own completion must be set up too.

			Given a shell's name, it prints that shell's script for running
			kubectl-servicescale directly.`),
		Example: templates.Examples(`
			# Complete "kubectl servicescale", in any shell
			kubectl servicescale completion > ~/.krew/bin/kubectl_complete-servicescale
			chmod +x ~/.krew/bin/kubectl_complete-servicescale

			# Complete "kubectl-servicescale" in this bash
			source <(kubectl servicescale completion bash)`),
		ValidArgs: []string{"kubectl", "bash", "zsh", "fish", "powershell"},
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			shell := "kubectl"
			if len(args) > 0 {
				shell = args[0]
			}
			return writeCompletion(a.Out, cmd.Root(), shell)
		},
	}
}

// writeCompletion prints the completion script for a shell, or for kubectl.
func writeCompletion(out io.Writer, root *cobra.Command, shell string) error {
	const withDescriptions = true
	switch shell {
	case "kubectl":
		_, err := io.WriteString(out, completionShim)
		return err
	case "bash":
		return root.GenBashCompletionV2(out, withDescriptions)
	case "zsh":
		return root.GenZshCompletion(out)
	case "fish":
		return root.GenFishCompletion(out, withDescriptions)
	case "powershell":
		return root.GenPowerShellCompletionWithDesc(out)
	}
	return fmt.Errorf("there is no completion for %q; use kubectl, bash, zsh, fish or powershell", shell)
}
