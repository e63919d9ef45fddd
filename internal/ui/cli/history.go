package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

type historyFlags struct {
	pastFlags
	scope     scopeFlags
	recording string
	summary   bool
	format    string
	noHeaders bool
}

type historyOptions struct {
	*app
	pastFlags
	// scope has the clusters or the dump to read. It is nil for a recording or an audit log, which query filters.
	scope     *scope
	query     past.Query
	recording string
	summary   bool
	output    *output
}

func newHistoryCommand(a *app) *cobra.Command {
	flags := historyFlags{scope: scopeFlags{follows: true}}
	cmd := &cobra.Command{
		Use:   "history [WORKLOAD...]",
		Short: "List past changes of size, and who made them",
		Long: templates.LongDesc(`
			Changes nothing. Merges what the cluster still has: minutes of old versions, an
			hour of Events, and Helm's revisions. It also lists changes of an autoscaler's bounds,
			and pods that were evicted or preempted. It says what may be missing. Only an audit log names the person.`),
		Example: templates.Examples(`
			# What happened to checkout in the last hour?
			kubectl servicescale history checkout -n shop

			# Who did it? From the API server's audit log, with no cluster
			kubectl servicescale history checkout -n shop --audit-log audit.log

			# For the post-mortem, from a recording made by watch
			kubectl servicescale history --recording incident.jsonl --summary`),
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
	flags.add(cmd, "How far back to look, such as 30m. "+
		"The default is 1h on a cluster, and all that files have; there it counts from their newest time.")
	cmd.Flags().StringVar(&flags.recording, "recording", "",
		"Read this recording made by watch, or - for standard input, in place of a cluster.")
	cmd.Flags().BoolVar(&flags.summary, "summary", false,
		"For each workload, give its range of sizes, its writers, any fight, its drops, and how long it was short of pods.")
	cmd.Flags().StringVarP(&flags.format, "output", "o", "", "With json, print a JSON line for each change, as watch does.")
	setChoices(cmd, "output", "json")
	cmd.Flags().BoolVar(&flags.noHeaders, "no-headers", false, "Leave out the table's header.")
	return cmd
}

func (f *historyFlags) check(cmd *cobra.Command) error {
	switch {
	case f.format != "" && f.format != "json":
		return fmt.Errorf("%q is not an output format of history; use json, or leave it out for a table", f.format)
	case cmd.Flags().Changed("recording") && f.recording == "":
		return errors.New("--recording needs the name of a file")
	case f.recording != "" && f.auditLog != nil:
		return errors.New("--recording cannot go with --audit-log; read one at a time")
	case f.recording != "":
		return errors.Join(f.pastFlags.check(cmd), refuseClusterFlags(cmd, "--recording"))
	}
	return f.pastFlags.check(cmd)
}

func (f *historyFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*historyOptions, error) {
	if err := f.check(cmd); err != nil {
		return nil, err
	}
	opts := &historyOptions{
		app:       a,
		pastFlags: f.pastFlags,
		recording: f.recording,
		summary:   f.summary,
		output:    &output{out: a.Out, outputFlags: outputFlags{format: f.format, noHeaders: f.noHeaders}},
	}
	var err error
	if f.auditLog != nil || f.recording != "" {
		opts.query, err = f.toQuery(a, &f.scope, args)
	} else {
		opts.scope, err = f.scope.toScope(cmd, a, args)
	}
	return opts, err
}

// sourcePast is the past of one source, with its name and what goes before each message about it.
type sourcePast struct {
	*past.Past
	label  string
	prefix string
}

func (o *historyOptions) run(ctx context.Context) error {
	if o.scope == nil {
		return o.runOnLog(ctx)
	}
	pasts, answered := eachSource(o.scope, func(src *source) ([]sourcePast, error) {
		found, err := o.readSource(ctx, src)
		if err != nil {
			return nil, err
		}
		return []sourcePast{{Past: found, label: src.label, prefix: src.prefix()}}, nil
	})
	if answered == 0 {
		return errReported
	}
	return o.print(pasts, o.output.columns(o.scope))
}

// readSource returns the past of a cluster or a dump.
func (o *historyOptions) readSource(ctx context.Context, src *source) (*past.Past, error) {
	src.allowNamespaceFallback()
	if src.cluster != nil {
		return past.OfCluster(ctx, src.cluster, src.options, cmp.Or(o.since, past.DefaultWindow))
	}
	opts := src.options
	opts.Depth = details.DepthHistory
	snap, err := src.read(ctx, opts)
	if err != nil {
		return nil, err
	}
	found := past.OfFiles(snap, o.since)
	found.AddDisruptions(snap)
	return found, nil
}

// runOnLog prints the past in a recording or an audit log.
func (o *historyOptions) runOnLog(ctx context.Context) error {
	found, err := o.readLog(ctx)
	if err != nil {
		return err
	}
	columns := render.Columns{
		Context:   hasSeveralContexts(slices.Concat(found.Entries, found.Disruptions)),
		Namespace: o.query.Namespace == "",
		NoHeaders: o.output.noHeaders,
	}
	return o.print([]sourcePast{{Past: found}}, columns)
}

// readLog returns the past in the recording or, without one, in the audit log.
func (o *historyOptions) readLog(ctx context.Context) (*past.Past, error) {
	if o.recording == "" {
		log := past.AuditLog{Paths: o.auditLog, Stdin: o.In, Readiness: o.summary, Evictions: !o.summary}
		return past.OfAuditLog(ctx, log, o.query)
	}
	var found *past.Past
	err := o.withRecording(o.recording, "read", func(recording io.Reader) (err error) {
		found, err = past.OfRecording(ctx, recording, o.query)
		return err
	})
	return found, err
}

// hasSeveralContexts reports whether any entry but a Gap has another context than the first entry.
func hasSeveralContexts(entries []*history.Entry) bool {
	return slices.ContainsFunc(entries, func(e *history.Entry) bool { return e.Type != history.TypeGap && e.Context != entries[0].Context })
}

// print prints the changes or the summaries of all pasts together, and then what may be missing.
func (o *historyOptions) print(pasts []sourcePast, columns render.Columns) error {
	var changes []*history.Entry
	var summaries []history.Summary
	for _, found := range pasts {
		o.reportLimitsOf(found.Past, found.prefix)
		changes = append(changes, found.Changes()...)
		if o.summary {
			summaries = append(summaries, found.Summaries()...)
		} else {
			changes = append(changes, found.Disruptions...)
		}
	}
	history.SortByTime(changes)
	hasChanges := hasMoreThanGaps(changes)
	isEmpty := !hasChanges && len(summaries) == 0
	if isEmpty && len(pasts) == 1 && o.hasReportedError() {
		return errReported
	}

	var err error
	if o.summary {
		err = o.printSummaries(summaries)
	} else {
		err = o.printChanges(changes, columns)
	}
	if err != nil {
		return err
	}
	if !hasChanges {
		o.note("No changes were found.")
	}
	o.noteCaveats(pasts)
	return o.outcome(false)
}

func hasMoreThanGaps(changes []*history.Entry) bool {
	return slices.ContainsFunc(changes, func(e *history.Entry) bool { return e.Type != history.TypeGap })
}

// printChanges prints a JSON line for each change, or a table. It prints no table that would have only gaps.
func (o *historyOptions) printChanges(changes []*history.Entry, columns render.Columns) error {
	if o.output.format == "json" {
		for _, change := range changes {
			if err := o.output.writeLine(change.JSON()); err != nil {
				return err
			}
		}
		return nil
	}
	if !hasMoreThanGaps(changes) {
		return nil
	}
	return o.output.write(styleFor(o.Out, o.now()).History(withoutLeadingGaps(changes), columns))
}

// withoutLeadingGaps leaves out the Gap before a cluster's old versions, unless the table has a row of that
// cluster from before it. It would mark no row as doubtful, and the lines below the table say the same.
func withoutLeadingGaps(changes []*history.Entry) []*history.Entry {
	var rows []*history.Entry
	hasRow := map[string]bool{}
	for _, e := range changes {
		isBeforeVersions := e.Type == history.TypeGap && e.Source == history.SourceVersions
		if isBeforeVersions && !hasRow[e.Context] {
			continue
		}
		hasRow[e.Context] = true
		rows = append(rows, e)
	}
	return rows
}

func (o *historyOptions) printSummaries(summaries []history.Summary) error {
	if o.output.format == "json" {
		for i := range summaries {
			if err := o.output.writeLine(summaries[i].JSON()); err != nil {
				return err
			}
		}
		return nil
	}
	return o.output.write(styleFor(o.Out, o.now()).Summaries(summaries))
}

func (o *historyOptions) noteCaveats(pasts []sourcePast) {
	var labels []string
	caveatsOf := map[string][]history.Caveat{}
	for _, found := range pasts {
		labels = append(labels, found.label)
		caveatsOf[found.label] = found.Caveats
	}
	for _, line := range render.Caveats(labels, caveatsOf) {
		o.note("%s", line)
	}
}
