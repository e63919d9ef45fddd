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
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/screen"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/pkg/tui"
)

type watchOptions struct {
	*app
	pastFlags
	scopeFlags     scopeFlags
	format         string
	record, replay string
	readOnly       bool
}

func newWatchCommand(a *app) *cobra.Command {
	o := watchOptions{app: a, scopeFlags: scopeFlags{follows: true}}
	cmd := &cobra.Command{
		Use:   "watch [WORKLOAD...]",
		Short: "Show every change of size as it happens, and who made it",
		Long: templates.LongDesc(`
			Changes nothing unless you ask it to and confirm. On a terminal it shows workloads
			worst first, each with its size over time, the recent past included, and a lane for
			each writer; ? lists the keys. Otherwise it prints a line for each change until it
			is interrupted.`),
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
			if err := o.check(cmd, args); err != nil {
				return err
			}
			if o.replay != "" {
				return o.runReplay(cmd.Context())
			} else if o.auditLog != nil {
				return o.runAuditLog(cmd.Context(), args)
			}
			scope, err := o.scopeFlags.toScope(cmd, a, args)
			if err != nil {
				return err
			}
			return o.run(cmd.Context(), scope)
		},
	}
	o.scopeFlags.addSelection(cmd)
	o.scopeFlags.addFiles(cmd)
	o.scopeFlags.addContexts(cmd)
	cmd.Flags().StringVarP(&o.format, "output", "o", "", "With json, print a JSON line for each change, even on a terminal.")
	setChoices(cmd, "output", "json")
	cmd.Flags().StringVar(&o.record, "record", "", "Append a recording to this file.")
	cmd.Flags().StringVar(&o.replay, "replay", "", "Play this recording, or - for standard input, in place of a cluster.")
	o.addPastFlags(cmd, "Begin with the changes of this long, such as 30m. The screen has 1h by default, and printed lines none.")
	cmd.Flags().BoolVar(&o.readOnly, "read-only", false, "Take away the keys that write to the cluster.")
	return cmd
}

func (o *watchOptions) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch {
	case o.format != "" && o.format != "json":
		return fmt.Errorf("%q is not an output format of watch; use json, or pipe it for plain lines", o.format)
	case given("record") && (o.record == "" || o.record == "-"), given("replay") && o.replay == "":
		return errors.New("--record and --replay each need the name of a file")
	case o.replay != "" && o.record != "":
		return errors.New("--replay cannot go with --record; copy the file instead")
	case o.replay != "" && (len(args) > 0 || slices.ContainsFunc([]string{"namespace", "selector", "filename", "local", "contexts"}, given)):
		return errors.New("--replay shows all that was recorded, so it takes no workload, -n, -l, -f or --contexts; filter with / on the screen")
	case o.auditLog != nil && o.replay+o.record != "":
		return errors.New("--audit-log cannot go with --replay or --record")
	case given("since") && o.scopeFlags.local:
		return errors.New("--since cannot go with --local; for the changes in a dump, use history")
	}
	return o.pastFlags.check(cmd)
}

// usesScreen is true too when standard input is a file to read: keys then come
// from the controlling terminal.
func (o *watchOptions) usesScreen() bool {
	readsStdin := o.replay == "-" || o.hasAuditPath("-") || slices.Contains(o.scopeFlags.filenames, "-")
	return o.format == "" && terminalWidth(o.Out) > 0 && os.Getenv("TERM") != "dumb" && (printers.IsTerminal(o.In) || readsStdin)
}

func (o *watchOptions) run(ctx context.Context, scope *scope) error {
	opts, err := o.sources(ctx, scope)
	if err != nil {
		return err
	}
	if o.record != "" {
		file, err := history.OpenRecording(o.record)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		opts.Record = file
	}
	if opts.Since = o.since; o.usesScreen() {
		return o.finish(o.showScreen(ctx, opts))
	}
	// A cluster does not wait, so neither may its recording.
	lines := &linePrinter{watchOptions: o, mayDrop: opts.Record != nil && opts.Snapshot == nil}
	return lines.run(ctx, func(ctx context.Context, handle func(*history.Entry) error) error {
		return o.finish((&history.Session{Clusters: opts.Clusters, Files: opts.Snapshot, Record: opts.Record, Handle: handle, Window: o.since}).Run(ctx))
	})
}

// finish gives each cluster's error a line. Being interrupted is how a watch ends.
func (o *watchOptions) finish(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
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

func (o *watchOptions) sources(ctx context.Context, scope *scope) (opts tui.Options, err error) {
	if first := scope.sources[0]; first.files != nil {
		if opts.Snapshot, err = first.load(ctx, details.DepthExplain); err == nil && o.hasReportedError() {
			err = errReported
		}
		return opts, err
	}
	opts.Clusters = map[*cluster.Client]snapshot.Options{}
	for _, src := range scope.sources {
		if src.broken != nil {
			src.reportError(src.broken)
			opts.Notes = append(opts.Notes, src.prefix()+src.broken.Error())
			continue
		}
		src.allowFallback()
		opts.Clusters[src.cluster] = src.options
	}
	if len(opts.Clusters) == 0 {
		return opts, errReported
	}
	if o.usesScreen() {
		// The screen would log in too, but while the warning that names a slow plugin is kept back.
		err = (&history.Session{Clusters: opts.Clusters}).LogIn(ctx)
	}
	if err == nil && o.usesScreen() && !scope.manyContexts {
		// No screen opens only to say that its one cluster is out of reach.
		err = scope.sources[0].cluster.Ping(ctx, math.MaxInt64)
	}
	return opts, err
}

func (o *watchOptions) showScreen(ctx context.Context, opts tui.Options) error {
	return o.onTerminal(func(t screen.Terminal) error {
		opts.In, opts.Out, opts.ReadOnly = t.In, t.Out, o.readOnly
		return tui.Run(ctx, opts)
	})
}

// onTerminal keeps the API server's warnings back until the screen is gone.
func (o *watchOptions) onTerminal(show func(screen.Terminal) error) error {
	t := screen.Terminal{Out: o.Out}
	if printers.IsTerminal(o.In) {
		t.In = o.In
	}
	var held bytes.Buffer
	stderr := o.swapErrOut(&held)
	err := show(t)
	o.swapErrOut(stderr)
	o.write(held.String())
	return err
}

func (o *watchOptions) runReplay(ctx context.Context) error {
	return o.withRecording(o.replay, "replay", func(recording io.Reader) error {
		if o.usesScreen() {
			return o.showScreen(ctx, tui.Options{Replay: recording})
		}
		return (&linePrinter{watchOptions: o}).replay(ctx, recording)
	})
}

func (o *watchOptions) runAuditLog(ctx context.Context, args []string) error {
	q, err := o.query(o.app, &o.scopeFlags, args)
	if err != nil {
		return err
	}
	past, err := history.OfAuditLog(ctx, o.auditLog, o.In, q, o.usesScreen())
	if err != nil {
		return err
	}
	if o.reportFaults(labelled{Past: past}); o.hasReportedError() {
		return errReported
	}
	if o.usesScreen() && len(past.Entries) > 0 {
		return o.onTerminal(func(t screen.Terminal) error {
			t.Notes = past.Partial
			return t.Replay(ctx, screen.PlayerAtEnd(past.Replayed()))
		})
	} else if len(past.Entries) == 0 {
		o.note("The audit log has no change of count.")
	}
	return (&linePrinter{watchOptions: o}).run(ctx, func(_ context.Context, handle func(*history.Entry) error) (err error) {
		for _, e := range past.Replayed() {
			if e.IsChange() && err == nil {
				err = handle(e)
			}
		}
		return err
	})
}
