package rig

import (
	"os"
	"path/filepath"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// Helm runs a real release of Helm, such as controlplane.Helm3.
func (u *User) Helm(version string, args ...string) Result {
	u.t.Helper()
	helm, err := controlplane.Helm(u.t.Context(), version)
	Check(u.t, err)
	return startProcess(u.t, u.command(helm, args), u.stdin).Wait()
}

// Chart writes a chart with one template, and returns its folder.
func (u *User) Chart(template string) string {
	u.t.Helper()
	dir := u.t.TempDir()
	Check(u.t, os.Mkdir(filepath.Join(dir, "templates"), 0o750))
	Check(u.t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600))
	Check(u.t, os.WriteFile(filepath.Join(dir, "templates", "all.yaml"), []byte(template), 0o600))
	return dir
}
