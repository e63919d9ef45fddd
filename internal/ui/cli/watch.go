package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/internal/ui/screen"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/pkg/tui"
)

type watchFlags struct {
	pastFlags
	scope    scopeFlags
	format   string
	record   string
	replay   string
	readOnly bool
}

type watchOptions struct {
	*app
	pastFlags
	// scope has the clusters or the dump to watch. It is nil for a replay, and for an audit log, which query filters.
	scope    *scope
	query    past.Query
	record   string
	replay   string
	readOnly bool
	asJSON   bool
	// usesScreen is false if lines are printed instead.
	usesScreen bool
}

func newWatchCommand(a *app) *cobra.Command {
	flags := watchFlags{scope: scopeFlags{follows: true}}
	cmd := &cobra.Command{
		Use:   "watch [WORKLOAD...]",
		Short: "Show every change of size as it happens, and who made it",
		Long: templates.LongDesc(`
			Changes nothing unless you ask it to and confirm. On a terminal it shows drops
			and then the other workloads, worst first, each with its size over time and a lane
			for each writer. U undoes a change, i lists the intents in force, and ? lists every
			key. Otherwise it prints a line for each change until it is interrupted.`),
		Example: templates.Examples(`
			# Watch a namespace, and keep a recording for the post-mortem
			kubectl servicescale watch -n shop --record incident.jsonl

			# Play it back, with no cluster
			kubectl servicescale watch --replay incident.jsonl

			# A JSON line for each change in several clusters
			kubectl servicescale watch -A --contexts 'prod-*' -o json`),
		// The terminal has to be restored, unless it or the recording takes no more output.
		Annotations: map[string]string{shutsDownGracefully: "10s"},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.scope.addSelection(cmd)
	flags.scope.addFiles(cmd)
	flags.scope.addContexts(cmd)
	cmd.Flags().StringVarP(&flags.format, "output", "o", "", "With json, print a JSON line for each change, even on a terminal.")
	setChoices(cmd, "output", "json")
	cmd.Flags().StringVar(&flags.record, "record", "", "Append a recording to this file.")
	cmd.Flags().StringVar(&flags.replay, "replay", "", "Play this recording, or - for standard input, in place of a cluster.")
	flags.add(cmd, "Begin with the changes of this long, such as 30m. The screen has 1h by default, and printed lines none.")
	cmd.Flags().BoolVar(&flags.readOnly, "read-only", false, "Take away the keys that write to the cluster.")
	return cmd
}

func (f *watchFlags) check(cmd *cobra.Command, args []string) error {
	isGiven := cmd.Flags().Changed
	recordLacksFile := isGiven("record") && (f.record == "" || f.record == "-")
	replayLacksFile := isGiven("replay") && f.replay == ""
	selectsWorkloads := len(args) > 0 || slices.ContainsFunc([]string{"namespace", "selector", "filename", "local", "contexts"}, isGiven)
	switch {
	case f.format != "" && f.format != "json":
		return fmt.Errorf("%q is not an output format of watch; use json, or pipe it for plain lines", f.format)
	case recordLacksFile || replayLacksFile:
		return errors.New("--record and --replay each need the name of a file")
	case f.replay != "" && f.record != "":
		return errors.New("--replay cannot go with --record; copy the file instead")
	case f.replay != "" && selectsWorkloads:
		return errors.New("--replay shows all that was recorded, so it takes no workload, -n, -l, -f or --contexts; " +
			"filter with / on the screen")
	case f.auditLog != nil && (f.replay != "" || f.record != ""):
		return errors.New("--audit-log cannot go with --replay or --record")
	case isGiven("since") && f.scope.local:
		return errors.New("--since cannot go with --local; for the changes in a dump, use history")
	}
	return f.pastFlags.check(cmd)
}

func (f *watchFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*watchOptions, error) {
	if err := f.check(cmd, args); err != nil {
		return nil, err
	}
	opts := &watchOptions{
		app:        a,
		pastFlags:  f.pastFlags,
		record:     f.record,
		replay:     f.replay,
		readOnly:   f.readOnly,
		asJSON:     f.format == "json",
		usesScreen: f.format == "" && f.hasTerminal(a),
	}
	var err error
	if f.auditLog != nil {
		opts.query, err = f.toQuery(a, &f.scope, args)
	} else if f.replay == "" {
		opts.scope, err = f.scope.toScope(cmd, a, args)
	}
	return opts, err
}

// hasTerminal reports whether there is a terminal to draw on and to read keys from.
// If standard input is a file to read, keys come from the controlling terminal.
func (f *watchFlags) hasTerminal(a *app) bool {
	canDraw := terminalWidth(a.Out) > 0 && os.Getenv("TERM") != "dumb"
	readsStdin := f.replay == "-" || f.hasAuditPath("-") || slices.Contains(f.scope.filenames, "-")
	return canDraw && (printers.IsTerminal(a.In) || readsStdin)
}

func (o *watchOptions) run(ctx context.Context) error {
	switch {
	case o.replay != "":
		return o.runReplay(ctx)
	case o.auditLog != nil:
		return o.runAuditLog(ctx)
	}
	return o.runWatch(ctx)
}

// runWatch watches clusters, or shows a dump.
func (o *watchOptions) runWatch(ctx context.Context) error {
	opts, err := o.openSources(ctx)
	if err != nil {
		return err
	}
	opts.Since = o.since
	if o.record != "" {
		file, err := history.OpenRecording(o.record)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		opts.Record = file
	}
	if o.usesScreen {
		return o.finish(o.showScreen(ctx, opts))
	}
	return o.printWatch(ctx, opts)
}

// printWatch prints a line for each change in the clusters until ctx ends, or the lines of a dump.
func (o *watchOptions) printWatch(ctx context.Context, opts tui.Options) error {
	// A stalled stdout must not hold up the recording of a cluster, whose changes would be missed.
	recordsCluster := opts.Record != nil && opts.Snapshot == nil
	printer := &linePrinter{watchOptions: o, mayDrop: recordsCluster}
	return printer.printAll(ctx, func(ctx context.Context, handle func(*history.Entry) error) error {
		session := &live.Session{Clusters: opts.Clusters, Files: opts.Snapshot, Record: opts.Record, Handle: handle, Window: opts.Since}
		return o.finish(session.Run(ctx))
	})
}

// finish reports the error that a watch ended with, a line for each cluster. It fails if any error was reported.
// An interrupt is no error, since that is how a watch ends.
func (o *watchOptions) finish(err error) error {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, each := range joined.Unwrap() {
			o.reportError(each)
		}
	} else if err != nil {
		o.reportError(err)
	}
	if o.hasReportedError() {
		return errWatchFailed
	}
	return nil
}

