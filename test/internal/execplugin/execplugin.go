// Package execplugin puts a credential plugin, written in sh, into a test's kubeconfig.
package execplugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// What a plugin may do before it prints its credential.
const (
	Succeed = ""
	Fail    = `echo "session expired" >&2; exit 3`
	// Hang lasts until the plugin is told to do something else, or the test ends. It closes
	// stderr, which would keep the test from seeing the command end.
	Hang = `exec 2>&-; while grep -qs sleep "$dir/behaviour"; do sleep 0.1; done`
	// Prompt asks for a code if it has the terminal, and fails if not.
	Prompt = `[ -t 0 ] || { echo "no terminal" >&2; exit 4; }
		printf 'code for %s: ' "$1" >&2; read -r code
		[ "$code" = "$1" ] || exit 5`
	// PromptOnTTY asks as a password prompt does: on /dev/tty, with no echo, whatever
	// its standard input is. It then takes a moment to log in.
	PromptOnTTY = `exec </dev/tty
		stty -echo; printf 'code for %s: ' "$1" >/dev/tty; read -r code; stty echo
		sleep 0.3
		[ "$code" = "$1" ] || exit 5`
)

const script = `#!/bin/sh
dir=$(dirname "$0")
if [ -t 0 ]; then echo terminal; else echo none; fi >>"$dir/runs"
. "$dir/behaviour"
cat "$dir/credential"
`

// Plugin is one credential, which several contexts may share.
type Plugin struct {
	// Command is the plugin's path.
	Command string
	// Token is what the kubeconfig had before the plugin took its place.
	Token string

	t   testing.TB
	dir string
}

// Install has some contexts of a user get their token from one new plugin. The name of the
// first context is the plugin's argument, and the code that it asks for.
func Install(t testing.TB, user *rig.User, behaviour string, contexts ...string) *Plugin {
	t.Helper()
	dir := t.TempDir()
	config, err := clientcmd.LoadFromFile(user.Kubeconfig)
	rig.Check(t, err)
	p := &Plugin{Command: filepath.Join(dir, "login"), Token: config.AuthInfos[contexts[0]].Token, t: t, dir: dir}
	for _, name := range contexts {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion:      authv1.SchemeGroupVersion.String(),
			InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
			Command:         p.Command,
			Args:            contexts[:1],
			Env:             []clientcmdapi.ExecEnvVar{{Name: "PATH", Value: os.Getenv("PATH")}},
		}}
	}
	rig.Check(t, clientcmd.WriteToFile(*config, user.Kubeconfig))
	p.write("login", script)
	p.write("runs", "")
	p.Do(behaviour)
	p.Give(p.Token, time.Time{})
	return p
}

// Do changes what later runs do.
func (p *Plugin) Do(behaviour string) { p.write("behaviour", behaviour+"\n") }

// Give changes the token of later runs. A zero time never expires.
func (p *Plugin) Give(token string, expires time.Time) {
	status := authv1.ExecCredentialStatus{Token: token}
	if !expires.IsZero() {
		status.ExpirationTimestamp = &metav1.Time{Time: expires}
	}
	p.GiveStatus(status)
}

// GiveStatus changes all that later runs print.
func (p *Plugin) GiveStatus(status authv1.ExecCredentialStatus) {
	credential, err := json.Marshal(authv1.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: authv1.SchemeGroupVersion.String(), Kind: "ExecCredential"},
		Status:   &status,
	})
	rig.Check(p.t, err)
	p.write("credential", string(credential))
}

// Runs returns each run's standard input so far: "terminal" or "none".
func (p *Plugin) Runs() []string {
	runs, err := os.ReadFile(filepath.Join(p.dir, "runs"))
	rig.Check(p.t, err)
	return strings.Fields(string(runs))
}

// write replaces a file in one step, since a run may be reading it.
func (p *Plugin) write(name, content string) {
	path := filepath.Join(p.dir, name)
	rig.Check(p.t, os.WriteFile(path+".new", []byte(content), 0o700))
	rig.Check(p.t, os.Rename(path+".new", path))
}
