package audit

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Effect is what a request did to a count.
type Effect int

// The values of Effect.
const (
	// Sets wrote the count. MaySet wrote the whole object, or has no body in the log.
	Sets Effect = iota
	MaySet
	// MayClear is a server-side apply without the count, which leaves 1 if its manager owned that alone.
	MayClear
	// Shows changed nothing, but has the count as it was.
	Shows
	Creates
	Deletes
	// MayDelete has no body in the log, where a deletion says that it is a dry run.
	MayDelete
	// EditsIntents is a write of a ServiceScale.
	EditsIntents
)

// Request is one that succeeded, and was no dry run.
type Request struct {
	ID string
	// Time is when it was answered, and Began when it was received.
	Time, Began time.Time
	// Sequence is the resourceVersion of the response, or 0.
	Sequence uint64
	// Context is the cluster's name, if the log has it or the user gave it.
	Context string
	// Source is where it is logged.
	Source *Source
	// UID is the object's, if the log has it.
	UID string
	workload.Ref
	APIVersion string

	Effect Effect
	// IsApply is known only from a body.
	IsApply bool
	// Count is as the request left it, and Ready as a status write gives it. Both may be nil.
	Count, Ready *int32
	// Target and Intents are a ServiceScale's. A nil intent was removed, and an empty one is not in the log.
	Target  v1alpha1.TargetRef
	Intents map[string]*v1alpha1.Intent
	// Left names all the intents after an apply or an update. It is nil if the log does not show them.
	Left map[string]bool

	User, Impersonated, UserAgent, Manager string

	generation int64
	cluster    cluster
}

// IsByHPA reports whether the HPA controller made the request. It never says for which HPA.
func (r *Request) IsByHPA() bool { return r.isBy("horizontal-pod-autoscaler") }

// isBy recognises a controller of kube-controller-manager, with or without an account of its own.
func (r *Request) isBy(controller string) bool {
	return r.User == "system:serviceaccount:kube-system:"+controller ||
		strings.HasPrefix(r.UserAgent, "kube-controller-manager/") && strings.HasSuffix(r.UserAgent, controller)
}

// isByOwner is true of the controllers that run a workload's pods or tidy up after it.
// Argo Rollouts does resize a Deployment, when a Rollout takes over from it.
func (r *Request) isByOwner() bool {
	return slices.ContainsFunc([]string{"deployment-controller", "replicaset-controller", "generic-garbage-collector"}, r.isBy) ||
		strings.HasPrefix(r.UserAgent, "rollouts-controller/") && !workload.Deployment.Matches(r.Ref)
}

const (
	stageComplete = "ResponseComplete"
	// maxField bounds each piece of text that is kept.
	maxField = 256
)

// kept shares the text that many requests repeat.
func kept(s string) string { return unique.Make(text.Cut(s, maxField)).Value() }

var kinds = append(workload.Kinds(), workload.ServiceScaleKind)

func kindOf(resource string) *workload.Kind {
	if i := slices.IndexFunc(kinds, func(kind *workload.Kind) bool { return kind.Resource == resource }); i >= 0 {
		return kinds[i]
	}
	return nil
}

func isRead(verb string) bool { return verb == "get" || verb == "list" || verb == "watch" }

// request is nil for an event that says nothing of a count.
func (e *event) request() *Request {
	about, kind := e.ObjectRef, kindOf(e.ObjectRef.Resource)
	_, rawQuery, _ := strings.Cut(e.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery)
	// Before Kubernetes 1.16, the kinds of apps were in extensions too.
	isListed := kind != nil && (about.APIGroup == kind.Group || about.APIGroup == "extensions" && kind.Group == "apps")
	if code := e.ResponseStatus.Code; !isListed || isRead(e.Verb) || e.Stage != stageComplete || code < http.StatusOK || code >= http.StatusMultipleChoices || query.Has("dryRun") {
		return nil
	}
	sent, got := bodyOf(e.RequestObject), bodyOf(e.ResponseObject)
	r := &Request{
		ID: text.Cut(e.AuditID, maxField), Time: e.StageTimestamp, Began: cmp.Or(e.RequestReceivedTimestamp, e.StageTimestamp), cluster: e.cluster,
		Ref:        kind.Ref(kept(about.Namespace), kept(cmp.Or(about.Name, got.Metadata.Name, sent.Metadata.Name))),
		APIVersion: kind.APIVersion(kind.Versions[0]), generation: cmp.Or(got.Metadata.Generation, sent.Metadata.Generation),
		User: kept(e.User.Username), Impersonated: kept(e.ImpersonatedUser.Username), UserAgent: kept(e.UserAgent), Manager: kept(query.Get("fieldManager")),
	}
	r.UID = kept(e.objectUID(&sent, &got))
	r.Sequence, _ = strconv.ParseUint(got.Metadata.ResourceVersion, 10, 64)
	switch {
	case r.Name == "" || len(sent.DryRun) > 0:
		return nil
	case kind == workload.ReplicaSet && (sent.isRevision() || got.isRevision() || r.isByOwner() && about.Subresource != "status"):
		return nil
	case kind == workload.ServiceScaleKind:
		return r.withIntents(e, &sent, &got)
	}
	return r.withEffect(e, &sent, &got)
}

