package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// verb is what a request asks for.
type verb int

const (
	verbHeal verb = iota
	verbSet
	verbUnset
	// verbExplainUnadopted writes nothing. It only says why a workload without a ServiceScale has no intent to remove.
	verbExplainUnadopted
)

// request is an action on one workload.
type request struct {
	verb verb
	on   history.Key
	// name, intent and lifetime describe the intent to set. An unset has only the name.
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

// snapshotOptions returns the options that load what the request needs of its workload.
func (r request) snapshotOptions() snapshot.Options {
	kind := schema.GroupKind{Group: r.on.Group, Kind: r.on.Kind}.String()
	opts := snapshot.Options{
		Namespace: r.on.Namespace,
		Names:     []snapshot.Name{{Type: kind, Name: r.on.Name}},
		Depth:     details.DepthCounts,
	}
	opts.Internal.ForWrite = r.verb != verbHeal
	if r.verb == verbHeal {
		opts.Depth = snapshot.DepthDrift
	}
	return opts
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

// warnOnce adds a warning to the notes, unless it is there. The preview and the run give the same warnings.
func (r *result) warnOnce(format string, args ...any) {
	note := "Warning: " + fmt.Sprintf(format, args...)
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// act reads the workload afresh and makes a dry run of the request. It writes only if that
// still gives the plan that was agreed to, since the question may have stood for minutes.
func act(ctx context.Context, client *cluster.Client, r request) result {
	if r.verb == verbHeal && !workload.MayDrift(r.on.Ref) {
		return result{notes: []string{"Only Deployments and Argo Rollouts have this drift, so there is nothing to heal."}}
	}
	snap, err := snapshot.Load(ctx, client, r.snapshotOptions())
	if err != nil {
		return failure(err)
	}
	if err := errors.Join(snap.Unmatched()...); err != nil {
		return failure(err)
	}
	switch r.verb {
	case verbHeal:
		return healIfAgreed(ctx, client, snap, r)
	case verbSet, verbUnset:
		return editIfAgreed(ctx, client, snap, r)
	case verbExplainUnadopted:
		return explainUnadopted(ctx, client, snap, r.on.Ref)
	}
	return failure(fmt.Errorf("unknown action %d", r.verb))
}

// healIfAgreed previews a heal, and carries it out if the preview gives the plan that was agreed to.
func healIfAgreed(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, r request) result {
	out := result{at: snap.Now()}
	repairs := action.NewRepairs(client, snap, heal.Options{})
	out.repair, out.plan = doIfAgreed(ctx, repairs, r.agreed, repairPlan)
	if out.repair == nil {
		out.notes = []string{"It has no drift, so there is nothing to heal."}
	}
	return out
}

// editIfAgreed previews a set or an unset, and carries it out if the preview gives the plan that was agreed to.
func editIfAgreed(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, r request) result {
	out := &result{at: snap.Now()}
	changes := &action.Changes{
		Cluster:  client,
		Snapshot: snap,
		Refs:     []workload.Ref{r.on.Ref},
		Expires:  r.lifetime > 0,
		Warn:     out.warnOnce,
	}
	if r.verb == verbSet {
		changes.Op = action.Set(r.name, r.intent, r.lifetime)
		changes.Options.Adopt = r.adopts
		changes.Policies = action.ReadPolicies(ctx, client, r.snapshotOptions())
	} else {
		changes.Op = action.Unset(r.name)
	}
	changes.WarnOfAutoscalerGaps(snap)
	out.change, out.plan = doIfAgreed(ctx, changes, r.agreed, changePlan)
	return *out
}

// explainUnadopted says why a workload takes no intents, in the words of a command's error.
func explainUnadopted(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, ref workload.Ref) result {
	change := apply.Reconcile(ctx, client, snap, ref, apply.Options{DryRun: apply.DryRunClient})
	if change.Err != nil {
		return failure(change.Err)
	}
	return result{notes: []string{"It has only just been adopted; try again."}}
}

var errNotAgreed = errors.New("the plan has not been agreed to")

// doIfAgreed runs a batch of one workload if its preview still gives the agreed plan, and
// returns the outcome. Otherwise it returns the preview, with the plan to ask about.
// That plan is empty if the preview cannot go ahead, and the preview is nil if the batch is empty.
func doIfAgreed[R any](ctx context.Context, batch action.Batch[R], agreed string, planOf func(*R) string) (shown *R, planToAsk string) {
	var preview *R
	var currentPlan string
	checkAgreed := func(previews []R) error {
		if len(previews) > 0 {
			preview = &previews[0]
			currentPlan = planOf(preview)
		}
		if currentPlan == "" || currentPlan != agreed {
			return errNotAgreed
		}
		return nil
	}
	outcomes, err := action.Do(ctx, batch, apply.DryRunNone, checkAgreed)
	if err != nil {
		return preview, currentPlan
	}
	return &outcomes[0], ""
}

// repairPlan returns the part of a previewed repair that a person agrees to. It is empty if the repair cannot go ahead.
func repairPlan(repair *heal.Repair) string {
	if repair.Outcome != heal.Planned {
		return ""
	}
	return "release " + repair.Releases
}

// changePlan returns the part of a previewed change that a person agrees to. It is empty if the change cannot go ahead.
func changePlan(change *apply.Change) string {
	if change.Outcome != apply.Planned {
		return ""
	}
	if bounds := change.Bounds; bounds != nil {
		// The count moves with the load while the question stands, so only the bounds are agreed to.
		return fmt.Sprintf("give %s the bounds %d to %d", bounds.Autoscaler, bounds.Desired.Min, bounds.Desired.Max)
	}
	return "scale to " + render.Count(change.To)
}

// describe returns what the commands print of the same result.
func (r *result) describe(style render.Style) string {
	var out strings.Builder
	if repair := r.repair; repair != nil {
		fmt.Fprintf(&out, "%s drift %s\n", r.heading(string(repair.Outcome)), text.Line(string(repair.Drift)))
		out.WriteString(style.RepairDetails(repair))
	} else if change := r.change; change != nil {
		fmt.Fprintf(&out, "%s %s -> %s replicas\n", r.heading(string(change.Outcome)), render.Count(change.From), render.Count(change.To))
		out.WriteString(style.ChangeDetails(change))
		// The latest warning comes first.
		for _, warning := range slices.Backward(change.Warnings) {
			out.WriteString(style.Prose("", "Warning: "+warning))
		}
		if change.Err != nil {
			out.WriteString(style.Prose("", "error: "+change.Err.Error()))
		}
	}
	for _, note := range r.notes {
		out.WriteString(style.Prose("", note))
	}
	return out.String()
}

// heading returns the coloured word that opens a description: the outcome, or "Dry run" while there is a plan to agree to.
func (r *result) heading(outcome string) string {
	if r.plan != "" {
		outcome = "Dry run"
	}
	return render.OutcomeColors[outcome].Bold(true).Render(cmp.Or(outcome, "Done") + ":")
}
