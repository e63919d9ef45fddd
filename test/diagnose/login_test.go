package diagnose

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	authv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/servicescale/kubectl-servicescale/test/internal/execplugin"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

func threeContexts(ns *rig.Namespace) *rig.User {
	return ns.WithContexts(ns.Context("east"), ns.Context("north"), ns.Context("west"))
}

func TestACredentialPluginRunsOnce(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0))
	for name, tc := range map[string]struct {
		behaviour, token string
		exit             int
		says             []string
	}{
		"it works": {},
		"it fails": {
			behaviour: execplugin.Fail,
			exit:      2,
			says:      []string{"session expired", "credential plugin PLUGIN: failed with exit code 3", "kubectl version --context east"},
		},
		"it prints something else": {
			behaviour: "echo hello; exit",
			exit:      2,
			says:      []string{"credential plugin PLUGIN: decoding stdout", "--context east"},
		},
		"its token is rejected": {
			token: "made-up",
			exit:  2,
			says:  []string{"did not accept your credentials from plugin PLUGIN", "--context east"},
		},
	} {
		// A kind that is not built in brings discovery, which has a client of its own.
		for _, command := range []string{"get", "get --contexts *", "get widgets/none"} {
			user := threeContexts(ns)
			plugin := execplugin.Install(t, user, tc.behaviour, "east", "north", "west")
			plugin.Give(cmp.Or(tc.token, plugin.Token), time.Time{})
			result := user.Run(strings.Fields(command)...)
			if tc.exit == 0 && strings.Contains(command, "widgets") {
				result.WantExit(2).WantStderr("not found")
			} else {
				result.WantExit(tc.exit)
			}
			for _, part := range tc.says {
				result.WantStderr(strings.Replace(part, "PLUGIN", plugin.Command, 1))
			}
			rig.WantEqual(t, name+": runs under "+command, len(plugin.Runs()), 1)
		}
	}
}

// A wrong clock makes every token look expired, and client-go then runs the plugin for each request.
func TestATokenThatCameExpiredIsUsed(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0))
	user := threeContexts(ns)
	plugin := execplugin.Install(t, user, execplugin.Succeed, "east", "north", "west")
	plugin.Give(plugin.Token, time.Now().Add(-time.Hour))
	user.Run("get", "--contexts", "*").WantExit(0).WantStdout("deployment/web")
}

func TestATokenOnTheLineTakesThePluginsPlace(t *testing.T) {
	ns := cluster.Parallel(t)
	user := threeContexts(ns)
	plugin := execplugin.Install(t, user, execplugin.Fail, "east")
	user.Run("get", "--token", plugin.Token).WantExit(0)
	rig.WantEqual(t, "runs", len(plugin.Runs()), 0)
}

func TestACredentialPluginMayGiveACertificate(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0))
	// The control plane takes only tokens, so a gateway asks for the certificate.
	target, err := url.Parse(cluster.Config().Host)
	rig.Check(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(cluster.Config())
	rig.Check(t, err)
	gateway := httptest.NewUnstartedServer(http.Handler(forward))
	gateway.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	gateway.StartTLS()
	defer gateway.Close()
	authority, err := cert.EncodeCertificates(gateway.Certificate())
	rig.Check(t, err)
	user := ns.As(&rest.Config{Host: gateway.URL, TLSClientConfig: rest.TLSClientConfig{CAData: authority}})

	plugin := execplugin.Install(t, user, execplugin.Succeed, "test")
	certificate, key, err := cert.GenerateSelfSignedCertKey("oncall", nil, nil)
	rig.Check(t, err)
	plugin.GiveStatus(authv1.ExecCredentialStatus{ClientCertificateData: string(certificate), ClientKeyData: string(key)})
	user.Run("get").WantExit(0).WantStdout("deployment/web")
	rig.WantEqual(t, "runs", len(plugin.Runs()), 1)
}

func TestAHungCredentialPluginIsNamedAndHoldsUpNothing(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	user := threeContexts(ns)
	hung := execplugin.Install(t, user, execplugin.Hang, "east")
	execplugin.Install(t, user, execplugin.Succeed, "north")

	user.Run("get", "--request-timeout=1s").WantExit(2).
		WantStderr("credential plugin "+hung.Command+": no answer for 1s", "--context east")
	healing := user.Start("heal", "--contexts", "east,north", "--request-timeout=0")
	ns.WaitRollout("web")
	healing.WaitOutput("still waiting for credential plugin " + hung.Command + " of context east")
	healing.Signal(os.Interrupt)
	healing.Wait().WantExit(2).WantStderr("interrupted")
	rig.WantEqual(t, "runs of two commands", len(hung.Runs()), 2)
}

