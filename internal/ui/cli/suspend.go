package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func newSuspendCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suspend WORKLOAD...",
		Short: "Stop writing a workload's count",
		Long: templates.LongDesc(`
			Sets spec.suspend on the ServiceScale. No command and no controller writes the
			workload until it is resumed, so it can be scaled by hand. Intents are kept.`),
		Example: templates.Examples(`
			kubectl servicescale suspend checkout -n shop`),
	}
	flags := newChangeFlags(cmd)
	flags.scope.addContexts(cmd)
	cmd.RunE = flags.toRunE(a, "Suspend", apply.Suspend)
	return cmd
}

func newResumeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume WORKLOAD...",
		Short: "Write a suspended workload's count again",
		Long: templates.LongDesc(`
			Clears spec.suspend on the ServiceScale, then writes the count that its intents give.`),
		Example: templates.Examples(`
			# See what resuming would do, then do it
			kubectl servicescale resume checkout -n shop --dry-run
			kubectl servicescale resume checkout -n shop`),
	}
	flags := newChangeFlags(cmd)
	flags.scope.addContexts(cmd)
	flags.addReconcile(cmd)
	cmd.RunE = flags.toRunE(a, "Resume", apply.Resume)
	return cmd
}
