package rig

import (
	"context"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// HasHold reports whether the cluster was started with the hold in force.
func (c *Cluster) HasHold() bool { return c.hasHold }

// NeedsHold skips a test unless the cluster was started with the hold in force.
func (c *Cluster) NeedsHold(t testing.TB) {
	t.Helper()
	if !c.hasHold {
		t.Skip("this needs the hold, and so Kubernetes 1.34 or later and no HOLD=off")
	}
}

// NeedsNoHold skips a test if the cluster was started with the hold in force.
func (c *Cluster) NeedsNoHold(t testing.TB) {
	t.Helper()
	if c.hasHold {
		t.Skip("this is about a cluster without the hold")
	}
}

// ServesHold reports whether "install" would add the hold to the cluster.
func (c *Cluster) ServesHold(t testing.TB) bool {
	t.Helper()
	installer, err := newInstaller(c.Plane)
	Check(t, err)
	_, err = installer.ServedHold(t.Context())
	if errors.Is(err, install.ErrHoldNotServed) {
		return false
	}
	Check(t, err)
	return true
}

// overrideHold changes the options by the value of the environment variable HOLD.
func (c *Cluster) overrideHold(value string) error {
	switch value {
	case "":
	case "on":
		c.Hold = true
	case "off":
		c.Hold = false
		c.Options.NoMutatingPolicies = true
	default:
		return fmt.Errorf("HOLD takes on or off, not %q", value)
	}
	return nil
}

// installHold installs the hold and waits until it is in force. It reports false for
// a cluster that cannot have it, or that has no ServiceScale CRD.
func installHold(ctx context.Context, plane *controlplane.Plane) (isInForce bool, err error) {
	err = plane.Client.Discovery().RESTClient().Get().AbsPath("/apis", v1alpha1.APIVersion).Do(ctx).Error()
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	installer, err := newInstaller(plane)
	if err != nil {
		return false, err
	}
	hold, err := installer.ServedHold(ctx)
	if errors.Is(err, install.ErrHoldNotServed) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if err := installer.ApplyHold(ctx, hold); err != nil {
		return false, err
	}
	return true, installer.WaitForHold(ctx, true)
}
