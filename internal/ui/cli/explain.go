package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type explainOptions struct {
	*app
	scope   *scope
	output  *output
	explain inspect.ExplainOptions
}

func newExplainCommand(a *app) *cobra.Command {
	scopeFlags := scopeFlags{follows: true}
	var outputFlags outputFlags
	o := explainOptions{app: a}
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD",
		Short: "Say why a workload has its size, and what to do about it",
		Long: templates.LongDesc(`
			Changes nothing. Shows findings, each with a next command; every party with a
			say in the count and the number it wants; the recent changes and their writers;
			and the ReplicaSets and unready pods. An HPA, a ScaledObject, a pod or an owned
			ReplicaSet stands for its workload.`),
		Example: templates.Examples(`
			# Why is checkout at this size?
			kubectl servicescale explain checkout -n shop

			# Which pods would a scale-down to 3 remove?
			kubectl servicescale explain deployment/checkout -n shop --replicas 3`),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if to := o.explain.ScaleTo; to != nil && *to < 0 {
				return errors.New("--replicas must not be negative")
			}
			if o.output, err = outputFlags.toOutput(a.Out); err != nil {
				return err
			}
			if len(args) == 0 && len(scopeFlags.filenames) == 0 {
				return errExplainOne
			}
			if o.scope, err = scopeFlags.toScope(cmd, a, args); err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	cmd.Flags().BoolVarP(&scopeFlags.allNamespaces, "all-namespaces", "A", false, "Look for the workload in all namespaces.")
	scopeFlags.addFiles(cmd)
	scopeFlags.addContexts(cmd)
	outputFlags.add(cmd)
	cmd.Flags().Var(optionalNumber{&o.explain.ScaleTo, ""}, "replicas", "Preview which pods a scale-down to this count removes.")
	return cmd
}

var errExplainOne = errors.New(`name one workload, such as deployment/web; "kubectl servicescale get" lists them`)

func (o *explainOptions) run(ctx context.Context) error {
	if names := o.scope.names; len(names) > 0 && names[0].Name == "" {
		return errExplainOne
	}
	type explanation struct {
		report render.Explained
		text   string
	}
	depth := details.DepthExplain
	if o.explain.ScaleTo != nil {
		depth = snapshot.DepthDetail
	}
	explanations, _ := eachSource(o.scope, func(src *source) ([]explanation, error) {
		src.allowFallback()
		snap, err := src.load(ctx, depth)
		if err != nil {
			return nil, err
		}
		src.warnOfGaps(snap)
		switch workloads := snap.Workloads(); {
		case len(workloads) == 0 && len(snap.Unmatched()) > 0:
			return nil, nil
		case len(workloads) != 1:
			return nil, errExplainOne
		}
		past := history.Recent(ctx, src.cluster, snap)
		report := render.Explained{Report: inspect.Explain(snap, snap.Workloads()[0], o.explain), History: past.Changes()}
		past.AddFight(&report.Report, snap)
		now := snap.Now()
		if past.Until.After(now) {
			now = past.Until
		}
		return []explanation{{report, styleFor(o.Out, now).Explanation(&report)}}, nil
	})
	if len(explanations) == 0 {
		return errReported
	}
	var reports []render.Explained
	var texts []string
	for i := range explanations {
		reports, texts = append(reports, explanations[i].report), append(texts, explanations[i].text)
	}
	if err := printOneOrList(o.output, !o.scope.manyContexts, reports, func() string { return strings.Join(texts, "\n") }); err != nil {
		return err
	}
	return o.outcome(false)
}
