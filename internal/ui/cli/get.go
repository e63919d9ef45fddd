package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type getFlags struct {
	scope    scopeFlags
	output   outputFlags
	problems bool
	exitCode bool
	sortBy   string
}

type getOptions struct {
	*app
	scope          *scope
	output         *output
	onlyProblems   bool
	failsOnProblem bool
	// order is nil without --sort-by.
	order sortOrder
}

func newGetCommand(a *app) *cobra.Command {
	var flags getFlags
	cmd := &cobra.Command{
		Use:   "get [WORKLOAD...]",
		Short: "List workloads with their counts, intents, last writer and worst finding",
		Long: templates.LongDesc(`
			Changes nothing. Lists Deployments, StatefulSets, ReplicaSets without an owner,
			ReplicationControllers, CloneSets and Argo Rollouts, and by name any object that
			runs pods. A WORKLOAD is TYPE/NAME, TYPE NAME, or a bare name.`),
		Example: templates.Examples(`
			# Every workload with a warning or an error, in all namespaces
			kubectl servicescale get -A --problems

			# The same over several clusters, failing if there is any
			kubectl servicescale get -A --problems --exit-code --contexts 'prod-*'

			# The worst findings first
			kubectl servicescale get -A --sort-by finding

			# From a dump, with no cluster
			kubectl servicescale get --local -f dump.yaml`),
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
	flags.output.add(cmd)
	cmd.Flags().BoolVar(&flags.problems, "problems", false, "Keep only workloads with a Warning or an Error.")
	cmd.Flags().BoolVar(&flags.exitCode, "exit-code", false, "Exit 1 if any workload has a Warning or an Error.")
	cmd.Flags().StringVar(&flags.sortBy, "sort-by", "",
		"Sort by a column, such as replicas or finding, or by a JSONPath in -o json, such as .replicas.ready.")
	setChoices(cmd, "sort-by", sortColumns()...)
	return cmd
}

func (f *getFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*getOptions, error) {
	output, err := f.output.toOutput(a.Out)
	if err != nil {
		return nil, err
	}
	order, err := parseSortOrder(f.sortBy)
	if err != nil {
		return nil, err
	}
	scope, err := f.scope.toScope(cmd, a, args)
	if err != nil {
		return nil, err
	}
	return &getOptions{app: a, scope: scope, output: output, onlyProblems: f.problems, failsOnProblem: f.exitCode, order: order}, nil
}

func (o *getOptions) run(ctx context.Context) error {
	reports, answered := eachSource(o.scope, func(src *source) ([]inspect.Report, error) {
		return o.readReports(ctx, src)
	})
	missedNamedWorkload := len(reports) == 0 && o.scope.namesOneWorkload() && o.hasReportedError()
	if answered == 0 || missedNamedWorkload {
		return errReported
	}

	totals := totalReports(reports)
	failovers := describeFailovers(reports, o.scope.manyContexts)
	if o.onlyProblems {
		reports = slices.DeleteFunc(reports, func(r inspect.Report) bool { return !r.HasProblem() })
	}
	if err := sortReports(reports, o.order); err != nil {
		return err
	}
	if err := o.print(reports); err != nil {
		return err
	}
	if o.output.isTable() {
		o.noteBelowTable(len(reports), totals, failovers)
	}
	if o.onlyProblems && totals.dropped > 0 {
		o.note("Left out %s whose drop is only an Info. To list drops last, replace --problems with --sort-by .drop.time.",
			text.Count(totals.dropped, "workload"))
	}
	answerIsNo := o.failsOnProblem && totals.withProblem > 0
	return o.outcome(answerIsNo)
}

// readReports returns a report for each workload of a source. Unless names or a selector narrow
// the command, it also warns of the findings that belong to no workload.
func (o *getOptions) readReports(ctx context.Context, src *source) ([]inspect.Report, error) {
	src.allowNamespaceFallback()
	snap, err := src.load(ctx, snapshot.DepthFindings)
	if err != nil {
		return nil, err
	}
	drops := readDrops(ctx, src, snap)
	for _, gap := range snap.Unread() {
		if o.warnsOf(gap) {
			src.warnOfGap(gap)
		}
	}
	coversEverything := len(src.options.Names) == 0 && src.options.Selector == ""
	if coversEverything {
		for _, stray := range autoscaling.StrayAutoscalers(snap) {
			src.warn("%s: %s; see: %s", inspect.CodeAutoscalerTargetMissing, stray.Message, stray.Fix)
		}
	}
	reports := inspect.Workloads(snap)
	for i := range reports {
		if found, isDropped := drops[reports[i].Ref()]; isDropped {
			history.AddDrop(&reports[i], found, snap.Origin())
		}
	}
	return reports, nil
}

// readDrops returns the drops of a snapshot's workloads, and records in the snapshot what it could not read.
func readDrops(ctx context.Context, src *source, snap *snapshot.Snapshot) map[workload.Ref]drop.Drop {
	falls := past.ReadFalls(ctx, src.cluster, snap)
	falls.AddGapTo(snap)
	drops := falls.Drops()
	var needRelease, inDoubt []string
	for ref, found := range drops {
		switch {
		case found.NeedsRelease:
			needRelease = append(needRelease, ref.Name)
		case found.MayBeReset:
			inDoubt = append(inDoubt, ref.Name)
		}
	}
	addDoubt(snap, workload.HelmReleasesGap, "an upgrade", needRelease)
	addDoubt(snap, past.FallsGap, "a deploy", inDoubt)
	return drops
}

// addDoubt records in a snapshot that, for lack of a resource, the drops of some workloads may be a deploy's resets.
func addDoubt(snap *snapshot.Snapshot, resource, deploy string, names []string) {
	if len(names) > 0 {
		slices.Sort(names)
		snap.AddUnread(resource, "it is unknown whether "+deploy+" reset the count of "+text.Few(names))
	}
}

// warnsOf reports whether a gap deserves a warning. Many users may never read Helm's records, Events, old
// versions or custom resources, so those gaps do only if they asked whether there are problems.
func (o *getOptions) warnsOf(gap snapshot.Unread) bool {
	isCommon := gap.Resource == workload.HelmReleasesGap || gap.Resource == past.FallsGap || gap.IsOfEvidence()
	return !isCommon || o.onlyProblems || o.failsOnProblem
}

func (o *getOptions) print(reports []inspect.Report) error {
	namedOne := o.scope.namesOneWorkload() || o.scope.namedTypeAndOneName()
	return printOneOrList(o.output, namedOne, reports, func() string {
		return styleFor(o.Out, o.now()).Reports(reports, o.output.columns(o.scope))
	})
}

// noteBelowTable says why the table has no rows, what --problems left out, and which failovers have not expired.
func (o *getOptions) noteBelowTable(rows int, totals reportTotals, failovers []string) {
	if rows == 0 && !o.hasReportedError() {
		o.noteWhyEmpty(totals)
	}
	if o.onlyProblems && totals.starting > 0 {
		o.note("Left out %s whose pods may only be starting.", text.Count(totals.starting, "workload"))
	}
	for _, sentence := range failovers {
		o.note("%s", sentence)
	}
}

func (o *getOptions) noteWhyEmpty(totals reportTotals) {
	workloads := text.Count(totals.workloads, "workload")
	switch {
	case totals.workloads == 0:
		o.note("No resources found %s.", o.scope.where())
	case totals.partlyRead > 0:
		o.note("No problems found in what could be read of %s %s.", workloads, o.scope.where())
	default:
		o.note("No problems found in %s %s.", workloads, o.scope.where())
	}
	if len(o.scope.names) == 0 {
		o.note("DaemonSets, Jobs and custom kinds are checked only by name.")
	}
}

// describeFailovers returns a sentence for each failover that has an unexpired intent in the reports,
// sorted by name. With manyContexts, each sentence also names the clusters.
func describeFailovers(reports []inspect.Report, manyContexts bool) []string {
	// contexts has, for each failover, the context of every workload that has its intent.
	contexts := map[string][]string{}
	for i := range reports {
		for _, in := range reports[i].Intents {
			name, isFailover := failover.NameOf(in.Name)
			if isFailover && in.State != inspect.IntentExpired {
				contexts[name] = append(contexts[name], reports[i].Context)
			}
		}
	}
	var sentences []string
	for _, name := range slices.Sorted(maps.Keys(contexts)) {
		where := text.Count(len(contexts[name]), "workload")
		if manyContexts {
			distinct := sets.List(sets.New(contexts[name]...))
			where += " in " + text.List(distinct)
		}
		sentences = append(sentences, fmt.Sprintf("Failover %s is in force on %s.", name, where))
	}
	return sentences
}

// reportTotals counts the workloads that were read, whether or not they are shown.
type reportTotals struct {
	workloads   int
	withProblem int
	// starting counts the workloads that lack ready pods and have no problem.
	starting int
	// dropped counts the workloads that are in a drop and have no problem.
	dropped int
	// partlyRead counts the workloads about which something could not be read.
	partlyRead int
}

func totalReports(reports []inspect.Report) reportTotals {
	totals := reportTotals{workloads: len(reports)}
	for i := range reports {
		report := &reports[i]
		lacksReadyPods := report.Replicas.Ready != nil && *report.Replicas.Ready < report.Replicas.Spec
		switch {
		case report.HasProblem():
			totals.withProblem++
		case report.Drop != nil:
			totals.dropped++
		case lacksReadyPods:
			totals.starting++
		}
		if len(report.Unread) > 0 {
			totals.partlyRead++
		}
	}
	return totals
}
