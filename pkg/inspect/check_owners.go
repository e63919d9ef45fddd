package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkOwner reports a workload whose size is set elsewhere: by an owner, or by the Rollout that runs its template.
func checkOwner(e *examination) {
	w := e.workload
	sizing := evidence.SizingOwner(e.owners)
	switch rollout := e.inv.RolloutUsing(w.Ref); {
	case w.Generic != nil && !w.Generic.HasSize:
	case sizing != nil && sizing.AsksForOther(w):
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(sizing.Ref),
			"%s controls it, and has %d in %s. Its operator has not applied that, or overrules it, and may undo a scale here",
			sizing.Ref, sizing.Size.Replicas, sizing.Size.Path)
	case sizing != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(sizing.Ref),
			"%s controls it and will undo a scale here, so change %s there", sizing.Ref, sizing.Size.Path)
	case w.Controller != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(e.owners[0].Ref), "%s", e.describeOwnerWithoutSize())
	case rollout != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.inv.Origin().PluginCommand("explain", rollout.Ref),
			"%s runs the pods of this template, so change the size there", rollout.Ref)
	}
}

// describeOwnerWithoutSize says that the workload's controller may undo a scale, and suggests no field to change.
func (e *examination) describeOwnerWithoutSize() string {
	controller := e.workload.Controller.Ref
	return text.Sentences(controller.String()+" controls it and may undo a scale here", tools.HowToKeepPods(controller))
}

// commandToShow returns the command that prints an object of any kind.
func (e *examination) commandToShow(ref workload.Ref) string {
	return e.inv.Origin().Command(ref.Namespace, "get", workload.Arg(ref), "-o", "yaml")
}

// checkOwnersReady reports each owner, at any height, whose failure bears on the workload's pods.
func checkOwnersReady(e *examination) {
	for _, owner := range e.owners {
		if problem := e.problemOf(&owner); problem != "" {
			e.add(CodeOwnerNotReady, SeverityWarning, e.commandToDescribe(owner.Ref), "%s %s", owner.Title(), e.withoutOutput(problem))
		}
	}
}

// problemOf continues a sentence on an owner with its failure, or returns "".
func (e *examination) problemOf(owner *evidence.Owner) string {
	isFailing := e.refusal != "" || e.shortfall != nil && e.shortfall.IsProblem()
	return owner.Problem(e.inv, e.workload, isFailing)
}

// withoutOutput cuts a sentence off before the message that it quotes, if container output is omitted.
// An operator may copy a container's last words into a condition.
func (e *examination) withoutOutput(sentence string) string {
	if e.options.OmitContainerOutput {
		sentence, _, _ = strings.Cut(sentence, ": ")
	}
	return sentence
}

func (e *examination) commandToDescribe(ref workload.Ref) string {
	return e.inv.Origin().Command(ref.Namespace, "describe", workload.Arg(ref))
}

// ownerParty describes one of the workload's owners: its size, and whatever it says that no finding does.
func (e *examination) ownerParty(owner *evidence.Owner) Party {
	party := Party{Name: owner.Title(), Role: RoleOwner}
	switch {
	case !owner.WasRead:
		party.Detail = "owns it, and was not read"
	case owner.Size == nil:
		party.Detail = "owns it, and has no size for it"
	default:
		party.Replicas = new(owner.Size.Replicas)
		party.Detail = "owns it; this is its " + owner.Size.Path
	}
	var state, autoscaled string
	if owner.Object != nil && e.problemOf(owner) == "" {
		if described := evidence.DescribeState(owner.Object); described != "" {
			state = "it " + e.withoutOutput(described)
		}
	}
	for _, a := range e.inv.Autoscalers(owner.Ref) {
		autoscaled = fmt.Sprintf("%s sizes it between %d and %d", a.Title(), a.Min, a.Max)
		if failure := cmp.Or(a.TargetFailure, a.MetricsFailure, a.KEDA.NotReady); failure != "" {
			autoscaled += ", and reports: " + text.WithoutPasswords(failure)
		}
	}
	party.Note = text.Sentences(autoscaled, state)
	return party
}

// checkOwnStatus reports the failure that an object of any other kind gives in its status.
func checkOwnStatus(e *examination) {
	w := e.workload
	if w.Generic == nil {
		return
	}
	isStarting := e.shortfall != nil && len(e.shortfall.Groups) > 0 && !e.shortfall.IsProblem()
	if failure := evidence.OwnFailure(e.inv, w.Generic.Generic, isStarting); failure != "" {
		e.add(CodeWorkloadNotReady, SeverityWarning, e.commandToDescribeWorkload(), "%s %s", w.Ref, e.withoutOutput(failure))
	} else if failure := evidence.FailingDependents(e.inv, w.Generic.Generic); failure != "" && !isStarting {
		e.add(CodeWorkloadNotReady, SeverityWarning, e.commandToDescribeWorkload(), "%s", e.withoutOutput(failure))
	}
}

// addFindingsOfOwnedWorkloads repeats the findings of the workloads through which an object of any other kind runs its pods.
func (e *examination) addFindingsOfOwnedWorkloads() {
	for _, owned := range e.ownedWorkloads() {
		for _, finding := range examine(e.inv, owned.Ref, e.options).findings() {
			isAboutSelf := finding.Code == CodeOwnerNotReady && slices.ContainsFunc(e.found, isOwnFailure)
			if finding.Code == CodeOwnedByOperator || isAboutSelf {
				continue
			}
			finding.Message = "in " + owned.String() + ", " + finding.Message
			e.found = append(e.found, finding)
		}
	}
}

func isOwnFailure(finding Finding) bool { return finding.Code == CodeWorkloadNotReady }

// ownedWorkloads returns the workloads that the examined one owns. Only an object of another kind has any.
func (e *examination) ownedWorkloads() []*workload.Workload {
	if e.workload.Generic == nil {
		return nil
	}
	return e.inv.WorkloadsOwnedBy(e.ref)
}
