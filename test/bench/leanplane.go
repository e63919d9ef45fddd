package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// assetsVariable names the folder that controlplane takes its binaries from.
const assetsVariable = "KUBEBUILDER_ASSETS"

// startLeanPlane starts a control plane with no controllers, whose servers run at GOGC=50 and so take half of the usual memory.
// With 150,000 pods the API server would otherwise take 16 GB, beside the 10 of "kubectl get pods".
func (b *bench) startLeanPlane(ctx context.Context) (*controlplane.Plane, error) {
	installed, err := controlplane.Binaries(ctx)
	if err != nil {
		return nil, err
	}
	lean, err := os.MkdirTemp(b.dir, "lean-")
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		if err := writeLeanWrapper(filepath.Join(lean, name), filepath.Join(installed, name)); err != nil {
			return nil, err
		}
	}
	// kubectl is a peer, so it runs as it is.
	if err := os.Symlink(filepath.Join(installed, "kubectl"), filepath.Join(lean, "kubectl")); err != nil {
		return nil, err
	}
	former := os.Getenv(assetsVariable)
	defer os.Setenv(assetsVariable, former)
	if err := os.Setenv(assetsVariable, lean); err != nil {
		return nil, err
	}
	return controlplane.Start(ctx, controlplane.Options{NoControllers: true})
}

// writeLeanWrapper writes a script that runs a server at GOGC=50.
func writeLeanWrapper(path, server string) error {
	escaped := strings.ReplaceAll(server, "'", `'\''`)
	return os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexport GOGC=50\nexec '%s' \"$@\"\n", escaped), 0o700)
}
