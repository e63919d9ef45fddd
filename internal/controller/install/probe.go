package install

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// loadedWithin is how long the API server gets to load a policy, or to drop it.
const loadedWithin = time.Minute

// WaitForHold waits until the hold is in force, or with inForce false until it no longer is. The server
// reads policies from a cache, and takes some seconds to learn the schema of a new CRD.
func (in *Installer) WaitForHold(ctx context.Context, inForce bool) error {
	if in.isDryRun() {
		return nil
	}
	var lastErr error
	isDone, err := cluster.Poll(ctx, loadedWithin, func() (bool, error) {
		var isAnswered bool
		isAnswered, lastErr = in.probeHold(ctx)
		// The server is unavailable to a request that it cannot mutate yet.
		if apierrors.IsServiceUnavailable(lastErr) {
			return false, nil
		}
		return isAnswered == inForce, lastErr
	})
	switch {
	case err != nil:
		return &ProbeError{Cause: in.client.Explain(ctx, err)}
	case isDone:
		return nil
	case lastErr != nil:
		return fmt.Errorf("the API server cannot run the hold after %s (%w); run this again", loadedWithin, lastErr)
	case inForce:
		return fmt.Errorf("the hold was applied but is not in force after %s, so deploys will reset what intents set; "+
			"check that the API server runs the admission plugin MutatingAdmissionPolicy, with its feature gate on", loadedWithin)
	}
	return fmt.Errorf("the hold was deleted but is still in force after %s; look for a copy with: %s",
		loadedWithin, in.client.Origin().Command("", "get", "mutatingadmissionpolicies"))
}

// ProbeError says that the dry run that tests the hold was refused, so nothing is known of the hold.
type ProbeError struct{ Cause error }

func (e *ProbeError) Error() string {
	return "cannot check that the change to the hold has taken effect: " + e.Cause.Error()
}

func (e *ProbeError) Unwrap() error { return e.Cause }

// isHoldAbsent reports whether a probe shows that the hold is not in force, or that there is no CRD for it to serve.
func (in *Installer) isHoldAbsent(ctx context.Context) bool {
	isAnswered, err := in.probeHold(ctx)
	return apierrors.IsNotFound(err) || err == nil && !isAnswered
}

// probeHold creates a ServiceScale in a dry run, and reports whether the hold has changed its label.
func (in *Installer) probeHold(ctx context.Context) (isAnswered bool, err error) {
	probe, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v1alpha1.ServiceScale{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: "probe-",
			Labels:       map[string]string{v1alpha1.HeldLabel: v1alpha1.HoldProbe},
		},
		Spec: v1alpha1.ServiceScaleSpec{TargetRef: v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "probe"}},
	})
	if err != nil {
		return false, err
	}
	resource := schema.GroupVersionResource{Group: v1alpha1.Group, Version: v1alpha1.Version, Resource: v1alpha1.Resource}
	options := metav1.CreateOptions{FieldManager: v1alpha1.FieldManager, DryRun: []string{metav1.DryRunAll}}
	answer, err := in.dynamic.Resource(resource).Namespace(metav1.NamespaceDefault).
		Create(ctx, &unstructured.Unstructured{Object: probe}, options)
	if err != nil {
		return false, err
	}
	return answer.GetLabels()[v1alpha1.HeldLabel] == v1alpha1.HoldProbeAnswer, nil
}
