package controlplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// The releases of Helm that are tested.
const (
	Helm3 = "3.19.0"
	Helm4 = "4.2.0"
)

// Helm returns the path of a release of Helm, installed once as Binaries are.
func Helm(ctx context.Context, version string) (string, error) {
	bin, err := installInCache(ctx, software{
		name:          "helm",
		version:       version,
		binaries:      []string{"helm"},
		condaPackages: []string{"kubernetes-helm=" + version},
		download:      downloadHelm,
	})
	if err != nil {
		return "", fmt.Errorf("installing Helm %s: %w", version, err)
	}
	return filepath.Join(bin, "helm"), nil
}

func downloadHelm(ctx context.Context, version, prefix string) error {
	url := fmt.Sprintf("https://get.helm.sh/helm-v%s-%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	bin := filepath.Join(prefix, "bin")
	archive := filepath.Join(prefix, "helm.tar.gz")
	if err := os.MkdirAll(bin, 0o750); err != nil {
		return err
	}
	if err := download(ctx, url, url+".sha256sum", archive); err != nil {
		return err
	}
	if err := extract(archive, "helm", bin); err != nil {
		return err
	}
	return os.Remove(archive)
}
