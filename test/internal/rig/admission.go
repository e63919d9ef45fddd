package rig

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Allowed lets a write through as it is.
func Allowed() *admissionv1.AdmissionResponse { return &admissionv1.AdmissionResponse{Allowed: true} }

// Denied rejects a write with an HTTP code of the webhook's choosing.
func Denied(code int32, message string) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Result: &metav1.Status{Code: code, Message: message}}
}

// Replaced stores another number at a JSON pointer.
func Replaced(pointer string, value int32) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{
		Allowed:   true,
		PatchType: new(admissionv1.PatchTypeJSONPatch),
		Patch:     fmt.Appendf(nil, `[{"op":"replace","path":%q,"value":%d}]`, pointer, value),
	}
}

// Admit puts a mutating webhook on loopback in front of each create and update
// of a resource in ns, and returns once it is in force.
func Admit[T any](ns *Namespace, resource string, review func(*T) *admissionv1.AdmissionResponse) {
	ns.t.Helper()
	hook := &webhook[T]{resource: resource, review: review}
	server := httptest.NewTLSServer(hook)
	ns.t.Cleanup(server.Close)
	ns.registerWebhook(server, resource)
	Eventually(ns.t, func() error {
		err := ns.probeWebhook()
		if !hook.wasCalled.Load() {
			return errors.Join(errors.New("the webhook is not in force"), err)
		}
		return nil
	})
}

// webhook reviews the writes of one resource, and allows the probe's.
type webhook[T any] struct {
	resource  string
	review    func(*T) *admissionv1.AdmissionResponse
	wasCalled atomic.Bool
}

func (h *webhook[T]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message admissionv1.AdmissionReview
	var object T
	err := json.NewDecoder(r.Body).Decode(&message)
	if err == nil {
		err = json.Unmarshal(message.Request.Object.Raw, &object)
	}
	if err != nil {
		http.Error(w, "not a review of "+h.resource, http.StatusBadRequest)
		return
	}
	h.wasCalled.Store(true)
	message.Response = Allowed()
	if path.Join(message.Request.Resource.Resource, message.Request.SubResource) == h.resource {
		message.Response = h.review(&object)
	}
	message.Response.UID = message.Request.UID
	_ = json.NewEncoder(w).Encode(message)
}

// registerWebhook has the API server call a server for a resource, and for the probe's PodTemplates, until the test ends.
func (ns *Namespace) registerWebhook(server *httptest.Server, resource string) {
	ns.t.Helper()
	rule := registration.RuleWithOperations{
		Operations: []registration.OperationType{registration.Create, registration.Update},
		Rule:       registration.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource, "podtemplates"}},
	}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	configuration := &registration.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{GenerateName: ns.Name},
		Webhooks: []registration.MutatingWebhook{{
			Name:                    "policy.harness.test",
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns.Name}},
			Rules:                   []registration.RuleWithOperations{rule},
			ClientConfig:            registration.WebhookClientConfig{URL: &server.URL, CABundle: authority},
			SideEffects:             new(registration.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
			TimeoutSeconds:          new(int32(30)),
		}},
	}
	webhooks := ns.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	created, err := webhooks.Create(ns.t.Context(), configuration, metav1.CreateOptions{})
	Check(ns.t, err)
	ns.t.Cleanup(func() {
		// If this fails, the webhook matches nothing more, and only slows the server.
		_ = webhooks.Delete(context.WithoutCancel(ns.t.Context()), created.Name, metav1.DeleteOptions{})
	})
}

// probeWebhook sends a dry run that reaches the webhook once that is in force.
func (ns *Namespace) probeWebhook() error {
	probe := &corev1.PodTemplate{ObjectMeta: objectMeta("probe"), Template: podTemplate("probe")}
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := ns.Client.CoreV1().PodTemplates(ns.Name).Create(ns.t.Context(), probe, dryRun)
	return err
}
