package audit

import (
	"cmp"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// fillIntents sets the target and the written intents in the Request of a write to a ServiceScale.
// It reports whether the write can change intents, which a write of the status cannot.
func (w *write) fillIntents(request *Request) (mayChangeIntents bool) {
	request.Effect = EditsIntents
	request.Target = w.target()
	request.Intents = w.sentIntents()
	switch {
	case w.Verb == "delete":
		request.Effect = Deletes
	case w.ObjectRef.Subresource == "scale":
		request.Intents[v1alpha1.IntentAutoscaler] = w.autoscalerIntent()
	case w.ObjectRef.Subresource != "":
		return false
	case !w.sent.isLogged:
		// The plugin writes each intent under a field manager that is named for it.
		if name, ok := strings.CutPrefix(request.FieldManager, v1alpha1.FieldManager+"-"); ok {
			request.Intents[name] = &v1alpha1.Intent{}
		}
	}
	request.RemainingIntents = w.remainingIntents()
	return true
}

// target returns the ServiceScale's targetRef. It is zero if neither body has it.
func (w *write) target() v1alpha1.TargetRef {
	target := cmp.Or(w.response.Spec.TargetRef, w.sent.Spec.TargetRef)
	return v1alpha1.TargetRef{APIVersion: intern(target.APIVersion), Kind: intern(target.Kind), Name: intern(target.Name)}
}

// sentIntents returns the intents that the request mentions, as the response has them if it does.
func (w *write) sentIntents() map[string]*v1alpha1.Intent {
	intents := map[string]*v1alpha1.Intent{}
	for name, sent := range w.sent.Spec.Intents {
		intent := cmp.Or(w.response.Spec.Intents[name], sent)
		if intent != nil {
			intent.Reason = intern(intent.Reason)
			intent.Author = intern(intent.Author)
		}
		intents[intern(name)] = intent
	}
	return intents
}

// autoscalerIntent returns the intent that a write of the ServiceScale's scale subresource sets.
// The intent is empty if the log has no body to give its count.
func (w *write) autoscalerIntent() *v1alpha1.Intent {
	if !w.sent.isLogged {
		return &v1alpha1.Intent{}
	}
	return &v1alpha1.Intent{Replicas: w.sent.count(w.countIfOmitted())}
}

// remainingIntents names all the intents after a write of a whole manifest, or is nil if the log does
// not show them. An update sends them all. An apply sends only its own, so it needs the response.
func (w *write) remainingIntents() map[string]bool {
	sendsManifest := w.ObjectRef.Subresource == "" && w.sent.isObject()
	showsAllIntents := w.Verb == "update" || w.response.isObject()
	if !sendsManifest || !showsAllIntents {
		return nil
	}
	names := map[string]bool{}
	for name := range w.sent.Spec.Intents {
		names[intern(name)] = true
	}
	for name := range w.response.Spec.Intents {
		names[intern(name)] = true
	}
	return names
}
