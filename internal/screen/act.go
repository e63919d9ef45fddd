package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/palette"
	"github.com/servicescale/kubectl-servicescale/internal/render"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/timeline"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type verb int

const (
	verbHeal verb = iota
	verbSet
	verbUnset
	// verbCheckAdopted only says why a workload takes no intents.
	verbCheckAdopted
)

// request is an action on one workload.
type request struct {
	verb     verb
	on       timeline.Key
	name     string
	intent   v1alpha1.Intent
	lifetime time.Duration
	// agreed is the plan that was confirmed. Without one, nothing is written.
	agreed string
}

func (r request) String() string {
	switch r.verb {
	case verbHeal:
		return "Heal " + r.on.String()
	case verbSet:
		return fmt.Sprintf("Set intent %s on %s", r.name, r.on.String())
	case verbUnset:
		return fmt.Sprintf("Remove intent %s from %s", r.name, r.on.String())
	default:
		return "Intents of " + r.on.String()
	}
}

// result is a dry run or an outcome: a repair, a change, or only notes.
type result struct {
	at     time.Time
	repair *heal.Repair
	change *apply.Change
	notes  []string
	// plan is set for a dry run that can go ahead. It holds what a person agrees to.
	plan string
}

func failure(err error) result { return result{notes: []string{"error: " + err.Error()}} }

// act reads afresh and makes a dry run. It writes only if that still gives the
// plan that was agreed to, since the question may have stood for minutes.
func act(ctx context.Context, c *snapshot.Cluster, r request) result {
	depth := snapshot.DepthFindings
	if r.verb == verbHeal {
		if depth = snapshot.DepthDrift; !r.on.Is(workload.Deployment) {
			return result{notes: []string{"Only Deployments have this drift, so there is nothing to heal."}}
		}
	}
	kind := r.on.Kind + "." + r.on.Group
	if r.on.Group == "" {
		kind = r.on.Kind
	}
	seen, err := snapshot.Load(ctx, c, snapshot.Options{Namespace: r.on.Namespace, Names: []snapshot.Name{{Type: kind, Name: r.on.Name}}, Depth: depth})
	if err == nil {
		err = errors.Join(seen.Unmatched()...)
	}
	if err != nil {
		return failure(err)
	}
	if r.verb == verbHeal {
		return healOne(ctx, c, seen, r)
	}
	return changeIntent(ctx, c, seen, r)
}

func healOne(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, r request) result {
	repairs := heal.Plan(seen, heal.Options{})
	if len(repairs) == 0 {
		return result{notes: []string{"It has no drift, so there is nothing to heal."}}
	}
	planned := result{at: seen.Time(), repair: &repairs[0]}
	if repairs[0].Outcome == heal.Planned {
		planned.plan = "release " + repairs[0].Releases
	}
	if planned.plan == "" || planned.plan != r.agreed {
		return planned
	}
	return result{at: seen.Time(), repair: new(heal.Apply(ctx, c, snapshot.Ref(r.on.Ref), heal.Options{}))}
}

func changeIntent(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, r request) result {
	ref := snapshot.Ref(r.on.Ref)
	if r.lifetime > 0 {
		r.intent.ExpiresAt = intent.ExpiryAfter(seen.Time(), r.lifetime)
	}
	do := func(opts apply.Options) result {
		out := result{at: seen.Time()}
		switch r.verb {
		case verbSet:
			out.change = new(apply.Set(ctx, c, seen, ref, r.name, r.intent, opts))
		case verbUnset:
			out.change = new(apply.Unset(ctx, c, seen, ref, r.name, opts))
		default:
			if err := apply.Reconcile(ctx, c, seen, ref, apply.Options{DryRun: apply.DryRunClient}).Err; err != nil {
				return failure(err)
			}
			out.notes = []string{"It has only just been adopted; try again."}
		}
		return out
	}
	planned := do(apply.Options{DryRun: apply.DryRunClient})
	if planned.change == nil || planned.change.Outcome != apply.Planned {
		return planned
	}
	planned.plan = "scale to " + countOr(planned.change.To)
	if planned.plan == r.agreed {
		return do(apply.Options{})
	}
	if client := (*cluster.Client)(c); r.lifetime > 0 {
		if running, _ := client.HasController(ctx, ref.Namespace, (*inventory.Inventory)(seen).Workload(r.on.Ref)); !running {
			planned.notes = append(planned.notes, "Warning: no controller was found, so the workload keeps its size after the intent expires, until someone runs apply; to preview that, run: "+
				client.Origin().PluginCommandIn(ref.Namespace, "apply"))
		}
	}
	return planned
}

func countOr(n *int32) string {
	if n == nil {
		return "?"
	}
	return fmt.Sprint(*n)
}

// describe gives what the commands print of the same result.
func (r *result) describe(style render.Style) string {
	var out string
	outcome := func(name string) string {
		colors := map[string]lipgloss.Style{"Healed": palette.Green, "Scaled": palette.Green, "Skipped": palette.Yellow, "Failed": palette.Red}
		if r.plan != "" {
			name = "Dry run"
		}
		return colors[name].Bold(true).Render(cmp.Or(name, "Done") + ":")
	}
	notes := r.notes
	switch {
	case r.repair != nil:
		out = fmt.Sprintf("%s drift %s\n", outcome(string(r.repair.Outcome)), text.Line(string(r.repair.Drift))) + style.RepairDetails(r.repair)
	case r.change != nil:
		out = fmt.Sprintf("%s %s -> %s replicas\n", outcome(string(r.change.Outcome)), countOr(r.change.From), countOr(r.change.To)) + style.ChangeDetails(r.change)
		for _, warning := range r.change.Warnings {
			notes = append([]string{"Warning: " + warning}, notes...)
		}
	}
	for _, note := range notes {
		out += style.Prose("", note)
	}
	return out
}
