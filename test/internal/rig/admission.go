package rig

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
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
func Replaced(path string, value int32) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{
		Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: fmt.Appendf(nil, `[{"op":"replace","path":%q,"value":%d}]`, path, value),
	}
}

// Admit puts a mutating webhook on loopback in front of each create and update
// of a resource in ns, and returns once it is in force.
func Admit[T any](ns *Namespace, resource string, review func(*T) *admissionv1.AdmissionResponse) {
	ns.t.Helper()
	var called atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message admissionv1.AdmissionReview
		var object T
		if json.NewDecoder(r.Body).Decode(&message) != nil || json.Unmarshal(message.Request.Object.Raw, &object) != nil {
			http.Error(w, "not a review of "+resource, http.StatusBadRequest)
			return
		}
		called.Store(true)
		message.Response = Allowed()
		if message.Request.Resource.Resource == resource {
			message.Response = review(&object)
		}
		message.Response.UID = message.Request.UID
		_ = json.NewEncoder(w).Encode(message)
	}))
	ns.t.Cleanup(server.Close)
	webhooks := ns.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	created, err := webhooks.Create(ns.t.Context(), &registration.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{GenerateName: ns.Name},
		Webhooks: []registration.MutatingWebhook{{
			Name:              "policy.harness.test",
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns.Name}},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create, registration.Update},
				Rule:       registration.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource, "podtemplates"}},
			}},
			ClientConfig: registration.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			SideEffects: new(registration.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"}, TimeoutSeconds: new(int32(30)),
		}},
	}, metav1.CreateOptions{})
	Check(ns.t, err)
	// One that stays matches nothing, and only slows the server.
	ns.t.Cleanup(func() {
		_ = webhooks.Delete(context.WithoutCancel(ns.t.Context()), created.Name, metav1.DeleteOptions{})
	})
	Eventually(ns.t, func() error {
		probe := &corev1.PodTemplate{ObjectMeta: objectMeta("probe"), Template: podTemplate("probe")}
		_, err := ns.Client.CoreV1().PodTemplates(ns.Name).Create(ns.t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if !called.Load() {
			return errors.Join(errors.New("the webhook is not in force"), err)
		}
		return nil
	})
}
