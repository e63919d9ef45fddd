package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type healOptions struct {
	*writeRun
	heal     heal.Options
	every    time.Duration
	exitCode bool
	// deployments and rollouts count those that were looked at.
	deployments, rollouts atomic.Int64
}

func newHealCommand(a *app) *cobra.Command {
	var scopeFlags scopeFlags
	var outputFlags outputFlags
	var write writeFlags
	o := &healOptions{writeRun: &writeRun{app: a, verb: "Heal", noun: "workload"}}
	cmd := &cobra.Command{
		Use:   "heal [WORKLOAD...]",
		Short: "Repair the ReplicaSet drift that deadlocks rollouts",
		Long: templates.LongDesc(`
			Changes the sizing annotations on the ReplicaSets of Deployments and Argo Rollouts
			whose drift is Stuck or Latent, and nothing else. Healing a Stuck one releases the
			rollout or abort that was waiting; the dry run names it. A rollout that may stop
			every pod, as a Recreate one does, is released only with --allow-downtime.`),
		Example: templates.Examples(`
			# What is stuck, and what would healing release?
			kubectl servicescale heal -A --dry-run

			# Heal one Deployment
			kubectl servicescale heal deployment/checkout -n shop

			# Keep a namespace healed until interrupted
			kubectl servicescale heal -n shop --every 1m`),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.dryRun, err = write.toDryRun(args, scopeFlags.local); err != nil {
				return err
			}
			o.yes, o.heal.ServerDryRun = write.yes, o.dryRun == apply.DryRunServer
			switch repeats := cmd.Flags().Changed("every"); {
			case o.exitCode && (o.dryRun == apply.DryRunNone || repeats):
				return errors.New("--exit-code goes with a single --dry-run")
			case repeats && o.every < time.Second:
				return errors.New("--every must be at least 1s")
			case repeats && scopeFlags.local:
				return errors.New("--every reads a cluster again and again, so it cannot go with --local")
			}
			if o.output, err = outputFlags.toOutput(a.Out); err != nil {
				return err
			}
			if o.scope, err = scopeFlags.toScope(cmd, a, args); err != nil {
				return err
			}
			if err := o.keepDriftingKinds(len(args) == 0); err != nil {
				return err
			}
			if o.every > 0 {
				return o.repeat(cmd.Context())
			}
			return o.run(cmd.Context())
		},
	}
	scopeFlags.addSelection(cmd)
	scopeFlags.addFiles(cmd)
	scopeFlags.addContexts(cmd)
	outputFlags.add(cmd)
	write.add(cmd)
	cmd.Flags().BoolVar(&o.heal.AllowDowntime, "allow-downtime", false, "Release rollouts that may stop every pod too: Recreate ones, and those whose maxUnavailable covers all.")
	cmd.Flags().DurationVar(&o.every, "every", 0, "Repeat at this interval, such as 1m, until interrupted.")
	cmd.Flags().BoolVar(&o.exitCode, "exit-code", false, "With --dry-run, exit 1 if any drift is Stuck or Latent.")
	return cmd
}

// keepDriftingKinds refuses other kinds on the command line, and ignores them in files.
func (o *healOptions) keepDriftingKinds(fromFiles bool) error {
	isOther := func(name snapshot.Name) bool {
		kind := workload.KindCalled(name.Type)
		return name.Type != "" && (kind == nil || !kind.MayDrift)
	}
	i := slices.IndexFunc(o.scope.names, isOther)
	if i < 0 {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(o.scope.names), isOther)
	if !fromFiles || len(kept) == 0 {
		return fmt.Errorf("only Deployments and Argo Rollouts have this drift, so a %s cannot be healed; \"explain\" says what is wrong with it", o.scope.names[i].Type)
	}
	for _, src := range o.scope.sources {
		src.options.Names = kept
	}
	return nil
}

func (o *healOptions) run(ctx context.Context) error {
	repairs, answered := eachSource(o.scope, func(src *source) ([]heal.Repair, error) { return o.healSource(ctx, src) })
	if answered == 0 {
		return errReported
	}
	if err := o.print(repairs); err != nil {
		return err
	}
	switch {
	case !o.output.isTable() || len(repairs) > 0 || o.hasReportedError():
	case o.examined() == "":
		o.note("No Deployments or Rollouts found %s.", o.scope.where())
	default:
		o.note("No drift in %s %s.", o.examined(), o.scope.where())
	}
	return o.outcome(slices.ContainsFunc(repairs, func(r heal.Repair) bool {
		if o.dryRun != apply.DryRunNone {
			return o.exitCode && len(r.Patches) > 0
		}
		return r.Outcome == heal.Skipped && len(r.Patches) > 0
	}))
}

