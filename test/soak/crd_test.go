package soak

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/install"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

func installCRD(ctx context.Context, plane *controlplane.Plane) error {
	for _, args := range [][]string{{"create", "--validate=false"}, {"wait", "--for=jsonpath={.status.acceptedNames.kind}=ServiceScale", "--timeout=2m"}} {
		cmd := exec.CommandContext(ctx, plane.Kubectl(), append(args, "-f", "-", "--kubeconfig", plane.Kubeconfig())...)
		cmd.Env, cmd.Stdin = []string{"HOME=" + filepath.Dir(plane.Kubeconfig())}, strings.NewReader(install.CRD)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("installing the CRD: %w: %s", err, out)
		}
	}
	return nil
}
