package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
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
	on       history.Key
	name     string
	intent   v1alpha1.Intent
	lifetime time.Duration
	// adopts marks a set on a workload that had no ServiceScale when it was asked for.
	adopts bool
	// agreed is the plan that was confirmed. Without one, nothing is written.
	agreed string
}

func (r request) String() string {
	switch r.verb {
	case verbHeal:
		return "Heal " + r.on.String()
	case verbSet:
		if r.adopts {
			return fmt.Sprintf("Adopt %s and set intent %s", r.on.String(), r.name)
		}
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
func act(ctx context.Context, c *cluster.Client, r request) result {
	depth := details.DepthCounts
	if r.verb == verbHeal {
		if depth = snapshot.DepthDrift; !workload.MayDrift(r.on.Ref) {
			return result{notes: []string{"Only Deployments and Argo Rollouts have this drift, so there is nothing to heal."}}
		}
	}
	kind := schema.GroupKind{Group: r.on.Group, Kind: r.on.Kind}.String()
	scope := snapshot.Options{Namespace: r.on.Namespace, Names: []snapshot.Name{{Type: kind, Name: r.on.Name}}, Depth: depth}
	snap, err := snapshot.Load(ctx, c, scope)
	if err == nil {
		err = errors.Join(snap.Unmatched()...)
	}
	if err != nil {
		return failure(err)
	}
	out := result{at: snap.Now()}
	changes := &action.Changes{Cluster: c, Snapshot: snap, Refs: []workload.Ref{r.on.Ref}, Expires: r.lifetime > 0, Warn: func(format string, args ...any) {
		// The preview and the run give the same warnings.
		if note := "Warning: " + fmt.Sprintf(format, args...); !slices.Contains(out.notes, note) {
			out.notes = append(out.notes, note)
		}
	}}
	switch r.verb {
	case verbHeal:
		if out.repair, out.plan = doIfAgreed(ctx, action.NewRepairs(c, snap, heal.Options{}), r.agreed, repairPlan); out.repair == nil {
			out.notes = []string{"It has no drift, so there is nothing to heal."}
		}
		return out
	case verbSet:
		changes.Op, changes.Options.Adopt, changes.Policies = action.Set(r.name, r.intent, r.lifetime), r.adopts, action.ReadPolicies(ctx, c, scope)
	case verbUnset:
		changes.Op = action.Unset(r.name)
	default:
		if err := apply.Reconcile(ctx, c, snap, r.on.Ref, apply.Options{DryRun: apply.DryRunClient}).Err; err != nil {
			return failure(err)
		}
		return result{notes: []string{"It has only just been adopted; try again."}}
	}
	changes.WarnOfAutoscalerGaps(snap)
	out.change, out.plan = doIfAgreed(ctx, changes, r.agreed, changePlan)
	return out
}

var errNotAgreed = errors.New("the plan has not been agreed to")

// doIfAgreed runs a batch of one if its preview is still the agreed plan, and else
// returns the preview with its plan, which is empty if it cannot go ahead.
func doIfAgreed[R any](ctx context.Context, batch action.Batch[R], agreed string, planOf func(*R) string) (outcome *R, plan string) {
	results, err := action.Do(ctx, batch, apply.DryRunNone, func(preview []R) error {
		if len(preview) > 0 {
			outcome, plan = &preview[0], planOf(&preview[0])
		}
		if plan == "" || plan != agreed {
			return errNotAgreed
		}
		return nil
	})
	if err != nil {
		return outcome, plan
	}
	return &results[0], ""
}

func repairPlan(r *heal.Repair) string {
	if r.Outcome != heal.Planned {
		return ""
	}
	return "release " + r.Releases
}

func changePlan(c *apply.Change) string {
	if c.Outcome != apply.Planned {
		return ""
	}
	if b := c.Bounds; b != nil {
		// The count moves with the load while the question stands.
		return fmt.Sprintf("give %s the bounds %d to %d", b.Autoscaler, b.Desired.Min, b.Desired.Max)
	}
	return "scale to " + render.Count(c.To)
}

// describe gives what the commands print of the same result.
func (r *result) describe(style render.Style) string {
	var out string
	outcome := func(name string) string {
		if r.plan != "" {
			name = "Dry run"
		}
		return render.OutcomeColors[name].Bold(true).Render(cmp.Or(name, "Done") + ":")
	}
	notes := r.notes
	switch {
	case r.repair != nil:
		out = fmt.Sprintf("%s drift %s\n", outcome(string(r.repair.Outcome)), text.Line(string(r.repair.Drift))) + style.RepairDetails(r.repair)
	case r.change != nil:
		out = fmt.Sprintf("%s %s -> %s replicas\n", outcome(string(r.change.Outcome)), render.Count(r.change.From), render.Count(r.change.To)) + style.ChangeDetails(r.change)
		if r.change.Err != nil {
			notes = append([]string{"error: " + r.change.Err.Error()}, notes...)
		}
		for _, warning := range r.change.Warnings {
			notes = append([]string{"Warning: " + warning}, notes...)
		}
	}
	for _, note := range notes {
		out += style.Prose("", note)
	}
	return out
}
