package cli

import (
	"fmt"
	"io"
	"slices"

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
			output, err := versionOutput(a.Out, format)
			if err != nil {
				return err
			}
			return printVersion(output)
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "", "One of json or yaml.")
	setChoices(cmd, "output", "json", "yaml")
	return cmd
}

// versionOutput returns the output for one of the formats that "version" has.
func versionOutput(out io.Writer, format string) (*output, error) {
	if !slices.Contains([]string{"", "json", "yaml"}, format) {
		return nil, fmt.Errorf("%q is not an output format of version; use json or yaml", format)
	}
	flags := outputFlags{format: format}
	return flags.toOutput(out)
}

func printVersion(o *output) error {
	info := version.Get()
	if o.isTable() {
		return o.write(fmt.Sprintf("kubectl-servicescale %s (%s, %s)\n", info.Version, info.GoVersion, info.Platform))
	}
	return printObject(o, info)
}
