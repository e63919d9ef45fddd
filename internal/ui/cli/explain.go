package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/util/templates"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

var errExplainOne = errors.New(`name one workload, such as deployment/web; "kubectl servicescale get" lists them`)

type explainFlags struct {
	scope        scopeFlags
	output       outputFlags
	replicas     *int32
	withoutNodes withoutNodesFlag
}

type explainOptions struct {
	*app
	scope  *scope
	output *output
	// scaleTo is a count to preview, or nil.
	scaleTo *int32
	// withoutNodes selects nodes to suppose gone, or is nil.
	withoutNodes labels.Selector
}

func newExplainCommand(a *app) *cobra.Command {
	flags := explainFlags{scope: scopeFlags{follows: true}}
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD",
		Short: "Say why a workload has its size, and what to do about it",
		Long: templates.LongDesc(`
			Changes nothing. Shows findings, each with a next command; every party with a
			say in the count and the number it wants; the recent changes and their writers;
			and the ReplicaSets and unready pods. It quotes the Events and the objects around
			the workload that bear on it, and with -o wide all of them.

			WORKLOAD may be any object that runs pods. An HPA, a ScaledObject, a pod or an
			owned ReplicaSet stands for its workload.`),
		Example: templates.Examples(`
			# Why is checkout at this size?
			kubectl servicescale explain checkout -n shop

			# Which pods would a scale-down to 3 remove?
			kubectl servicescale explain deployment/checkout -n shop --replicas 3

			# Would 40 pods fit, and would they without zone a?
			kubectl servicescale explain checkout -n shop --replicas 40
			kubectl servicescale explain checkout -n shop --replicas 40 --without-nodes topology.kubernetes.io/zone=a`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	cmd.Flags().BoolVarP(&flags.scope.allNamespaces, "all-namespaces", "A", false, "Look for the workload in all namespaces.")
	flags.scope.addFiles(cmd)
	flags.scope.addContexts(cmd)
	flags.output.add(cmd)
	cmd.Flags().Var(optionalNumber{value: &flags.replicas}, "replicas",
		"Preview a count: which pods a scale-down removes, or how many pods of a larger count will fit.")
	flags.withoutNodes.add(cmd)
	return cmd
}

func (f *explainFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*explainOptions, error) {
	if f.replicas != nil && *f.replicas < 0 {
		return nil, errors.New("--replicas must not be negative")
	}
	const writes = false
	withoutNodes, err := f.withoutNodes.toSelector(cmd, writes)
	if err != nil {
		return nil, err
	}
	output, err := f.output.toOutput(a.Out)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 && len(f.scope.filenames) == 0 {
		return nil, errExplainOne
	}
	scope, err := f.scope.toScope(cmd, a, args)
	if err != nil {
		return nil, err
	}
	namesWholeKind := len(scope.names) > 0 && scope.names[0].Name == ""
	if namesWholeKind {
		return nil, errExplainOne
	}
	return &explainOptions{app: a, scope: scope, output: output, scaleTo: f.replicas, withoutNodes: withoutNodes}, nil
}

// explanation is what one source says of the workload.
type explanation struct {
	report render.Explained
	// now is the time of the source, which ages are counted from.
	now time.Time
}

func (o *explainOptions) run(ctx context.Context) error {
	explanations, _ := eachSource(o.scope, func(src *source) ([]explanation, error) {
		return o.explainIn(ctx, src)
	})
	if len(explanations) == 0 {
		return errReported
	}
	if err := o.print(explanations); err != nil {
		return err
	}
	return o.outcome(false)
}

// explainIn returns the explanation of the workload in one source. It returns none if the name matched nothing, which load reports.
func (o *explainOptions) explainIn(ctx context.Context, src *source) ([]explanation, error) {
	src.allowNamespaceFallback()
	var roomInFiles *action.Room
	if mayForecast := o.scaleTo != nil || o.withoutNodes != nil; mayForecast && src.files != nil {
		roomInFiles = src.readRoom(ctx)
	}
	snap, err := src.load(ctx, snapshot.DepthDetail)
	if err != nil {
		return nil, err
	}
	// Reading the past may add a gap.
	defer src.warnOfGaps(snap)
	workloads := snap.Workloads()
	if len(workloads) == 0 && len(snap.Unmatched()) > 0 {
		return nil, nil
	}
	if len(workloads) != 1 {
		return nil, errExplainOne
	}

	recent := past.Recent(ctx, src.cluster, snap)
	falls := recent.Falls()
	falls.AddGapTo(snap)
	changes := recent.Changes()
	changedBy := history.LastWriteOfCount(changes).WriterOfCount(snap.Workload(workloads[0]))
	report := inspect.Explain(snap, workloads[0], inspect.ExplainOptions{ScaleTo: o.scaleTo, ChangedBy: changedBy})
	if found, isDropped := falls.Drops()[report.Ref()]; isDropped {
		history.AddDrop(&report, found, snap.Origin())
	}
	recent.AddFight(&report, snap)
	if !report.NoSize {
		report.Fit, err = o.forecast(ctx, src, snap, roomInFiles)
	}
	if err != nil {
		return nil, err
	}
	now := snap.Now()
	if recent.Until.After(now) {
		now = recent.Until
	}
	explained := render.Explained{Report: report, History: changes}
	return []explanation{{report: explained, now: now}}, nil
}

// forecast says how many pods of the snapshot's one workload will fit. It returns nil unless the flags ask about
// a count that is no smaller, or about nodes that are gone. room is nil for a cluster, which is read only then.
func (o *explainOptions) forecast(ctx context.Context, src *source, snap *inventory.Inventory, room *action.Room) (*fit.Fit, error) {
	w := snap.Workload(snap.Workloads()[0])
	if w == nil || o.scaleTo == nil && o.withoutNodes == nil {
		return nil, nil
	}
	resize := forecast.Resize{Ref: w.Ref, From: w.Replicas, To: ptr.Deref(o.scaleTo, w.Replicas)}
	question := fit.Question{Resizes: []fit.Resize{{Resize: resize, Shrinks: resize.To < resize.From}}, WithoutNodes: o.withoutNodes}
	if resize.To == 0 || !question.NeedsNodes() {
		return nil, nil
	}
	if room == nil {
		room = src.readRoom(ctx)
	}
	answer, err := room.Forecast(ctx, snap, question).Await(ctx, action.UntilDone)
	if err != nil {
		return nil, err
	}
	return answer.Workloads[w.Ref], nil
}

func (o *explainOptions) print(explanations []explanation) error {
	reports := make([]render.Explained, len(explanations))
	for i := range explanations {
		reports[i] = explanations[i].report
	}
	asText := func() string {
		texts := make([]string, len(explanations))
		for i := range explanations {
			style := styleFor(o.Out, explanations[i].now)
			style.Wide = o.output.format == "wide"
			texts[i] = style.Explanation(&reports[i])
		}
		return strings.Join(texts, "\n")
	}
	namedOne := !o.scope.manyContexts
	return printOneOrList(o.output, namedOne, reports, asText)
}
