package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"
	"sigs.k8s.io/yaml"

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
			out, err := formatVersion(version.Get(), format)
			if err != nil {
				return err
			}
			_, err = a.Out.Write(out)
			return err
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "", "One of json or yaml.")
	setChoices(cmd, "output", "json", "yaml")
	return cmd
}

func formatVersion(info version.Info, format string) ([]byte, error) {
	switch format {
	case "":
		return fmt.Appendf(nil, "kubectl-servicescale %s (%s, %s)\n", info.Version, info.GoVersion, info.Platform), nil
	case "json":
		out, err := json.MarshalIndent(info, "", "    ")
		return append(out, '\n'), err
	case "yaml":
		return yaml.Marshal(info)
	}
	return nil, fmt.Errorf("%q is not an output format of version; use json or yaml", format)
}
