package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

type setFlags struct {
	change       *changeFlags
	intent       intentFlags
	withoutNodes withoutNodesFlag
}

type setOptions struct {
	change *changeRun
	name   string
	intent v1alpha1.Intent
	// lifetime is 0 for an intent that does not expire.
	lifetime time.Duration
}

func newSetCommand(a *app) *cobra.Command {
	var flags setFlags
	cmd := &cobra.Command{
		Use:   "set WORKLOAD --intent NAME (--replicas | --percent | --add | --at-least | --at-most | --pin) N",
		Short: "Write one intent and scale the workload",
		Long: templates.LongDesc(`
			Replaces one intent of an adopted workload's ServiceScale, then writes the count
			that all its intents give. Other intents are left as they are. If the workload
			grows, it says how many of the pods will fit.

			An HPA or ScaledObject stays in charge of its workload: the intents move its
			bounds, and it gets its own back when they end.`),
		Example: templates.Examples(`
			# Double checkout for two hours, and wait until the pods are ready
			kubectl servicescale set checkout --intent failover --percent 200 --for 2h --reason "west is down" --wait

			# Hold it at 20, whether or not it is adopted or autoscaled
			kubectl servicescale set checkout --pin 20 --adopt

			# Set a floor in every production cluster, after one preview
			kubectl servicescale set checkout --intent oncall --at-least 20 --contexts 'prod-*'

			# A pipeline states the normal size
			kubectl servicescale set checkout --intent steady --replicas 12`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.intent.add(cmd)
	flags.change = newChangeFlags(cmd)
	flags.change.scope.addContexts(cmd)
	flags.change.addReconcile(cmd)
	flags.withoutNodes.add(cmd)
	cmd.Flags().BoolVar(&flags.change.options.Adopt, "adopt", false, "Adopt the workload first if it has no ServiceScale.")
	return cmd
}

func (f *setFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*setOptions, error) {
	name, asked, err := f.intent.toIntent(cmd.Flags())
	if err != nil {
		return nil, err
	}
	change, err := f.change.toRun(cmd, a, args, "Set intent "+name+" on")
	if err != nil {
		return nil, err
	}
	change.withoutNodes, err = f.withoutNodes.toSelector(cmd, change.dryRun == apply.DryRunNone)
	if err != nil {
		return nil, err
	}
	change.saysFit = true
	change.coverage = coversMatching
	if change.options.Adopt {
		change.coverage = coversAll
	}
	change.expires = f.intent.lifetime > 0
	change.failsIfNothingMatches = true
	change.warnsOfLeftOut = true
	change.forecasts = true
	return &setOptions{change: change, name: name, intent: asked, lifetime: f.intent.lifetime}, nil
}

func (o *setOptions) run(ctx context.Context) error {
	o.change.writesSteady = o.name == v1alpha1.IntentSteady
	return o.change.run(ctx, action.Set(o.name, o.intent, o.lifetime))
}

var errShortLifetime = errors.New("--for must be at least 1s")

// intentFlags describe the intent that "set" writes.
type intentFlags struct {
	name string
	// fields receives the flags that are fields of an intent as they stand.
	fields   v1alpha1.Intent
	pin      *int32
	priority *int32
	lifetime time.Duration
}

func (f *intentFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "intent", "", "The intent's name: one for each orchestrator, such as steady or failover.")
	flags.Var(optionalNumber{value: &f.fields.Replicas}, "replicas", "Set the baseline that other intents work on.")
	flags.Var(optionalNumber{value: &f.fields.Percent, unit: "%"}, "percent", "Multiply the baseline, rounding up: 200 doubles it.")
	flags.Var(optionalNumber{value: &f.fields.Add}, "add", "Add to the baseline; may be negative.")
	flags.Var(optionalNumber{value: &f.fields.AtLeast}, "at-least", "Set a floor.")
	flags.Var(optionalNumber{value: &f.fields.AtMost}, "at-most", "Set a cap.")
	flags.Var(optionalNumber{value: &f.pin}, "pin", `Hold this count: --replicas at --priority 1000, named "pin" by default.`)
	flags.Var(optionalNumber{value: &f.priority}, "priority",
		"A baseline overrides intents of lower priority, and a floor or cap beats those below it. The default is 0.")
	flags.StringVar(&f.fields.Reason, "reason", "", "Why, for whoever is on call.")
	flags.DurationVar(&f.lifetime, "for", 0, "Let the intent expire after this long, such as 2h. It takes a running controller.")
}

// toIntent returns the valid intent that the flags describe, and its name.
func (f *intentFlags) toIntent(flags *pflag.FlagSet) (name string, asked v1alpha1.Intent, err error) {
	if err := f.checkCombination(flags); err != nil {
		return "", v1alpha1.Intent{}, err
	}
	name = f.name
	if f.pin != nil && !flags.Changed("intent") {
		name = "pin"
	}
	if name == "" {
		return "", v1alpha1.Intent{}, errors.New("name the intent with --intent, such as --intent oncall")
	}

	asked = f.fields
	if f.priority != nil {
		asked.Priority = *f.priority
	}
	if f.pin != nil {
		asked.Replicas = f.pin
		asked.Priority = intent.PinPriority
	}
	return name, asked, intent.Validate(name, asked)
}

// checkCombination refuses flags that do not describe exactly one intent.
func (f *intentFlags) checkCombination(flags *pflag.FlagSet) error {
	given := 0
	for _, name := range []string{"replicas", "percent", "add", "at-least", "at-most", "pin"} {
		if flags.Changed(name) {
			given++
		}
	}
	switch {
	case given != 1:
		return errors.New("give exactly one of --replicas, --percent, --add, --at-least, --at-most and --pin")
	case flags.Changed("for") && f.lifetime < time.Second:
		return errShortLifetime
	case f.pin != nil && f.priority != nil:
		return errors.New("--pin has its own priority; for another, use --replicas with --priority")
	}
	return nil
}
