package failover

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func contextsOf(result rig.Result) []string {
	var list struct{ Items []inspect.Subject }
	result.Decode(&list)
	var found []string
	for _, item := range list.Items {
		found = append(found, item.Context+" "+item.Metadata.Name)
	}
	return found
}

func TestDiagnosisOverLiveRefusedAndSilentContexts(t *testing.T) {
	t.Parallel()
	a := east.NamespaceNamed(t, "diagnosis")
	b := central.NamespaceNamed(t, "diagnosis")
	a.Deploy("web", 1)
	b.Stuck("web")
	user := a.WithContexts(a.Context("prod-east"), b.Context("prod-central"), a.DeadContext("prod-west"), a.SilentContext("lab"))
	both := []string{"prod-central web", "prod-east web"}

	// Started together, they sit out the silent cluster once.
	wanted := map[*rig.Process][]string{}
	for command, want := range map[string][]string{"get": both, "explain web": both, "heal --dry-run": both[:1]} {
		wanted[user.Start(append(strings.Fields(command), "--contexts", "prod-*,lab", "-o", "json")...)] = want
	}
	for process, want := range wanted {
		result := process.Wait().WantExit(2).WantStderr("context prod-west: ", "cannot reach", "context lab: ", "no answer for 10s")
		if diff := cmp.Diff(want, contextsOf(result)); diff != "" {
			t.Errorf("results (-want +got):\n%s\n%s", diff, result)
		}
	}
	user.Run("get", "--contexts", "prod-east,prod-central").WantExit(0).WantStdout("CONTEXT", "prod-east", "prod-central", "ReplicaSetAnnotationDrift")
	user.Run("get", "--contexts", "prod-east,prod-central", "--exit-code").WantExit(1)
	user.Run("explain", "web", "--contexts", "prod-east,prod-central").WantExit(0).WantStdout("context prod-east", "context prod-central")
	user.Run("get", "--contexts", "prod-est").WantExit(2).WantStderr(`no context matches "prod-est"`)

	// The silent cluster is never given up on, so the repair cannot be waiting for it.
	healing := user.Start("heal", "--contexts", "*", "--request-timeout=1h")
	b.WaitRollout("web")
	healing.Kill()
}

// screen collects what a command shows on a terminal.
type screen struct {
	mutex sync.Mutex
	shown strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.shown.Write(p)
}

// await returns all that has been shown, once that includes text.
func (s *screen) await(t *testing.T, text string) (shown string) {
	t.Helper()
	rig.Eventually(t, func() error {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		shown = s.shown.String()
		if !strings.Contains(shown, text) {
			return fmt.Errorf("no %q in:\n%s", text, shown)
		}
		return nil
	})
	return shown
}

func TestEachClusterIsAskedAboutWhileAnotherIsSilent(t *testing.T) {
	t.Parallel()
	live := map[string]*rig.Namespace{"east": east.NamespaceNamed(t, "asked"), "central": central.NamespaceNamed(t, "asked")}
	before, after := pair(live["east"])
	pair(live["central"])
	user := live["east"].WithContexts(live["east"].Context("east"), live["central"].Context("central"), live["east"].SilentContext("west"))
	s, answer := onTerminal(t, user.Command("failover", plan(t), "-n", "asked", "--contexts", "*", "--request-timeout=1h"))

	first, second := "east", "central"
	if shown := s.await(t, "[y/N]"); !strings.Contains(shown, "Run failover west-down on 2 workloads in context east?") {
		first, second = second, first
	}
	s.await(t, "Fit in "+first+": ")
	s.await(t, "CPU 500m to spare, memory 1Gi to spare")
	before.check(t, live[first])
	answer("y")

	// One cluster finishes while the question about the other stands, and stays in view.
	question := "in context " + second + "? [y/N] "
	s.await(t, question)
	s.await(t, "context "+first+": 2 workloads: 2 scaled")
	after.check(t, live[first])
	rig.Eventually(t, func() error {
		if shown := s.await(t, ""); !strings.HasSuffix(shown, question) {
			return fmt.Errorf("the question is not the last thing shown:\n%q", shown)
		}
		return nil
	})
	answer("n")
	s.await(t, "context "+second+": nothing was changed")
	before.check(t, live[second])
}

func TestProgressBarOnATerminal(t *testing.T) {
	t.Parallel()
	ns := central.Namespace(t)
	pair(ns)
	cmd := ns.Command("failover", plan(t), "-n", ns.Name, "--yes")
	cmd.Env = append(cmd.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 160})
	rig.Check(t, err)
	defer terminal.Close()
	var s screen
	go func() { _, _ = io.Copy(&s, terminal) }()
	rig.Check(t, cmd.Wait())
	s.await(t, "shrinking [====================] 1/1")
	s.await(t, "growing [====================] 1/1")
}