// openSources returns the options that say what to watch: the dump, or the clusters.
func (o *watchOptions) openSources(ctx context.Context) (tui.Options, error) {
	if first := o.scope.sources[0]; first.files != nil {
		return o.loadDump(ctx, first)
	}
	opts := o.usableClusters()
	if len(opts.Clusters) == 0 {
		return opts, errReported
	}
	if o.usesScreen {
		return opts, o.connectBeforeScreen(ctx, opts.Clusters)
	}
	return opts, nil
}

func (o *watchOptions) loadDump(ctx context.Context, dump *source) (tui.Options, error) {
	snap, err := dump.load(ctx, details.DepthHistory)
	if err != nil {
		return tui.Options{}, err
	}
	if o.hasReportedError() {
		return tui.Options{}, errReported
	}
	return tui.Options{Snapshot: snap}, nil
}

// usableClusters returns options with the clusters whose contexts can be used. It reports the others, and notes them for the screen.
func (o *watchOptions) usableClusters() tui.Options {
	opts := tui.Options{Clusters: map[*cluster.Client]snapshot.Options{}}
	for _, src := range o.scope.sources {
		if src.broken != nil {
			src.reportError(src.broken)
			opts.Notes = append(opts.Notes, src.prefix()+src.broken.Error())
			continue
		}
		src.allowNamespaceFallback()
		opts.Clusters[src.cluster] = src.options
	}
	return opts
}

// connectBeforeScreen logs in, and checks that a single cluster answers.
func (o *watchOptions) connectBeforeScreen(ctx context.Context, clusters map[*cluster.Client]snapshot.Options) error {
	// The screen would log in too, but by then the warning that names a slow plugin is held back.
	if err := live.LogIn(ctx, clusters); err != nil {
		return err
	}
	if o.scope.manyContexts {
		return nil
	}
	// No screen opens only to say that its one cluster is out of reach.
	return o.scope.sources[0].cluster.Ping(ctx, math.MaxInt64)
}

func (o *watchOptions) showScreen(ctx context.Context, opts tui.Options) error {
	return o.onTerminal(func(terminal screen.Terminal) error {
		opts.In = terminal.In
		opts.Out = terminal.Out
		opts.ReadOnly = o.readOnly
		return tui.Run(ctx, opts)
	})
}

// onTerminal calls show with the command's terminal. It holds back all messages, such as the API server's warnings, until show returns.
func (o *watchOptions) onTerminal(show func(screen.Terminal) error) error {
	terminal := screen.Terminal{Out: o.Out}
	if printers.IsTerminal(o.In) {
		terminal.In = o.In
	}
	var held bytes.Buffer
	stderr := o.swapErrOut(&held)
	err := show(terminal)
	o.swapErrOut(stderr)
	o.write(held.String())
	return err
}

func (o *watchOptions) runReplay(ctx context.Context) error {
	return o.withRecording(o.replay, "replay", func(recording io.Reader) error {
		if o.usesScreen {
			return o.showScreen(ctx, tui.Options{Replay: recording})
		}
		printer := &linePrinter{watchOptions: o}
		return printer.printRecording(ctx, recording)
	})
}

func (o *watchOptions) runAuditLog(ctx context.Context) error {
	found, err := past.OfAuditLog(ctx, past.AuditLog{Paths: o.auditLog, Stdin: o.In, Readiness: o.usesScreen}, o.query)
	if err != nil {
		return err
	}
	o.reportLimitsOf(found, "")
	if o.hasReportedError() {
		return errReported
	}
	if len(found.Entries) == 0 {
		o.note("The audit log has no change of count.")
		return nil
	}
	entries := found.Replayed(render.DescribeChange)
	if !o.usesScreen {
		printer := &linePrinter{watchOptions: o}
		return printer.printChanges(ctx, entries)
	}
	return o.onTerminal(func(terminal screen.Terminal) error {
		terminal.Notes = found.Partial
		return terminal.Replay(ctx, screen.PlayerAtEnd(entries))
	})
}
