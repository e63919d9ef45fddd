package controlplane

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const defaultVersion = "1.34.3"

// Binaries returns a folder that holds etcd, kube-apiserver,
// kube-controller-manager and kubectl.
//
// That is KUBEBUILDER_ASSETS if it is set. Otherwise the release that
// K8S_VERSION names ("1.25" or "1.25.3") is installed once in the user's cache:
// from conda-forge if micromamba, mamba or conda is on PATH, else from the
// Kubernetes and etcd projects' downloads.
func Binaries(ctx context.Context) (string, error) {
	if runtime.GOOS == "windows" {
		return "", errNoServers(runtime.GOOS, runtime.GOARCH)
	}
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if err := checkBinaries(dir, planeBinaries()); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS: %w; add it, or unset the variable to have it installed", err)
		}
		return filepath.Abs(dir)
	}
	version, err := parseVersion(cmp.Or(os.Getenv("K8S_VERSION"), defaultVersion))
	if err != nil {
		return "", err
	}
	bin, err := installInCache(ctx, "controlplane", version, planeBinaries(), officialReleases().install,
		"kubernetes-server="+version, "kubernetes-client="+version, "etcd")
	if err != nil {
		return "", fmt.Errorf("installing the control plane: %w; or set KUBEBUILDER_ASSETS to a folder that holds it", err)
	}
	return bin, nil
}

// installInCache takes conda-forge's packages if it can, and else the makers' downloads.
func installInCache(ctx context.Context, name, version string, binaries []string, download func(ctx context.Context, version, prefix string) error, packages ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "kubectl-servicescale", name, version)
	return installOnce(ctx, prefix, binaries, func(staging string) error {
		fmt.Fprintf(os.Stderr, "installing %s %s in %s\n", name, version, prefix)
		for _, name := range []string{"micromamba", "mamba", "conda"} {
			if tool, err := exec.LookPath(name); err == nil {
				return installFromConda(ctx, tool, staging, packages)
			}
		}
		return download(ctx, version, staging)
	})
}

func parseVersion(s string) (string, error) {
	if !regexp.MustCompile(`^v?1\.\d+(\.\d+)?$`).MatchString(s) {
		return "", fmt.Errorf("%q is not a Kubernetes release; set K8S_VERSION to one such as 1.25 or 1.25.3", s)
	}
	return strings.TrimPrefix(s, "v"), nil
}

func errNoServers(goos, goarch string) error {
	return fmt.Errorf("no Kubernetes servers are published for %s/%s; run the tests on Linux, for example in a container", goos, goarch)
}

func kubernetesBinaries() []string {
	return []string{"kube-apiserver", "kube-controller-manager", "kubectl"}
}

func planeBinaries() []string { return append(kubernetesBinaries(), "etcd") }

func checkBinaries(dir string, names []string) error {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			return fmt.Errorf("%s has no executable %s", dir, name)
		}
	}
	return nil
}

// installOnce has install fill a staging folder, which then becomes prefix, and
// returns prefix/bin. The lock spares concurrent test processes the download,
// and the rename keeps an interrupted install from passing for a whole one.
func installOnce(ctx context.Context, prefix string, binaries []string, install func(staging string) error) (string, error) {
	bin := filepath.Join(prefix, "bin")
	if checkBinaries(bin, binaries) == nil {
		return bin, nil
	}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return "", err
	}
	lockFile, err := os.Create(prefix + ".lock")
	if err != nil {
		return "", err
	}
	defer lockFile.Close()
	if err := lock(ctx, lockFile); err != nil {
		return "", fmt.Errorf("locking %s: %w", lockFile.Name(), err)
	}
	if checkBinaries(bin, binaries) == nil {
		return bin, nil
	}

	staging := prefix + ".partial"
	for _, leftover := range []string{prefix, staging} {
		if err := os.RemoveAll(leftover); err != nil {
			return "", err
		}
	}
	if err := install(staging); err != nil {
		return "", err
	}
	if err := checkBinaries(filepath.Join(staging, "bin"), binaries); err != nil {
		return "", err
	}
	return bin, os.Rename(staging, prefix)
}

func installFromConda(ctx context.Context, tool, prefix string, packages []string) error {
	cmd := exec.CommandContext(ctx, tool, append([]string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}, packages...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
