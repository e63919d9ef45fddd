package audit

import (
	"cmp"
	"net/http"
)

// fillEffect sets the effect and the count in the Request of a write to a workload, and reports whether
// the write says anything of the count. If it does, a Request whose effect is Shows always has a Count.
func (w *write) fillEffect(request *Request) (isAboutCount bool) {
	request.IsApply = w.isApply()
	if w.Verb == "delete" {
		request.Effect = w.effectOfDeletion(request)
		// The response may hold the object as an earlier write left it, so its resourceVersion cannot order the deletion.
		request.ResourceVersion = 0
		return true
	}
	request.Count = w.countAfter()
	switch w.ObjectRef.Subresource {
	case "":
		request.Effect = w.effectOnObject(request)
	case "scale":
		request.Effect = Sets
	case "status":
		hasWholeStatus := w.sendsWholeObject() || w.response.isObject()
		if !hasWholeStatus {
			return false
		}
		request.Effect = Shows
		request.Ready = new(cmp.Or(w.response.Status.ReadyReplicas, w.sent.Status.ReadyReplicas))
	default:
		return false
	}
	if request.Effect == Creates && request.Count == nil && w.sent.isObject() {
		// An apply that creates the workload sends the whole object, so a count that it leaves out is the default.
		request.Count = w.sent.count(w.countIfOmitted())
	}
	isDeleting := w.sent.isDeleting() || w.response.isDeleting()
	showsNothing := request.Count == nil || isDeleting
	return request.Effect != Shows || !showsNothing
}

// effectOfDeletion returns Deletes if the deletion is known to be no dry run, and otherwise MayDelete.
// A logged body proves that, since requestOf has dropped those that ask for a dry run. Controllers make no dry runs.
func (w *write) effectOfDeletion(request *Request) Effect {
	if w.sent.isLogged || request.isByOwnController() {
		return Deletes
	}
	return MayDelete
}

// effectOnObject returns the effect of a create, update or patch of the workload itself, not of a subresource.
func (w *write) effectOnObject(request *Request) Effect {
	isPlainPatch := w.sent.isLogged && !w.sent.isObject()
	switch {
	case w.Verb == "create", w.ResponseStatus.Code == http.StatusCreated:
		return Creates
	case request.isByOwnController():
		return Shows
	case isPlainPatch && w.sent.mentionsCount():
		return Sets
	case isPlainPatch:
		return Shows
	case w.isApply() && !w.sent.mentionsCount():
		return MayClear
	}
	// The write is an update, an apply that has the count, or has no body in the log.
	return MaySet
}

// countAfter returns the count that the write left, or nil if the log does not show it.
// It prefers the response, since admission may have changed what was sent.
func (w *write) countAfter() *int32 {
	switch {
	case w.response.isObject():
		return w.response.count(w.countIfOmitted())
	case w.sent.mentionsCount(), w.sendsWholeObject():
		return w.sent.count(w.countIfOmitted())
	}
	return nil
}

// countIfOmitted returns what a body without spec.replicas means: a Scale leaves out 0, and a workload defaults to 1.
func (w *write) countIfOmitted() int32 {
	if w.ObjectRef.Subresource == "scale" {
		return 0
	}
	return 1
}

// isApply reports whether the write is a server-side apply, which is a patch that has a manifest for its body.
func (w *write) isApply() bool { return w.Verb == "patch" && w.sent.isObject() }

// sendsWholeObject reports whether the request's body is the whole object, as in a create or an update.
func (w *write) sendsWholeObject() bool { return w.Verb != "patch" && w.sent.isObject() }
