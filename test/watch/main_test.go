// Package watch_test runs "watch" against a real control plane, piped and in a pseudo-terminal.
package watch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var plane = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD}}

func TestMain(m *testing.M) {
	rig.UseRaceBuild()
	plane.Main(m)
}

// watching starts "watch -o json" and waits until it has read a cluster.
func watching(user *rig.User, args ...string) *rig.Process {
	p := user.Start(append([]string{"watch", "-o", "json"}, args...)...)
	p.WaitOutput("Watching ")
	return p
}

func interrupt(p *rig.Process) rig.Result {
	p.Signal(os.Interrupt)
	return p.Wait()
}

// entriesOf returns the lines of one type.
func entriesOf(t *testing.T, stdout string, kind history.Type) (entries []history.Entry) {
	t.Helper()
	for line := range strings.Lines(stdout) {
		var e history.Entry
		rig.Check(t, json.Unmarshal([]byte(line), &e))
		if e.Type == kind {
			entries = append(entries, e)
		}
	}
	return entries
}

// writes gives each Scaled line as "NAME FROM->TO BASIS MANAGER".
func writes(t *testing.T, stdout string) (lines []string) {
	t.Helper()
	for _, e := range entriesOf(t, stdout, history.TypeScaled) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %d->%d %s %s", e.Target.Name, *e.From, *e.To, e.Writer.Basis, e.Writer.Manager)))
	}
	return lines
}

// createIdle makes a Deployment that starts no pod at any size.
func createIdle(ns *rig.Namespace, name string) {
	d := rig.Deployment(name, 1)
	d.Spec.Paused = true
	ns.Create(d)
}

func resize(ns *rig.Namespace, name string, n int) {
	ns.Patch("deployment/"+name, fmt.Sprintf(`{"spec":{"replicas":%d}}`, n))
}

func want(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
