package audit

import (
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Effect is what a request did to a count.
type Effect int

// The values of Effect.
const (
	// Sets wrote the count.
	Sets Effect = iota
	// MaySet wrote the whole object, or has no body in the log, so it may have left the count as it was.
	MaySet
	// MayClear is a server-side apply without the count. That leaves 1 if its manager was the count's only owner.
	MayClear
	// Shows did not change the count, but tells what the count was.
	Shows
	// Creates made the object.
	Creates
	// Deletes removed the object.
	Deletes
	// MayDelete is a deletion with no body in the log. Only the body would say whether it was a dry run.
	MayDelete
	// EditsIntents is a write of a ServiceScale.
	EditsIntents
	// EditsBounds is a write of an autoscaler that may have moved a bound.
	EditsBounds
	// ShowsBounds did not change an autoscaler's bounds, but tells what they were.
	ShowsBounds
)

// Request is a write to the API server that succeeded, and was no dry run.
type Request struct {
	// ID is the audit ID.
	ID string
	// Time is when the request was answered, and Received when it was received.
	Time, Received time.Time
	// ResourceVersion is the object's after the write. It is 0 if the log has no response, and for a workload's deletion.
	ResourceVersion uint64
	// Context is the cluster's name, if the log has it or the user gave it.
	Context string
	// Source is where the request is logged.
	Source *Source
	// UID is the object's, if the log has it.
	UID string
	workload.Ref
	APIVersion string

	Effect Effect
	// IsApply marks a server-side apply. It is false if the log has no body to tell by.
	IsApply bool
	// Count is the count as the request left it, and Ready the ready pods of a status write. Either is nil if unknown.
	Count, Ready *int32
	// Target is a ServiceScale's or an autoscaler's target, if the log has it.
	Target v1alpha1.TargetRef
	// Min and Max are an autoscaler's bounds as the request left them. Either is nil if the log does not show it.
	Min, Max *int32
	// IsOfKEDAsHPA marks a write of the HPA that KEDA runs for a ScaledObject.
	IsOfKEDAsHPA bool
	// Intents are those that the request wrote. A nil intent was removed, and an empty one has no details in the log.
	Intents map[string]*v1alpha1.Intent
	// RemainingIntents names all the intents that remain after an apply or an update. It is nil if the log does not show them.
	RemainingIntents map[string]bool

	User, Impersonated, UserAgent, FieldManager string

	generation int64
	cluster    cluster
}

// IsOfAutoscaler reports whether the request wrote an HPA or a ScaledObject.
func (r *Request) IsOfAutoscaler() bool { return isAutoscaler(workload.KindOf(r.Ref)) }

// IsByHPA reports whether the HPA controller made the request. The log never says for which HPA.
func (r *Request) IsByHPA() bool { return r.isBy("horizontal-pod-autoscaler") }

// isBy reports whether a controller of kube-controller-manager made the request, with or without an account of its own.
func (r *Request) isBy(controller string) bool {
	if r.User == "system:serviceaccount:kube-system:"+controller {
		return true
	}
	return strings.HasPrefix(r.UserAgent, "kube-controller-manager/") && strings.HasSuffix(r.UserAgent, controller)
}

// isByOwnController reports whether the request is by a controller that runs the workload's pods or tidies up after it.
func (r *Request) isByOwnController() bool {
	if r.isBy("deployment-controller") || r.isBy("replicaset-controller") || r.isBy("generic-garbage-collector") {
		return true
	}
	// To a Deployment, Argo Rollouts is another writer: it resizes one when a Rollout takes over from it.
	isByArgo := strings.HasPrefix(r.UserAgent, "rollouts-controller/")
	return isByArgo && !workload.Deployment.Matches(r.Ref)
}
