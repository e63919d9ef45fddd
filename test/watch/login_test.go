package watch_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/execplugin"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const altScreen = "\x1b[?1049h"

// answer types the code that the nth prompt asks for.
func (s *screen) answer(n int) {
	s.t.Helper()
	var prompts []string
	rig.Eventually(s.t, func() error {
		prompts = strings.Split(s.Output(), "code for ")
		if len(prompts) <= n {
			return fmt.Errorf("no prompt %d in %q", n, prompts)
		}
		return nil
	})
	if strings.Contains(s.Output(), altScreen) {
		s.t.Fatalf("the screen opened before prompt %d was answered: %q", n, s.Output())
	}
	code, _, _ := strings.Cut(prompts[n], ":")
	s.press(code + enter)
}

// awaitRuns waits until a plugin has run n times, and returns the standard input of each run.
func awaitRuns(t *testing.T, plugin *execplugin.Plugin, n int) (runs []string) {
	t.Helper()
	rig.Eventually(t, func() error {
		runs = plugin.Runs()
		if len(runs) < n {
			return fmt.Errorf("%d runs, want %d", len(runs), n)
		}
		return nil
	})
	return runs
}

func TestPromptsComeBeforeTheScreenAndAHungPluginIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	user := ns.WithContexts(ns.Context("east"), ns.Context("hung"), ns.Context("north"), ns.Context("west"))
	execplugin.Install(t, user, execplugin.Prompt, "east", "north")
	execplugin.Install(t, user, execplugin.Prompt, "west")
	hung := execplugin.Install(t, user, execplugin.Hang, "hung")
	s := open(t, user, "--contexts", "*", "--request-timeout=0")
	s.answer(1)
	s.answer(2)
	s.see("Workloads 3 ", "no answer yet from hung")
	if output := s.Output(); !strings.Contains(output, hung.Command+" of context hung") {
		t.Errorf("the plugin that hangs is not named: %q", output)
	}
	hung.Do(execplugin.Succeed)
	s.see("Workloads 4 ")
	s.press("q")
	s.wantExit(0)
}

func TestCtrlCAtAPromptEndsTheWatch(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	user := ns.WithContexts(ns.Context("east"), ns.Context("west"))
	execplugin.Install(t, user, execplugin.Prompt, "east")
	execplugin.Install(t, user, execplugin.Prompt, "west")
	s := open(t, user, "--contexts", "*")
	s.see("code for ")
	s.press("\x03")
	s.wantExit(2)
	if output := s.Output(); strings.Count(output, "code for ") != 1 || strings.Contains(output, altScreen) {
		t.Errorf("it went on after Ctrl-C: %q", output)
	}
}

func TestARefreshLeavesTheKeyboardToTheScreen(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	user, proxy := ns.Proxied()
	plugin := execplugin.Install(t, user, execplugin.Prompt, "test")
	s := open(t, user)
	s.answer(1)
	s.see("● LIVE")

	// The token is revoked, and the plugin would prompt for another if it could.
	plugin.Give(plugin.Token, time.Now().Add(-time.Hour))
	plugin.Do(`[ -t 0 ] && read -r stolen; echo "scribble" >&2`)
	stopRejecting := proxy.Hook(faultproxy.Any, faultproxy.Fail(http.StatusUnauthorized))
	want(t, awaitRuns(t, plugin, 2)[:2], "terminal", "none")
	stopRejecting()
	rig.Eventually(t, func() error {
		if !strings.Contains(s.Output(), "scribble") || strings.Contains(s.Screen(), "scribble") {
			return fmt.Errorf("want what the plugin printed to be drawn over:\n%s", s.Screen())
		}
		return nil
	})
	s.see("● LIVE")
	s.press("?", "Keys")
	s.press("\x03")
	s.wantExit(0)
}

func TestAnExpiredCredentialIsRefreshed(t *testing.T) {
	t.Parallel()
	for command, startMessage := range map[string]string{"watch": "Watching ", "controller": "Leading"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			ns := plane.Namespace(t)
			user, proxy := ns.Proxied()
			second, err := plane.RestrictedConfig(t.Context(), "", rig.Allow("*", "*"))
			rig.Check(t, err)
			plugin := execplugin.Install(t, user, execplugin.Succeed, "test")
			plugin.Give(plugin.Token, time.Now().Add(5*time.Second))
			p := user.Start(command, "-n", ns.Name)
			p.WaitOutput(startMessage)

			// The first refresh fails, which is said, and is not the end of it.
			began := time.Now()
			plugin.Do(execplugin.Fail)
			// On a busy machine the first token expires before this, and is then asked for again and again.
			earlierRuns := len(plugin.Runs())
			p.WaitOutput("credential plugin " + plugin.Command + ": failed with exit code 3")
			plugin.Give(second.BearerToken, time.Time{})
			plugin.Do(execplugin.Succeed)
			usesSecondToken := func(e faultproxy.Entry) bool {
				return e.Header.Get("Authorization") == "Bearer "+second.BearerToken && e.Status == http.StatusOK
			}
			rig.Eventually(t, func() error {
				if !slices.ContainsFunc(proxy.Log(faultproxy.Any), usesSecondToken) {
					return fmt.Errorf("the second token is not in use:\n%s", p.Stderr())
				}
				return nil
			})
			// One run at the expiry, and then at most one in ten seconds.
			runs := len(plugin.Runs()) - earlierRuns
			took := time.Since(began)
			if runs > 1+int(took/(10*time.Second)) {
				t.Errorf("%d runs in %s", runs, took)
			}
		})
	}
}
