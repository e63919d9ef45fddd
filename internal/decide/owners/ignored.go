package owners

import (
	"cmp"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Argo CD or Flux may have a rule to ignore what the reconciler wrote, as an intent needs without the hold. A commit
// that changes the size then leaves no trace in the cluster, so a shrink to the recorded size could go below Git's.
// Instead the reconciler only removes its marks. That ends the rule, and the tool applies Git's size itself.

// IgnoredField is a count or a bound that the reconciler has raised, at the end of the intents.
type IgnoredField struct {
	workload.SpecField
	Live, Recorded int32
	// MayNotBeInGit reports that nothing shows whether Git has the field. If it has not, the tool would leave it raised.
	MayNotBeInGit bool
}

// AskedWhileIgnored returns what the owners ask for in a field that a rule may cover, once no intent is in force.
func AskedWhileIgnored(
	view *inventory.Inventory, serviceScale *workload.ServiceScale, object workload.Deployable, field IgnoredField,
) Asked {
	recorded := Asked{Value: &field.Recorded}
	appliers := tools.Appliers(object)
	i := slices.IndexFunc(appliers, func(tool *tools.Tool) bool { return tool.IsGitOps() && !tool.RunsHelm() })
	if i < 0 || field.Live <= field.Recorded || intent.AnyInForce(serviceScale.Spec, view.Now()) {
		return recorded
	}
	title := appliers[i].Title(object)
	source := view.GitOps(appliers[i].Source(object), field.Object.Ref)
	if source == nil {
		recorded.Doubt.NeedsRecord = true
		return recorded
	}

	isIgnoredWhileMarked := source.KeepsLive(field.SpecField) && !source.KeepsLive(field.WithoutMarks())
	if !isIgnoredWhileMarked || !hasNewCommit(source, intentsBegan(view, object)) {
		return recorded
	}
	appliesByItself := source.Automated && source.CorrectsDrift && !source.Frozen
	if !appliesByItself || field.MayNotBeInGit {
		recorded.Doubt.Why = title + " has had a new commit while it ignored the size"
		return recorded
	}
	return Asked{Value: &field.Live, LeftTo: title}
}

// hasNewCommit reports whether a tool may have seen a commit since a time. Argo CD does not sync one that it finds no difference in.
func hasNewCommit(source *workload.GitOps, since time.Time) bool {
	if len(source.Deploys) == 0 {
		return true
	}
	latest := source.Deploys[0]
	hasUnsyncedCommit := source.Is(workload.ApplicationKind) && source.ArgoCD.Revision != latest.Revision
	return hasUnsyncedCommit || !latest.Started.Before(since)
}

// readIgnored sets what the owners ask for, for a count that the reconciler wrote and that a rule may cover.
func (c *liveCount) readIgnored() {
	w := c.workload
	steady, isRecorded := intent.RecordedSteady(c.serviceScale.Spec)
	if !isRecorded || c.recreated || !c.isAnnotatedWith(w.Replicas) || c.record.RaisedTo != nil {
		return
	}
	isInGit, isKnown := nextapply.WasInGit(c.serviceScale, workload.ReplicasField)
	if !isKnown && w.HasLastApplied {
		isInGit = c.record.LastApplied != nil
		isKnown = true
	}
	if isKnown && !isInGit {
		return
	}
	field := IgnoredField{SpecField: w.CountField(), Live: w.Replicas, Recorded: steady, MayNotBeInGit: !isKnown}
	asked := AskedWhileIgnored(c.view, c.serviceScale, w, field)
	c.asked.Doubt = cmp.Or(c.asked.Doubt, asked.Doubt)
	if asked.LeftTo != "" {
		c.asked = asked
	}
}
