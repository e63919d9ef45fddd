// Command demo stages an incident on a real control plane and opens "watch" on
// it. "make demo" runs it. Nothing is left behind, however it ends.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: demo PLUGIN [flags of watch]")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1], os.Args[2:])
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, plugin string, watchFlags []string) error {
	// client-go would log over the screen.
	klog.SetLogger(logr.Discard())
	fmt.Fprintln(os.Stderr, "Starting etcd, an API server and a controller manager on loopback...")
	stopMetrics := func() {}
	defer func() { stopMetrics() }()
	setUp := func(ctx context.Context, plane *controlplane.Plane) error {
		stop, err := standin.StartMetrics(ctx, plane.Client)
		if err != nil {
			return err
		}
		stopMetrics = stop
		return rig.InstallCRD(ctx, plane)
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{Setup: setUp})
	if err != nil {
		return err
	}
	defer plane.Stop()

	s := &shop{plugin: plugin, kubectl: plane.Kubectl(), home: filepath.Dir(plane.Kubeconfig())}
	demoContext := controlplane.Context{Name: "demo", Config: plane.Config(), Namespace: namespace}
	if err := controlplane.WriteKubeconfig(s.kubeconfig(), demoContext); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Staging the incident...")
	if err := s.stage(ctx); err != nil {
		return err
	}
	plane.Kubelet.SetPolicy(namespace, kubelet.Policy{ReadyAfter: podStartTime})
	return s.watch(ctx, watchFlags)
}

// watch lets the incident unfold for as long as the screen is open.
func (s *shop) watch(ctx context.Context, flags []string) error {
	ctx, stop := context.WithCancel(ctx)
	unfolded := make(chan error)
	go func() { unfolded <- s.unfold(ctx) }()
	screen := s.command(ctx, s.plugin, append([]string{"watch"}, flags...))
	screen.Stdin = os.Stdin
	screen.Stdout = os.Stdout
	screen.Stderr = os.Stderr
	// Not a kill, so that it restores the terminal.
	screen.Cancel = func() error { return screen.Process.Signal(syscall.SIGTERM) }
	err := screen.Run()
	stop()
	return errors.Join(err, <-unfolded)
}

// command prepares a command that can reach no cluster but the demo's, and keeps its cache in the demo's folder.
func (s *shop) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.kubeconfig(), "HOME="+s.home, "KUBECACHEDIR="+filepath.Join(s.home, "cache"))
	return cmd
}

func (s *shop) kubeconfig() string { return filepath.Join(s.home, "demo.kubeconfig") }
