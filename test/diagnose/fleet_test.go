package diagnose

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestHealAsksOnATerminal(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Latent("a")
	ns.Latent("b")
	user, proxy := ns.Proxied()
	answer := func(with string) int {
		cmd := user.Command("heal")
		terminal, err := pty.Start(cmd)
		rig.Check(t, err)
		defer terminal.Close()
		asked, err := bufio.NewReader(terminal).ReadString('?')
		if err != nil || !strings.Contains(asked, "deployment/b") || !strings.HasSuffix(asked, "Heal 2 workloads in context test?") {
			t.Fatalf("want the plan and a question, got %q (%v)", asked, err)
		}
		_, err = io.WriteString(terminal, with)
		rig.Check(t, err)
		_, _ = io.Copy(io.Discard, terminal)
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}
	const controlC = "\x03"
	for _, no := range []string{"\n", controlC} {
		if answer(no) == 0 {
			t.Errorf("the answer %q exits 0", no)
		}
	}
	rig.WantNoWrites(t, proxy)
	rig.WantEqual(t, "exit code", answer("y\n"), 0)
	ns.Run("heal", "--dry-run", "--exit-code").WantExit(0)
}

func TestADeadClusterStopsNoOther(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	user := ns.WithContexts(ns.DeadContext("prod-west"), ns.Context("prod-east"))

	// The current context is the dead one, so the command must name its own.
	fix := user.Explain("web", "--context", "prod-east").Findings[0].Fix
	user.Run("get", "--contexts", "prod-*").WantExit(2).WantStdout("CONTEXT", "prod-east").WantStderr("context prod-west: cannot reach")
	user.Run("heal", "--contexts", "prod-*", "--dry-run").WantExit(2).WantStdout("prod-east", "Planned")
	user.Paste(fix).WantExit(0).WantStdout("Planned")
	user.Paste(strings.Replace(fix, " --dry-run", "", 1)).WantExit(0).WantStdout("Healed")
}