// session is a command in a pseudo-terminal.
type session struct {
	*terminal.Terminal
	t        *testing.T
	exitCode func() int
}

func onTerminal(t *testing.T, user *rig.User, args ...string) *session {
	cmd := user.Command(args...)
	term, err := terminal.Start(cmd, 200, 50)
	rig.Check(t, err)
	t.Cleanup(term.Close)
	exitCode := func() int {
		rig.Receive(t, term.Exited())
		return cmd.ProcessState.ExitCode()
	}
	return &session{Terminal: term, t: t, exitCode: exitCode}
}

// await waits until the output has a text so many times, and returns the output.
func (s *session) await(text string, times int) (output string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		output = s.Output()
		if strings.Count(output, text) < times {
			return fmt.Errorf("want %q %d times in:\n%s", text, times, output)
		}
		return nil
	})
	return output
}

// answer types the code that the nth prompt asks for.
func (s *session) answer(n int) {
	s.t.Helper()
	rest := strings.Split(s.await("code for ", n), "code for ")[n]
	code, _, _ := strings.Cut(rest, ":")
	rig.Check(s.t, s.Type(code+"\n"))
}

// installInEach gives each of threeContexts a plugin of its own.
func installInEach(t *testing.T, user *rig.User, behaviour string) (plugins []*execplugin.Plugin) {
	for _, context := range []string{"east", "north", "west"} {
		plugins = append(plugins, execplugin.Install(t, user, behaviour, context))
	}
	return plugins
}

func TestCredentialPluginsPromptOneAtATime(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		behaviour string
		wantRuns  []string
	}{
		"on stderr":  {execplugin.Prompt, []string{"none", "terminal"}},
		"on the tty": {execplugin.PromptOnTTY, []string{"none"}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			ns.Create(rig.Deployment("web", 0))
			user := threeContexts(ns)
			plugins := installInEach(t, user, tc.behaviour)
			// A person at a prompt is not held to the timeout.
			s := onTerminal(t, user, "get", "--contexts", "*", "--request-timeout=5s")
			s.await("code for ", 1)
			rig.Consistently(t, 7*time.Second, func() error {
				if strings.Count(s.Output(), "code for ") > 1 {
					return errors.New("two prompts at once:\n" + s.Output())
				}
				return nil
			})
			for n := range plugins {
				s.answer(n + 1)
			}
			if code := s.exitCode(); code != 0 {
				t.Fatalf("exit code %d:\n%s", code, s.Output())
			}
			for _, plugin := range plugins {
				rig.WantEqual(t, "runs", plugin.Runs(), tc.wantRuns)
			}
		})
	}
}

func TestALoneContextPromptsOnItsFirstRun(t *testing.T) {
	ns := cluster.Parallel(t)
	user := threeContexts(ns)
	plugin := execplugin.Install(t, user, execplugin.Prompt, "east")
	s := onTerminal(t, user, "get")
	s.answer(1)
	rig.WantEqual(t, "exit code", s.exitCode(), 0)
	rig.WantEqual(t, "runs", plugin.Runs(), []string{"terminal"})
}

func TestAHungCredentialPluginDoesNotKeepTheTerminal(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	user := threeContexts(ns)
	hung := execplugin.Install(t, user, execplugin.Hang, "east")
	execplugin.Install(t, user, execplugin.Prompt, "north")
	s := onTerminal(t, user, "heal", "--contexts", "east,north", "--request-timeout=0")
	s.answer(1)
	s.await("Heal 1 workload in context north?", 1)
	rig.Check(t, s.Type("y\n"))
	ns.WaitRollout("web")
	s.await("still waiting for credential plugin "+hung.Command+" of context east", 1)
	rig.Check(t, s.Type("\x03"))
	rig.WantEqual(t, "exit code", s.exitCode(), 2)
}

func TestQuietCredentialPluginsRunTogetherOnATerminal(t *testing.T) {
	ns := cluster.Parallel(t)
	user := threeContexts(ns)
	plugins := installInEach(t, user, execplugin.Hang)
	s := onTerminal(t, user, "get", "--contexts", "*", "--request-timeout=0")
	s.await("still waiting", len(plugins))
	for _, plugin := range plugins {
		plugin.Do(execplugin.Succeed)
	}
	rig.WantEqual(t, "exit code", s.exitCode(), 0)
	for _, plugin := range plugins {
		rig.WantEqual(t, "runs", plugin.Runs(), []string{"none"})
	}
}
