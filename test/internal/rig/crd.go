package rig

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// InstallCRD is a controlplane.Options.Setup that installs the ServiceScale CRD.
func InstallCRD(ctx context.Context, plane *controlplane.Plane) error {
	installer, err := newInstaller(plane)
	if err != nil {
		return err
	}
	return installer.ApplyCRD(ctx)
}

func newInstaller(plane *controlplane.Plane) (*install.Installer, error) {
	client, err := cluster.New(plane.Config(), inventory.Origin{}, nil)
	if err != nil {
		return nil, err
	}
	return install.New(client, false, func(string, string) {})
}
