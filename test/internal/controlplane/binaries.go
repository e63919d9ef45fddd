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
// kube-controller-manager, kube-scheduler and kubectl.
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
	bin, err := installInCache(ctx, software{
		name:          "controlplane",
		version:       version,
		binaries:      planeBinaries(),
		condaPackages: []string{"kubernetes-server=" + version, "kubernetes-client=" + version, "etcd"},
		download:      officialReleases().install,
	})
	if err != nil {
		return "", fmt.Errorf("installing the control plane: %w; or set KUBEBUILDER_ASSETS to a folder that holds it", err)
	}
	return bin, nil
}

// software is a release of some programs, and the two ways to install it.
type software struct {
	name, version string
	binaries      []string
	condaPackages []string
	// download fills prefix/bin from the makers' own downloads.
	download func(ctx context.Context, version, prefix string) error
}

// installInCache installs software in the user's cache unless it is there, and returns the folder
// of its binaries. It takes conda-forge's packages if it can, and else the makers' downloads.
func installInCache(ctx context.Context, wanted software) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "kubectl-servicescale", wanted.name, wanted.version)
	return installOnce(ctx, prefix, wanted.binaries, func(staging string) error {
		fmt.Fprintf(os.Stderr, "installing %s %s in %s\n", wanted.name, wanted.version, prefix)
		for _, name := range []string{"micromamba", "mamba", "conda"} {
			if tool, err := exec.LookPath(name); err == nil {
				return installFromConda(ctx, tool, staging, wanted.condaPackages)
			}
		}
		return wanted.download(ctx, wanted.version, staging)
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
	return []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}
}

func planeBinaries() []string { return append(kubernetesBinaries(), "etcd") }

// checkBinaries fails unless dir has an executable of each name.
func checkBinaries(dir string, names []string) error {
	for _, name := range names {
		if !isExecutable(filepath.Join(dir, name)) {
			return fmt.Errorf("%s has no executable %s", dir, name)
		}
	}
	return nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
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
		// Another process installed it while this one waited for the lock.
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
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.CommandContext(ctx, tool, append(args, packages...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
