// Package release_test uses the plugin as it is shipped: installed by krew, run
// through kubectl, and given what earlier releases stored.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const checkout = "../.."

var plane = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}}

func TestMain(m *testing.M) { plane.Main(m) }

// inCheckout runs a development command, with further variables, and returns its output.
func inCheckout(t *testing.T, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = checkout
	cmd.Env = append(append(os.Environ(), "KUBECONFIG="+plane.Kubeconfig(), "KREW_NO_UPGRADE_CHECK=1"), env...)
	return output(t, cmd)
}

// atHome runs a command as a user does, in their home and so outside the checkout.
func atHome(t *testing.T, user *rig.User, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = user.Home
	cmd.Env = append([]string{"HOME=" + user.Home, "KUBECONFIG=" + user.Kubeconfig}, user.Env...)
	return output(t, cmd)
}

// installScript puts an executable on the user's PATH. Another process writes it,
// since one that the tests fork meanwhile could hold it open, and so make it busy.
func installScript(t *testing.T, user *rig.User, name, script string) {
	t.Helper()
	rig.Check(t, os.WriteFile(filepath.Join(user.Home, "script"), []byte(script), 0o600))
	atHome(t, user, "install", "-m", "755", "script", name)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in\n%s", part, got)
		}
	}
}