// objectUID trusts the request's only in an update, where it is a precondition.
// A creation may come with the UID of a backup, which the server replaces.
func (e *event) objectUID(sent, got *body) string {
	if e.Verb != "update" {
		return got.Metadata.UID
	}
	return cmp.Or(got.Metadata.UID, e.ObjectRef.UID, sent.Metadata.UID)
}

func (r *Request) withEffect(e *event, sent, got *body) *Request {
	subresource := e.ObjectRef.Subresource
	// A Scale leaves out 0, and a workload without a count gets 1.
	omitted := int32(1)
	if subresource == "scale" {
		omitted = 0
	}
	isWhole := sent.isObject() && e.Verb != "patch"
	isSent := sent.Spec.Replicas != nil
	if got.isObject() {
		r.Count = got.count(omitted)
	} else if isSent || isWhole {
		r.Count = sent.count(omitted)
	}
	r.IsApply = e.Verb == "patch" && sent.isObject()
	switch {
	case e.Verb == "delete" && sent.isLogged, e.Verb == "delete" && r.isByOwner():
		r.Effect, r.Count, r.Sequence = Deletes, nil, 0
	case e.Verb == "delete":
		r.Effect, r.Count, r.Sequence = MayDelete, nil, 0
	case subresource == "status":
		if r.Effect = Shows; !isWhole && !got.isObject() {
			return nil
		}
		r.Ready = new(cmp.Or(got.Status.ReadyReplicas, sent.Status.ReadyReplicas))
	case subresource == "scale":
		r.Effect = Sets
	case subresource != "":
		return nil
	case e.Verb == "create" || e.ResponseStatus.Code == http.StatusCreated:
		if r.Effect = Creates; sent.isObject() && r.Count == nil {
			r.Count = sent.count(omitted)
		}
	case r.isByOwner(), sent.isLogged && !isSent && !isWhole && !r.IsApply:
		r.Effect = Shows
	case r.IsApply && !isSent:
		r.Effect = MayClear
	case isSent && !sent.isObject():
		r.Effect = Sets
	default:
		r.Effect = MaySet
	}
	if r.Effect == Shows && (r.Count == nil || got.Metadata.DeletionTimestamp+sent.Metadata.DeletionTimestamp != "") {
		return nil
	}
	return r
}

func (r *Request) withIntents(e *event, sent, got *body) *Request {
	target := cmp.Or(got.Spec.TargetRef, sent.Spec.TargetRef)
	r.Effect, r.Intents = EditsIntents, map[string]*v1alpha1.Intent{}
	r.Target = v1alpha1.TargetRef{APIVersion: kept(target.APIVersion), Kind: kept(target.Kind), Name: kept(target.Name)}
	switch name, isNamed := strings.CutPrefix(r.Manager, v1alpha1.FieldManager+"-"); {
	case e.Verb == "delete":
		r.Effect = Deletes
	case e.ObjectRef.Subresource == "scale":
		if r.Intents[v1alpha1.IntentAutoscaler] = (&v1alpha1.Intent{}); sent.isLogged {
			r.Intents[v1alpha1.IntentAutoscaler].Replicas = sent.count(0)
		}
	case e.ObjectRef.Subresource != "":
		return nil
	case !sent.isLogged && isNamed:
		r.Intents[name] = &v1alpha1.Intent{}
	}
	if e.ObjectRef.Subresource == "" && sent.isObject() && (got.isObject() || e.Verb == "update") {
		r.Left = map[string]bool{}
		for _, intents := range []map[string]*v1alpha1.Intent{sent.Spec.Intents, got.Spec.Intents} {
			for name := range intents {
				r.Left[kept(name)] = true
			}
		}
	}
	for name, in := range sent.Spec.Intents {
		if in = cmp.Or(got.Spec.Intents[name], in); in != nil {
			in.Reason, in.Author = kept(in.Reason), kept(in.Author)
		}
		r.Intents[kept(name)] = in
	}
	return r
}
