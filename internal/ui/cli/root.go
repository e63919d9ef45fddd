// Package cli holds the commands: their flags, and the wiring from a source of
// objects to a printed result. No decision is made here.
package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"k8s.io/kubectl/pkg/util/templates"
)

// app is what every command shares.
type app struct {
	*console
	kube *genericclioptions.ConfigFlags
	// hasTimeout reports whether --request-timeout was given.
	hasTimeout func() bool
	// now is this machine's clock, which files are judged by.
	now func() time.Time
}

// Run runs a command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	// client-go logs what its callers report anyway, and would write over the screen.
	klog.SetLogger(logr.Discard())
	return run(ctx, args, streams, time.Now)
}

// run runs a command line and returns its exit code. now is the clock, which tests fix.
func run(ctx context.Context, args []string, streams genericiooptions.IOStreams, now func() time.Time) int {
	a := newApp(streams, now)
	root := newRootCommand(a)
	root.SetArgs(args)
	err := execute(ctx, root)
	return a.exit(ctx, explainUnknown(root, err))
}

// NewCommand returns the command tree, for generating its reference.
func NewCommand(streams genericiooptions.IOStreams) *cobra.Command {
	return newRootCommand(newApp(streams, time.Now))
}

func newApp(streams genericiooptions.IOStreams, now func() time.Time) *app {
	return &app{console: newConsole(streams), kube: newConfigFlags(), now: now}
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-servicescale",
		Short: "Explain, heal and coordinate the replica counts of workloads",
		Long: templates.LongDesc(`
			Shows who wants a workload at what size and who wrote it, heals rollouts that
			ReplicaSet drift has deadlocked, and merges several orchestrators' intents into
			one count. get, explain, history, diff, heal and watch need nothing installed.`),
		Example: templates.Examples(`
			# What is wrong, anywhere in the cluster?
			kubectl servicescale get -A --problems

			# Why is checkout at this size?
			kubectl servicescale explain checkout -n shop

			# Which rollouts are stuck, and what would healing release?
			kubectl servicescale heal -A --dry-run`),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl servicescale"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	a.addConnectionFlags(root)
	addCommands(root, a)
	addHelp(root)
	addCompletion(root, a)
	return root
}

// addConnectionFlags gives every command kubectl's flags for choosing a cluster, a user and a namespace.
func (a *app) addConnectionFlags(root *cobra.Command) {
	a.kube.AddFlags(root.PersistentFlags())
	timeout := root.PersistentFlags().Lookup("request-timeout")
	timeout.Usage = "How long a cluster may stay silent before it is given up on, such as 30s. 0 waits for ever. " +
		"Unless it is given, a busy cluster gets a minute."
	a.hasTimeout = func() bool { return timeout.Changed }
}

// addCommands adds every command, in the groups that the help shows.
func addCommands(root *cobra.Command, a *app) {
	addGroup(root, "Diagnose and heal",
		newGetCommand(a),
		newExplainCommand(a),
		newHistoryCommand(a),
		newDiffCommand(a),
		newUndoCommand(a),
		newHealCommand(a),
		newWatchCommand(a),
	)
	addGroup(root, "Scale by intents",
		newIntentsCommand(a),
		newAdoptCommand(a),
		newSetCommand(a),
		newUnsetCommand(a),
		newApplyCommand(a),
		newWaitCommand(a),
		newSuspendCommand(a),
		newResumeCommand(a),
		newReleaseCommand(a),
	)
	addGroup(root, "Run a fleet",
		newFailoverCommand(a),
		newFailbackCommand(a),
		newControllerCommand(a),
		newInstallCommand(a),
		newUninstallCommand(a),
	)
	addGroup(root, "Set up",
		newCompletionCommand(a),
		newOptionsCommand(),
		newVersionCommand(a),
	)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
