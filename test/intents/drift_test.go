package intents

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func driftOf(ns *rig.Namespace, name string) inspect.Drift {
	var report inspect.Report
	run(ns.User, "get -o json "+name).WantExit(0).Decode(&report)
	return report.Drift
}

// A maxSurge 0 rollout of 3 pods has a moment when the old ReplicaSet is at 0 and
// the new one at 2. A scale to 2 then resizes nothing, and so annotates nothing.
func TestScalingInTheLastStepOfARolloutLeavesNoDrift(t *testing.T) {
	ns := parallel(t)
	holdLastStep(t, ns)
	names := []string{"plain", "web", "interrupted"}
	for _, name := range names {
		d := rig.Deployment(name, 3)
		d.Spec.Strategy = rig.RollingUpdate(0, 1)
		ns.Create(d)
		ns.WaitRollout(name)
	}
	run(ns.User, "adopt web interrupted").WantExit(0)
	for _, name := range names {
		ns.SetImage("deployment/"+name, rig.NextImage)
	}
	for _, name := range names {
		rig.Eventually(t, func() error { return wantSizes(ns, name, map[string]int32{rig.Image: 0, rig.NextImage: 2}) })
	}

	ns.Scale("deployment/plain", 2)
	ns.WaitObserved("plain")
	if got := driftOf(ns, "plain"); got != inspect.DriftLatent {
		t.Fatalf("a plain write left drift %s, so the moment was missed", got)
	}

	run(ns.User, "set web --pin 2 --wait").WantExit(0)
	if got := driftOf(ns, "web"); got != inspect.DriftClean {
		t.Fatalf("set left drift behind: %s", got)
	}

	failing, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("patch", "replicasets"), faultproxy.Fail(http.StatusBadRequest))
	run(failing, "set interrupted --pin 2 --wait").WantExit(2).WantStderr("drift")
	run(ns.User, "apply interrupted").WantExit(0).WantStdout("corrected the annotations")

	for _, name := range names[1:] {
		// Drift would block this rollout for good.
		ns.SetImage("deployment/"+name, "app:v3")
		ns.WaitRollout(name)
	}
}

// wantSizes compares the sizes of a Deployment's ReplicaSets, by image.
func wantSizes(ns *rig.Namespace, name string, want map[string]int32) error {
	got := map[string]int32{}
	for _, rs := range ns.ReplicaSets(name) {
		got[rs.Spec.Template.Spec.Containers[0].Image] = *rs.Spec.Replicas
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("%s has the ReplicaSets %v, want %v", name, got, want)
	}
	return nil
}

// holdLastStep stretches that moment from milliseconds to as long as the test
// needs, with a webhook that keeps ReplicaSets of NextImage from growing to 3.
func holdLastStep(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var rs appsv1.ReplicaSet
		if json.NewDecoder(r.Body).Decode(&review) != nil || json.Unmarshal(review.Request.Object.Raw, &rs) != nil {
			http.Error(w, "not a review of a ReplicaSet", http.StatusBadRequest)
			return
		}
		held := *rs.Spec.Replicas == 3 && rs.Spec.Template.Spec.Containers[0].Image == rig.NextImage
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: !held}
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(server.Close)
	_, err := ns.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(t.Context(), &registration.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: ns.Name},
		Webhooks: []registration.ValidatingWebhook{{
			Name:              "last-step.harness.test",
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns.Name}},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create, registration.Update},
				Rule:       registration.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"replicasets"}},
			}},
			ClientConfig: registration.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			SideEffects: new(registration.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		}},
	}, metav1.CreateOptions{})
	rig.Check(t, err)

	probe := rig.ReplicaSet("probe", 3)
	probe.Spec.Template.Spec.Containers[0].Image = rig.NextImage
	rig.Eventually(t, func() error {
		_, err := ns.Client.AppsV1().ReplicaSets(ns.Name).Create(t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil || !strings.Contains(err.Error(), "denied the request") {
			return errors.Join(errors.New("the webhook is not in force"), err)
		}
		return nil
	})
}
