package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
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
	return errors.Is(err, cluster.ErrNotServed) || err == nil && !isAnswered
}

func (in *Installer) probeHold(ctx context.Context) (isAnswered bool, err error) {
	return in.client.SendHoldProbe(ctx, metav1.NamespaceDefault, nil)
}
