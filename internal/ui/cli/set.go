package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func newSetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set WORKLOAD --intent NAME (--replicas | --percent | --add | --at-least | --at-most | --pin) N",
		Short: "Write one intent and scale the workload",
		Long: templates.LongDesc(`
			Replaces one intent of an adopted workload's ServiceScale, then writes the count
			that all its intents give. Other intents are left as they are.

			An HPA or ScaledObject stays in charge of its workload: the intents move its
			bounds, and it gets its own back when they end.`),
		Example: templates.Examples(`
			# Double checkout for two hours, and wait until the pods are ready
			kubectl servicescale set checkout --intent failover --percent 200 --for 2h --reason "west is down" --wait

			# Hold it at 20, whether or not it is adopted or autoscaled
			kubectl servicescale set checkout --pin 20 --adopt

			# A pipeline states the normal size
			kubectl servicescale set checkout --intent steady --replicas 12`),
	}
	var wish intentFlags
	wish.add(cmd)
	flags := newChangeFlags(cmd)
	flags.addReconcile(cmd)
	cmd.Flags().BoolVar(&flags.options.Adopt, "adopt", false, "Adopt the workload first if it has no ServiceScale.")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := wish.complete(cmd); err != nil {
			return err
		}
		r, err := flags.toRun(cmd, a, args, "Set intent "+wish.name+" on")
		if err != nil {
			return err
		}
		r.coverage, r.expires, r.isGate, r.namesLeftOut, r.forecasts = coversMatching, wish.lifetime > 0, true, true, true
		if r.options.Adopt {
			r.coverage = coversAll
		}
		return r.run(cmd.Context(), action.Set(wish.name, wish.intent, wish.lifetime))
	}
	return cmd
}

var errShortLifetime = errors.New("--for must be at least 1s")

type intentFlags struct {
	name     string
	intent   v1alpha1.Intent
	pin      *int32
	priority *int32
	lifetime time.Duration
}

func (f *intentFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "intent", "", "The intent's name: one for each orchestrator, such as steady or failover.")
	flags.Var(optionalNumber{&f.intent.Replicas, ""}, "replicas", "Set the baseline that other intents work on.")
	flags.Var(optionalNumber{&f.intent.Percent, "%"}, "percent", "Multiply the baseline, rounding up: 200 doubles it.")
	flags.Var(optionalNumber{&f.intent.Add, ""}, "add", "Add to the baseline; may be negative.")
	flags.Var(optionalNumber{&f.intent.AtLeast, ""}, "at-least", "Set a floor.")
	flags.Var(optionalNumber{&f.intent.AtMost, ""}, "at-most", "Set a cap.")
	flags.Var(optionalNumber{&f.pin, ""}, "pin", `Hold this count: --replicas at --priority 1000, named "pin" by default.`)
	flags.Var(optionalNumber{&f.priority, ""}, "priority", "A baseline overrides intents of lower priority, and a floor or cap beats those below it. The default is 0.")
	flags.StringVar(&f.intent.Reason, "reason", "", "Why, for whoever is on call.")
	flags.DurationVar(&f.lifetime, "for", 0, "Let the intent expire after this long, such as 2h. It takes a running controller.")
}

func (f *intentFlags) complete(cmd *cobra.Command) error {
	verbs := 0
	for _, name := range []string{"replicas", "percent", "add", "at-least", "at-most", "pin"} {
		if cmd.Flags().Changed(name) {
			verbs++
		}
	}
	switch {
	case verbs != 1:
		return errors.New("give exactly one of --replicas, --percent, --add, --at-least, --at-most and --pin")
	case cmd.Flags().Changed("for") && f.lifetime < time.Second:
		return errShortLifetime
	case f.pin != nil && f.priority != nil:
		return errors.New("--pin has its own priority; for another, use --replicas with --priority")
	case f.priority != nil:
		f.intent.Priority = *f.priority
	case f.pin != nil:
		f.intent.Replicas, f.intent.Priority = f.pin, intent.PinPriority
		if !cmd.Flags().Changed("intent") {
			f.name = "pin"
		}
	}
	if f.name == "" {
		return errors.New("name the intent with --intent, such as --intent oncall")
	}
	return intent.Validate(f.name, f.intent)
}

// optionalNumber is a flag that tells 0 from not given. It reads decimal only:
// pflag's own numbers take 010 for 8.
type optionalNumber struct {
	value **int32
	unit  string
}

func (optionalNumber) Type() string { return "int" }

func (n optionalNumber) String() string {
	if *n.value == nil {
		return ""
	}
	return strconv.Itoa(int(**n.value))
}

func (n optionalNumber) Set(s string) error {
	parsed, err := strconv.ParseInt(strings.TrimSuffix(s, n.unit), 10, 32)
	if err != nil {
		return fmt.Errorf("it must be a whole number, up to %d", math.MaxInt32)
	}
	*n.value = new(int32(parsed))
	return nil
}