// examined returns "3 Deployments and 1 Rollout".
func (o *healOptions) examined() string {
	var counts []string
	if n := o.deployments.Load(); n > 0 {
		counts = append(counts, text.Count(n, "Deployment"))
	}
	if n := o.rollouts.Load(); n > 0 {
		counts = append(counts, text.Count(n, "Rollout"))
	}
	return text.List(counts)
}

func (o *healOptions) print(repairs []heal.Repair) error {
	return printList(o.output, repairs, func() string { return styleFor(o.Out, o.now()).Repairs(repairs, o.output.columns(o.scope)) })
}

func (o *healOptions) healSource(ctx context.Context, src *source) ([]heal.Repair, error) {
	if o.dryRun != apply.DryRunNone {
		src.allowFallback()
	}
	snap, err := src.load(ctx, snapshot.DepthDrift)
	if err != nil {
		return nil, err
	}
	for _, ref := range snap.Workloads() {
		switch workload.KindOf(ref) {
		case workload.Deployment:
			o.deployments.Add(1)
		case workload.Rollout:
			o.rollouts.Add(1)
		}
	}
	warnOfNamesakes(src, snap)
	batch := action.NewRepairs(src.cluster, snap, o.heal)
	if !slices.ContainsFunc(batch.Preview(ctx), func(r heal.Repair) bool { return r.Drift == inspect.DriftUnknown }) {
		src.warnOfGaps(snap)
	}
	repairs, err := carryOut(ctx, o.writeRun, src, batch, func(style render.Style, preview []heal.Repair) string {
		planned := slices.DeleteFunc(slices.Clone(preview), func(r heal.Repair) bool { return r.Outcome != heal.Planned })
		return style.Repairs(planned, o.output.columns(o.scope))
	})
	reportFailures(src, repairs)
	return repairs, err
}

// warnOfNamesakes keeps the all-clear for a Deployment from being taken for one of the Rollout that shares its bare name.
func warnOfNamesakes(src *source, inv *inventory.Inventory) {
	for _, ref := range inv.Workloads() {
		namesake := inv.Workload(workload.Rollout.Ref(ref.Namespace, ref.Name))
		isBare := func(name snapshot.Name) bool { return name.Type == "" && name.Name == ref.Name }
		if namesake != nil && slices.ContainsFunc(src.options.Names, isBare) && !inv.IsSelected(namesake.Ref) {
			src.warn("%q means %s here; %s, whose drift is %s, is left out; see: %s",
				ref.Name, ref, namesake.Ref, drift.Diagnose(inv, namesake).Verdict, inv.Origin().PluginCommand("heal", namesake.Ref))
		}
	}
}

// reportFailures gives each cause once, since one cause can fail a whole fleet.
func reportFailures(src *source, repairs []heal.Repair) {
	reported := map[string]bool{}
	for i := range repairs {
		if r := &repairs[i]; r.Err != nil && !reported[r.Message] {
			reported[r.Message] = true
			src.reportError(fmt.Errorf("%s: %w", r.Ref(), r.Err))
		}
	}
}

// repeat gives each cluster a loop of its own, outlives failures, and prints only
// what is news. Being interrupted is how it ends.
func (o *healOptions) repeat(ctx context.Context) error {
	if o.mustAsk(2) && !o.scope.namesOne() {
		if err := o.confirm("", fmt.Sprintf("Heal all drift %s every %s, without asking again?", o.scope.where(), o.every)); err != nil {
			return err
		}
	}
	o.yes = true
	var printing sync.Mutex
	var unhealed atomic.Bool
	_, answered := eachSource(o.scope, func(src *source) ([]struct{}, error) {
		var previous []heal.Repair
		for ticker := time.NewTicker(o.every); ; {
			repairs, err := o.healSource(ctx, src)
			if err != nil && ctx.Err() == nil {
				src.reportError(err)
			}
			if news := newsAmong(repairs, previous); len(news) > 0 {
				printing.Lock()
				err := o.print(news)
				printing.Unlock()
				if err != nil {
					return nil, err
				}
			}
			if ctx.Err() == nil {
				previous = repairs
			}
			select {
			case <-ctx.Done():
				if slices.ContainsFunc(previous, func(r heal.Repair) bool { return r.Err != nil }) {
					unhealed.Store(true)
				}
				return nil, nil
			case <-ticker.C:
			}
		}
	})
	if answered < len(o.scope.sources) {
		return errReported
	}
	if unhealed.Load() {
		return errWatchFailed
	}
	return nil
}

func newsAmong(repairs, previous []heal.Repair) []heal.Repair {
	said := map[workload.Ref]string{}
	for i := range previous {
		said[previous[i].Ref()] = previous[i].Message
	}
	return slices.DeleteFunc(slices.Clone(repairs), func(r heal.Repair) bool {
		return len(r.Patches) == 0 || errors.Is(r.Err, context.Canceled) || r.Outcome != heal.Healed && said[r.Ref()] == r.Message
	})
}
