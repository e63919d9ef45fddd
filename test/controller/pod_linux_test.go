package controller_test

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// runsInAPod gives the controller what the image and the kubelet do: a root
// with only the binary and a ServiceAccount's files, and two variables.
func runsInAPod(t *testing.T, in *installation) {
	config, err := in.ServiceAccountConfig(t.Context(), lease.SystemNamespace, controllerName)
	rig.Check(t, err)
	server, err := url.Parse(config.Host)
	rig.Check(t, err)
	// The image has no C library, which a plugin with the race detector needs.
	binary, err := os.ReadFile(in.PlainPlugin(t))
	rig.Check(t, err)
	root := t.TempDir()
	const account = "var/run/secrets/kubernetes.io/serviceaccount/"
	rig.Check(t, os.MkdirAll(filepath.Join(root, account), 0o755))
	for name, data := range map[string][]byte{
		account + "token": []byte(config.BearerToken), account + "ca.crt": config.CAData, account + "namespace": []byte(lease.SystemNamespace),
		"kubectl-servicescale": binary, "empty-kubeconfig": nil,
	} {
		rig.Check(t, os.WriteFile(filepath.Join(root, name), data, 0o555))
	}
	// Were the ServiceAccount overlooked, client-go's default would lead here.
	dead, err := controlplane.StartDead()
	rig.Check(t, err)
	defer dead.Stop()

	inPod := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "/kubectl-servicescale", args...)
		cmd.Dir = "/"
		cmd.Env = []string{
			"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(),
			"KUBECONFIG=/empty-kubeconfig", "KUBERNETES_MASTER=" + dead.Config().Host,
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Pdeathsig: syscall.SIGKILL}
		if os.Getuid() != 0 {
			cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
			cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		}
		return cmd
	}

	var log strings.Builder
	cmd := inPod("controller")
	cmd.Stderr = &log
	if err := cmd.Start(); errors.Is(err, os.ErrPermission) {
		t.Skipf("in-cluster credentials are not tested, since this machine allows no chroot: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("in a pod, the controller ended with %v:\n%s", err, log.String())
		}
	}()
	setSteady(in.ns, "db", 1)
	waitStatus(t, in.ns, "db", 1, "Ready")

	// As in kubectl, a context with no namespace has the pod's.
	rig.Check(t, controlplane.WriteKubeconfig(filepath.Join(root, "kubeconfig"), controlplane.Context{Name: "east", Config: config}))
	for _, flag := range []string{"--context", "--contexts"} {
		out, err := inPod("get", "--kubeconfig", "/kubeconfig", flag, "east", "-o", "json").CombinedOutput()
		if err != nil || !strings.Contains(string(out), `"namespace": "`+lease.SystemNamespace+`"`) {
			t.Errorf("%s did not read the pod's namespace: %v\n%s", flag, err, out)
		}
	}
}
