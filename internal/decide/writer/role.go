package writer

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Role is the kind of writer that made a change.
type Role string

// The values of Role.
const (
	// RolePerson is a person, or a writer that we do not know.
	RolePerson Role = "Person"
	// RoleManifest is a deploy.
	RoleManifest Role = "Manifest"
	// RoleIntent is the reconciler, for an intent or for its end.
	RoleIntent Role = "Intent"
	// RoleAutoscaler is an autoscaler that follows its metrics, down to 0 if it can.
	RoleAutoscaler Role = "Autoscaler"
	// RoleTool is a tool whose job is to size the workload: a downscaler, a canary tool or an operator that owns it.
	RoleTool Role = "Tool"
)

// RoleOf returns the kind of writer that made a change of a workload's count, or of its autoscaler's bounds.
// inv and w are as they are now. A change of bounds has no To.
func RoleOf(inv *inventory.Inventory, w *workload.Workload, change Change) Role {
	// An audit log has a field manager only if the client sent one. The API server then takes it from the user agent.
	change.Writer.Manager = cmp.Or(change.Writer.Manager, change.Writer.program())
	by := change.Writer
	switch {
	case by.IsServiceScale():
		return RoleIntent
	case isAutoscaler(by):
		return RoleAutoscaler
	case isServedByOther(inv, w, change):
		return RoleTool
	case isDeployTool(w, by):
		return RoleManifest
	case isToolAtWork(inv, w, change):
		return RoleTool
	case appliesManifest(w, by):
		return RoleManifest
	case by.isAnonymous() && change.To != nil:
		return roleOfUnrecorded(inv, w, change)
	}
	return RolePerson
}

// isAutoscaler reports whether a writer is an HPA or KEDA. An inferred one has only its title, and may be gone by now.
func isAutoscaler(by Writer) bool {
	if manager := cmp.Or(by.Manager, by.program()); manager != "" {
		entry := workload.FieldOwner{Manager: manager, ViaScale: true}
		return tools.IsAutoscaler(entry) || tools.IsGKEAutoscaler(entry)
	}
	words := strings.Fields(by.Name)
	return slices.ContainsFunc(words, func(word string) bool { return word == "HPA" || word == "HPAs" || word == "KEDA" })
}

// isServedByOther reports whether a change stops a workload in whose place a Rollout or Flagger's copy serves.
// Git often states that 0.
func isServedByOther(inv *inventory.Inventory, w *workload.Workload, change Change) bool {
	if change.To == nil || *change.To > 0 {
		return false
	}
	hold := tools.HoldOn(inv, w)
	return inv.RolloutUsing(w.Ref) != nil || hold != nil && !hold.IsDownscaler
}

// isDeployTool reports whether a writer is a tool that is known to write manifests.
func isDeployTool(w *workload.Workload, by Writer) bool {
	isKubectlApply := strings.HasPrefix(by.Name, "kubectl apply")
	if isKubectlApply || by.Revision > 0 || tools.IsDeploy(workload.FieldOwner{Manager: by.Manager}) {
		return true
	}
	return slices.ContainsFunc(tools.Appliers(w), func(tool *tools.Tool) bool { return tool.Title(w) == by.Name })
}

// appliesManifest reports whether a writer applies the whole workload server-side, under a name of its own.
func appliesManifest(w *workload.Workload, by Writer) bool {
	return slices.ContainsFunc(slices.Concat(w.FieldOwners, w.OtherManagers), func(entry workload.FieldOwner) bool {
		isWholeApply := entry.ServerSide && !entry.IsPartial && !entry.ViaScale
		return isWholeApply && tools.WriterName(w, entry) == by.Name
	})
}

// isToolAtWork reports whether a change is that of a tool which sizes the workload. Few of those have
// a field manager that we know, and a scale to 0 records none, so this goes by the workload too.
func isToolAtWork(inv *inventory.Inventory, w *workload.Workload, change Change) bool {
	by := change.Writer
	hold := tools.HoldOn(inv, w)
	isHeldThere := hold != nil && change.To != nil && ptr.Equal(hold.Replicas, change.To)
	isKnownTool := tools.SizesOnPurpose(by.Manager) || tools.IsHolder(by.Name)
	if isHeldThere || isKnownTool || inv.RolloutUsing(w.Ref) != nil {
		return true
	}
	isRunByPeople := strings.HasPrefix(by.Name, "kubectl")
	hasOwner := w.Controller != nil || hold != nil
	return hasOwner && !isRunByPeople
}

// roleOfUnrecorded returns the role of a writer who left no record, by who may have asked for the count at that time.
func roleOfUnrecorded(inv *inventory.Inventory, w *workload.Workload, change Change) Role {
	mayHaveScaled := func(autoscaler *workload.Autoscaler) bool {
		mayHaveRested := mayHaveIdled(autoscaler, w, *change.To) || mayHavePaused(inv, autoscaler, change)
		return mayHaveRested || mayHaveFollowedMetrics(inv, autoscaler, change)
	}
	switch {
	case *change.To == w.Replicas && IntentsAskForCount(inv, w):
		return RoleIntent
	case slices.ContainsFunc(inv.Autoscalers(w.Ref), mayHaveScaled):
		return RoleAutoscaler
	}
	return RolePerson
}

// IntentsAskForCount reports whether an intent in force gives a workload the count that it has. A recorded steady
// asks for nothing, since it only follows the count. Nor does a cap that the count does not touch, nor any floor.
func IntentsAskForCount(inv *inventory.Inventory, w *workload.Workload) bool {
	serviceScale := inv.ServiceScale(w.Ref)
	if serviceScale == nil {
		return false
	}
	resolution := serviceScale.Resolve(inv.Now())
	if len(inv.Autoscalers(w.Ref)) > 0 {
		resolution = intent.ResolveUnderAutoscaler(serviceScale.Spec, inv.Now(), w.Replicas)
	}
	if resolution.Err != nil || resolution.Count != w.Replicas {
		return false
	}
	return slices.ContainsFunc(resolution.Steps, func(step intent.Step) bool {
		isLimit := step.AtLeast != nil || step.AtMost != nil
		isAtCap := ptr.Equal(step.AtMost, &w.Replicas)
		decides := ptr.Equal(step.Result, &w.Replicas) && (isAtCap || !isLimit)
		return decides && !intent.IsRecorded(step.Intent)
	})
}

// HasIntentInForce reports whether a workload has an intent that has not expired, other than a recorded steady.
func HasIntentInForce(inv *inventory.Inventory, w *workload.Workload) bool {
	serviceScale := inv.ServiceScale(w.Ref)
	return w.Hold() != nil || serviceScale != nil && intent.AnyInForce(serviceScale.Spec, inv.Now())
}

// MayBeByHand reports whether a writer is a command with which people repair a count: kubectl, other than
// its apply, or one of ours. The controller writes under the same name as our commands.
func MayBeByHand(by Writer) bool {
	isKubectl := strings.HasPrefix(cmp.Or(by.Manager, by.program()), "kubectl")
	return by.IsServiceScale() || isKubectl && !strings.HasPrefix(by.Name, "kubectl apply")
}
