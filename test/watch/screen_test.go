package watch_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

const enter = "\r"

// screen is "watch" in a pseudo-terminal of 80x24.
type screen struct {
	*terminal.Terminal
	t   *testing.T
	cmd *exec.Cmd
}

func open(t *testing.T, user *rig.User, args ...string) *screen {
	t.Helper()
	cmd := user.Command(append([]string{"watch"}, args...)...)
	term, err := terminal.Start(cmd, 80, 24)
	rig.Check(t, err)
	t.Cleanup(term.Close)
	return &screen{term, t, cmd}
}

// press types keys, and waits until the screen has every one of some texts.
func (s *screen) press(keys string, texts ...string) {
	s.t.Helper()
	rig.Check(s.t, s.Type(keys))
	rig.Eventually(s.t, func() error {
		shown := s.Screen()
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("no %q on\n%s", text, shown)
			}
		}
		return nil
	})
}

func (s *screen) see(texts ...string) {
	s.t.Helper()
	s.press("", texts...)
}

func (s *screen) wantExit(code int) {
	s.t.Helper()
	rig.Receive(s.t, s.Exited())
	if got := s.cmd.ProcessState.ExitCode(); got != code {
		s.t.Errorf("exit code %d, want %d:\n%s", got, code, s.Screen())
	}
	rig.Eventually(s.t, func() error {
		if !s.IsRestored() {
			return errors.New("the terminal was not restored")
		}
		return nil
	})
}

func TestFindAStuckDeploymentAndHealItWithTheKeyboard(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("accounts", 1)
	ns.Stuck("web")
	user, proxy := ns.Proxied()
	s := open(t, user)
	s.see("●", "accounts", "✗ web", "Healing releases")
	s.press("/web"+enter+enter, "✗ deployment/web", "Error: ReplicaSetAnnotationDrift")

	s.press("H", "Dry run", "desired-replicas 2 -> 3", "app:v1 -> app:v2", "Go ahead on test?")
	s.press(enter+"n", "z Z zoom")
	if log := proxy.Log(faultproxy.Writes); len(log) > 0 {
		t.Fatalf("written before a yes:\n%s", log)
	}
	s.press("H", "Go ahead on test?")
	s.press("y", "Healed")
	ns.WaitRollout("web")
	s.press(enter+"h", "ReplicaSetAnnotationDrift cleared", "›  web")
	s.press("q")
	s.wantExit(0)
}

func TestTheKeyboardRefusesAnExpiryWithNoController(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	ns.Run("adopt", "web").WantExit(0)
	s := open(t, ns.User)
	s.see("›  web")
	s.press("s3\t\t1h"+enter, "Skipped", "no controller")
	ns.WantReplicas("deployment/web", 2)
}

func TestThePreviewOfGrowthSaysWhetherItFits(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	ns.Run("adopt", "web").WantExit(0)
	s := open(t, ns.User)
	s.see("›  web")
	// The nodes of a test plane have no allocatable.
	s.press("s5"+enter, "Dry run: 2 -> 5", "Fit: Unknown", "Not checked: the room on the nodes", "Go ahead")
	ns.WantReplicas("deployment/web", 2)
	s.press("y", "Scaled: 2 -> 5")

	s.press(enter, "oncall>=5")
	s.press("s3"+enter, "Dry run: 5 -> 3", "Go ahead")
	if shown := s.Screen(); strings.Contains(shown, "Fit:") {
		t.Errorf("a shrink has a forecast:\n%s", shown)
	}
}

func TestSetAndRemoveAnIntentWithTheKeyboard(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	s := open(t, ns.User)
	s.see("›  web")
	s.press("u", "no ServiceScale", "servicescale adopt")
	s.press(enter+"s", "this adopts it first")
	s.press("1"+enter, "Adopt deployment/web and set intent oncall", "it would be adopted", "Go ahead")
	s.press("y", "Unchanged: 2 -> 2", "adopted as ServiceScale web")
	s.press(enter, "steady=2")

	ns.HoldLease()
	s.press("s3\t\t1h\tbusy"+enter, "Dry run: 2 -> 3", "at least 3", "busy", "Go ahead")
	// The question has stood for a while, and its answer is no longer 3.
	ns.Run("set", "web", "--intent", "steady", "--replicas", "4").WantExit(0)
	s.press("y", "The plan has changed", "4 -> 4")
	ns.Run("set", "web", "--intent", "steady", "--replicas", "1").WantExit(0)
	s.press("y", "The plan has changed", "1 -> 3")
	s.press("y", "Scaled: 1 -> 3")
	if n := ns.Replicas("deployment/web"); n != 3 {
		t.Errorf("%d replicas, want 3", n)
	}
	s.press(enter, "oncall>=3")
	s.press(enter, "intent oncall", "its ServiceScale")
	s.press("uoncall"+enter, "Dry run: 3 -> 1")
	s.press("y", "Scaled: 3 -> 1")
	if n := ns.Replicas("deployment/web"); n != 1 {
		t.Errorf("%d replicas, want 1", n)
	}
}

