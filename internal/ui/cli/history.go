package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

type historyOptions struct {
	*app
	pastFlags
	scopeFlags scopeFlags
	output     output
	recording  string
	summary    bool
}

func newHistoryCommand(a *app) *cobra.Command {
	o := historyOptions{app: a, scopeFlags: scopeFlags{follows: true}, output: output{out: a.Out}}
	cmd := &cobra.Command{
		Use:   "history [WORKLOAD...]",
		Short: "List past changes of size, and who made them",
		Long: templates.LongDesc(`
			Changes nothing. Merges what the cluster still has: minutes of old versions, an
			hour of Events, and Helm's revisions. It says how far back each reached. Only an
			audit log names the person.`),
		Example: templates.Examples(`
			# What happened to checkout in the last hour?
			kubectl servicescale history checkout -n shop

			# Who did it? From the API server's audit log, with no cluster
			kubectl servicescale history checkout -n shop --audit-log audit.log

			# For the post-mortem, from a recording made by watch
			kubectl servicescale history --recording incident.jsonl --summary`),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.check(cmd); err != nil {
				return err
			}
			read := o.readSources
			if o.auditLog != nil || o.recording != "" {
				read = o.readLog
			}
			pasts, columns, err := read(cmd, args)
			if err != nil {
				return err
			}
			return o.print(pasts, columns)
		},
	}
	o.scopeFlags.addSelection(cmd)
	o.scopeFlags.addFiles(cmd)
	o.scopeFlags.addContexts(cmd)
	o.addPastFlags(cmd, "How far back to look, such as 30m. The default is 1h on a cluster, and all that files have; there it counts from their newest time.")
	cmd.Flags().StringVar(&o.recording, "recording", "", "Read this recording made by watch, or - for standard input, in place of a cluster.")
	cmd.Flags().BoolVar(&o.summary, "summary", false, "For each workload, give its range of sizes, its writers, any fight, and how long it was short of pods.")
	cmd.Flags().StringVarP(&o.output.format, "output", "o", "", "With json, print a JSON line for each change, as watch does.")
	setChoices(cmd, "output", "json")
	cmd.Flags().BoolVar(&o.output.noHeaders, "no-headers", false, "Leave out the table's header.")
	return cmd
}

func (o *historyOptions) check(cmd *cobra.Command) error {
	switch format := o.output.format; {
	case format != "" && format != "json":
		return fmt.Errorf("%q is not an output format of history; use json, or leave it out for a table", format)
	case cmd.Flags().Changed("recording") && o.recording == "":
		return errors.New("--recording needs the name of a file")
	case o.recording != "" && o.auditLog != nil:
		return errors.New("--recording cannot go with --audit-log; read one at a time")
	case o.recording != "":
		return errors.Join(o.pastFlags.check(cmd), refuseClusterFlags(cmd, "--recording"))
	}
	return o.pastFlags.check(cmd)
}

// labelled is a past, with what goes before each message about it.
type labelled struct {
	*history.Past
	prefix string
}

func (o *historyOptions) readSources(cmd *cobra.Command, args []string) ([]labelled, render.Columns, error) {
	scope, err := o.scopeFlags.toScope(cmd, o.app, args)
	if err != nil {
		return nil, render.Columns{}, err
	}
	pasts, answered := eachSource(scope, func(src *source) ([]labelled, error) {
		src.allowFallback()
		past, err := o.readSource(cmd.Context(), src)
		if err != nil {
			return nil, err
		}
		return []labelled{{past, src.prefix()}}, nil
	})
	if answered == 0 {
		err = errReported
	}
	return pasts, o.output.columns(scope), err
}

func (o *historyOptions) readSource(ctx context.Context, src *source) (*history.Past, error) {
	if src.cluster != nil {
		return history.Load(ctx, src.cluster, src.options, cmp.Or(o.since, history.DefaultWindow))
	}
	opts := src.options
	opts.Depth = details.DepthExplain
	snap, err := src.read(ctx, opts)
	if err != nil {
		return nil, err
	}
	return history.OfFiles(snap, o.since), nil
}

func (o *historyOptions) readLog(cmd *cobra.Command, args []string) ([]labelled, render.Columns, error) {
	var past *history.Past
	q, err := o.query(o.app, &o.scopeFlags, args)
	if err == nil && o.recording != "" {
		err = o.withRecording(o.recording, "read", func(r io.Reader) (err error) {
			past, err = history.OfRecording(cmd.Context(), r, q)
			return err
		})
	} else if err == nil {
		past, err = history.OfAuditLog(cmd.Context(), o.auditLog, o.In, q, o.summary)
	}
	if err != nil {
		return nil, render.Columns{}, err
	}
	manyContexts := slices.ContainsFunc(past.Entries, func(e *history.Entry) bool { return e.Type != history.TypeGap && e.Context != past.Entries[0].Context })
	return []labelled{{Past: past}}, render.Columns{Context: manyContexts, Namespace: q.Namespace == "", NoHeaders: o.output.noHeaders}, nil
}

func (o *historyOptions) print(pasts []labelled, columns render.Columns) error {
	var changes []*history.Entry
	var summaries []history.Summary
	for _, past := range pasts {
		if changes = append(changes, past.Changes()...); o.summary {
			summaries = append(summaries, past.Summaries()...)
		}
		o.reportFaults(past)
	}
	slices.SortStableFunc(changes, func(a, b *history.Entry) int { return a.Time.Compare(b.Time.Time) })
	hasWrites := slices.ContainsFunc(changes, (*history.Entry).IsWrite)
	if !hasWrites && len(summaries) == 0 && o.hasReportedError() && len(pasts) == 1 {
		return errReported
	}
	var err error
	switch style := styleFor(o.Out, o.now()); {
	case o.output.format == "json" && o.summary:
		for i := 0; i < len(summaries) && err == nil; i++ {
			err = o.output.writeLine(summaries[i].JSON())
		}
	case o.output.format == "json":
		for i := 0; i < len(changes) && err == nil; i++ {
			err = o.output.writeLine(changes[i].JSON())
		}
	case o.summary:
		parts := make([]string, len(summaries))
		for i := range summaries {
			parts[i] = style.HistorySummary(&summaries[i])
		}
		err = o.output.write(strings.Join(parts, "\n"))
	case hasWrites:
		err = o.output.write(style.History(changes, columns))
	}
	if err != nil {
		return err
	}
	if !hasWrites {
		o.note("No change of count was found in what the sources still have.")
	}
	for _, past := range pasts {
		for _, reach := range past.Coverage {
			o.note("%s%s", past.prefix, reach.Describe(past.Until))
		}
	}
	return o.outcome(false)
}

func (a *app) reportFaults(past labelled) {
	for _, err := range past.Unmatched {
		a.reportError(fmt.Errorf("%s%w", past.prefix, err))
	}
	for _, why := range past.Partial {
		a.warn("%sthe answer is partial: %s", past.prefix, why)
	}
	if past.Assumption != "" {
		a.note("%s%s", past.prefix, past.Assumption)
	}
}
