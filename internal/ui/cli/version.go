package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/version"
)

func newVersionCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Long: templates.LongDesc(`
			Changes nothing, and contacts no cluster. Prints the version of this plugin.`),
		Example: templates.Examples(`
			kubectl servicescale version

			# With the commit, for a bug report
			kubectl servicescale version -o yaml`),
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info := version.Get()
			switch o, _ := (&outputFlags{format: format}).toOutput(a.Out); format {
			case "":
				return o.write(fmt.Sprintf("kubectl-servicescale %s (%s, %s)\n", info.Version, info.GoVersion, info.Platform))
			case "json", "yaml":
				return printObject(o, info)
			}
			return fmt.Errorf("%q is not an output format of version; use json or yaml", format)
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "", "One of json or yaml.")
	setChoices(cmd, "output", "json", "yaml")
	return cmd
}