func TestReadOnlyWithoutColourThroughAResizeAndASignal(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Stuck("web")
	user, proxy := ns.Proxied()
	user.Env = append(user.Env, "NO_COLOR=yes")
	s := open(t, user, "--read-only")
	s.see("read-only", "✗ web")
	s.press("Hy?", "Keys")
	if shown := s.Screen(); strings.Contains(shown, "Act, after") || len(proxy.Log(faultproxy.Writes)) > 0 {
		t.Errorf("it can act:\n%s", shown)
	}
	rig.Check(t, s.Resize(12, 3))
	s.see("Too small")
	rig.Check(t, s.Resize(200, 50))
	s.press(enter, "LAST WRITER")
	if color := regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8](;\d+)*m`).FindString(s.Output()); color != "" {
		t.Errorf("a colour despite NO_COLOR: %q", color)
	}
	rig.Check(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.wantExit(0)
}

func TestSwitchNamespaceAndLoseTheCluster(t *testing.T) {
	t.Parallel()
	here := plane.Namespace(t)
	there := plane.Namespace(t)
	createIdle(here, "near")
	createIdle(there, "distant")
	user, proxy := here.Proxied()
	s := open(t, user)
	s.see("›  near")
	s.press("n"+there.Name+enter, "›  distant", "Workloads 1 ")
	resize(there, "distant", 7)
	s.see("1 -> 7 by test")
	proxy.Stop()
	s.see("LOST", "Lost test at ", "›? distant")
	s.press("q")
	s.wantExit(2)
	s.see("error: cannot reach the cluster")
}

func TestAnErrorRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	s := open(t, plane.Namespace(t).User, "nosuch")
	s.wantExit(2)
	s.see(`workload "nosuch" not found`)
}

func TestTheShippedRecordingAndDumpOpenWithNoCluster(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	offline := ns.WithContexts(ns.DeadContext("dead"))
	s := open(t, offline, "--replay", "../../examples/incident.jsonl")
	s.see("REPLAY", "checkout")
	s.press(" $", "paused", "WritersFighting", "its ServiceScale")
	s.press("0+", "0:00 /", "2x")
	s.press(".", "8 -> 2 by kubectl apply")
	s.press("q")
	s.wantExit(0)

	open(t, offline, "--local", "-f", "../../examples/incident.yaml").see("DUMP", "›✗ checkout", "sts/orders-db")
}

func TestEscapeSequencesReachNoOutput(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 1)
	ns.Run("adopt", "web").WantExit(0)
	recording := filepath.Join(t.TempDir(), "watch.jsonl")
	asJSON := watching(ns.User, "--record", recording)
	asText := ns.Start("watch")
	s := open(t, ns.User)
	asText.WaitOutput("Watching ")
	s.see("steady=1")

	// The API server refuses control characters in a manager name; package screen tests those from a recording.
	const evil = "\x1b]0;owned\a\u009b2J\u202e"
	ns.Run("set", "web", "--intent", "oncall", "--at-most", "9", "--reason", evil).WantExit(0)
	rig.Eventually(t, func() error {
		d := ns.Deployment("web")
		d.Spec.Replicas = new(int32(2))
		_, err := ns.Client.AppsV1().Deployments(ns.Name).Update(t.Context(), d, metav1.UpdateOptions{FieldManager: `\e[2J $(x)`})
		return err
	})
	asJSON.WaitOutput(`"to":2`)
	asText.WaitOutput(`1 -> 2 by \e[2J`)
	s.see("1 -> 2 by", `\u001b]`)
	s.press(enter+"G", "Changes")
	s.press("u", "Remove an intent")
	for name, output := range map[string]string{
		"json": interrupt(asJSON).WantStdout(`\u001b]0;owned`).Stdout, "text": interrupt(asText).WantStdout(`\u001b]0;owned`).Stdout,
		"screen": s.Output(), "replay": ns.Run("watch", "--replay", recording).WantStdout(`\u001b]0;owned`).Stdout,
	} {
		if strings.Contains(output, "\x1b]0;") || strings.ContainsAny(output, "\u009b\u202e") {
			t.Errorf("%s passed it on: %q", name, output)
		}
	}
}
