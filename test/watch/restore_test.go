//go:build unix

package watch_test

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/mutant"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

func TestAHangupRestoresTheTerminalAndEndsTheRecording(t *testing.T) {
	t.Parallel()
	// Under nohup the plugin would inherit an ignored SIGHUP, unless this process handles it.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	recording := filepath.Join(t.TempDir(), "watch.jsonl")
	s := open(t, plane.Namespace(t).User, "--record", recording)
	s.see("● LIVE")
	rig.Check(t, s.cmd.Process.Signal(syscall.SIGHUP))
	s.wantExit(0)
	awaitInFile(t, recording, `"type":"End"`)
}

func TestAPanicRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	// It panics in whichever goroutine reads a certain word from the server.
	const read = "n, err := b.body.Read(p)"
	binary, err := mutant.Mutant{
		Name: "panic", File: "internal/source/cluster/transport.go",
		Old: read, New: read + `; if strings.Contains(string(p[:n]), "poison") { panic("poisoned") }`,
	}.Build(t.Context(), t.TempDir())
	rig.Check(t, err)
	poison := faultproxy.RewriteReply(func([]byte) []byte { return []byte("poison") })
	for goroutine, provoke := range map[string]func(*rig.Namespace, *faultproxy.Proxy, *screen){
		"client-go's watcher": func(ns *rig.Namespace, _ *faultproxy.Proxy, _ *screen) { createIdle(ns, "poison") },
		"the pings": func(_ *rig.Namespace, proxy *faultproxy.Proxy, _ *screen) {
			proxy.Hook(func(r *faultproxy.Request) bool { return r.Path == "/livez" }, poison)
		},
		"a list": func(_ *rig.Namespace, proxy *faultproxy.Proxy, s *screen) {
			proxy.Hook(faultproxy.On("list", "deployments"), poison)
			s.press("nother" + enter)
		},
		"an action": func(_ *rig.Namespace, proxy *faultproxy.Proxy, s *screen) {
			proxy.Hook(faultproxy.On("*", "deployments"), poison)
			s.press("H")
		},
	} {
		t.Run(goroutine, func(t *testing.T) {
			t.Parallel()
			ns := plane.Namespace(t)
			createIdle(ns, "web")
			user, proxy := ns.Proxied()
			cmd := user.Command("watch")
			cmd.Path = binary
			term, err := terminal.Start(cmd, 80, 24)
			rig.Check(t, err)
			t.Cleanup(term.Close)
			s := &screen{term, t, cmd}
			s.see("● LIVE", "›  web")
			provoke(ns, proxy, s)
			s.wantExit(2)
			// The terminal may still be reading what the process wrote last.
			rig.Eventually(t, func() error {
				output := s.Output()
				if _, after, _ := strings.Cut(output, "\x1b[?1049l"); !strings.Contains(after, "poisoned") {
					return fmt.Errorf("the panic is not shown after the screen has closed: %q", output)
				}
				return nil
			})
		})
	}
}
