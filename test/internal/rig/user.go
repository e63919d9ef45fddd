package rig

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
)

// User runs commands with one kubeconfig and a throw-away home folder, which
// starts with no discovery cache. Nothing of the test's environment is passed on.
type User struct {
	Kubeconfig string
	Home       string
	// Env holds further variables, as NAME=value.
	Env []string

	t       testing.TB
	cluster *Cluster
	stdin   string
	// plugin, if set, is run in place of this checkout's.
	plugin string
	// linkPlugin puts the plugin on PATH, once.
	linkPlugin *sync.Once
}

// raceLog starts the names of the files that the race detector writes in a home folder.
const raceLog = "race"

// As returns a user of config whose default namespace is ns.
func (ns *Namespace) As(config *rest.Config) *User {
	ns.t.Helper()
	return ns.WithContexts(controlplane.Context{Name: controlplane.ContextName, Config: config, Namespace: ns.Name})
}

// WithContexts returns a user of several clusters, the first of them current.
func (ns *Namespace) WithContexts(contexts ...controlplane.Context) *User {
	ns.t.Helper()
	home := ns.t.TempDir()
	user := &User{Kubeconfig: filepath.Join(home, "kubeconfig"), Home: home, t: ns.t, cluster: ns.cluster, linkPlugin: &sync.Once{}}
	ns.t.Cleanup(user.reportRaces)
	Check(ns.t, controlplane.WriteKubeconfig(user.Kubeconfig, contexts...))
	return user
}

// reportRaces fails the test for each report of the race detector. A plugin built
// with -race may be killed, or own a terminal, so its reports go to files.
func (u *User) reportRaces() {
	paths, _ := filepath.Glob(filepath.Join(u.Home, raceLog+".*"))
	for _, path := range paths {
		report, _ := os.ReadFile(path)
		u.t.Errorf("the plugin has a data race:\n%s", report)
	}
}

// Context returns the administrator's entry for ns, for WithContexts.
func (ns *Namespace) Context(name string) controlplane.Context {
	return controlplane.Context{Name: name, Config: ns.cluster.Config(), Namespace: ns.Name}
}

// DeadContext returns an entry, for WithContexts, that resets every connection.
func (ns *Namespace) DeadContext(name string) controlplane.Context {
	ns.t.Helper()
	return ns.deadContext(name, controlplane.StartDead)
}

// SilentContext returns an entry, for WithContexts, that never answers.
func (ns *Namespace) SilentContext(name string) controlplane.Context {
	ns.t.Helper()
	return ns.deadContext(name, controlplane.StartSilent)
}

func (ns *Namespace) deadContext(name string, start func() (*controlplane.Dead, error)) controlplane.Context {
	ns.t.Helper()
	dead, err := start()
	Check(ns.t, err)
	ns.t.Cleanup(dead.Stop)
	return controlplane.Context{Name: name, Config: dead.Config(), Namespace: ns.Name}
}

// Restricted returns a user who has only these rights, and only in ns.
func (ns *Namespace) Restricted(rules ...rbacv1.PolicyRule) *User {
	ns.t.Helper()
	config, err := ns.cluster.RestrictedConfig(ns.t.Context(), ns.Name, rules...)
	Check(ns.t, err)
	return ns.As(config)
}

// Allow makes a rule from comma-separated verbs and resources, in any API group.
func Allow(verbs, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{"*"}, Verbs: strings.Split(verbs, ","), Resources: strings.Split(resources, ",")}
}

// Proxied returns an administrator whose requests pass through a new proxy.
func (ns *Namespace) Proxied() (*User, *faultproxy.Proxy) {
	ns.t.Helper()
	proxy, err := faultproxy.Start(ns.cluster.Config())
	Check(ns.t, err)
	ns.t.Cleanup(proxy.Stop)
	return ns.As(proxy.Config()), proxy
}

// WithStdin returns the same user, with this as each command's input.
func (u *User) WithStdin(stdin string) *User {
	with := *u
	with.stdin = stdin
	return &with
}

// WithPlugin returns the same user, with another build of the plugin.
func (u *User) WithPlugin(path string) *User {
	with := *u
	with.plugin = path
	return &with
}

// Run runs the plugin to its end.
func (u *User) Run(args ...string) Result {
	u.t.Helper()
	return u.Start(args...).Wait()
}

// Start runs the plugin in the background, at most until the test ends.
func (u *User) Start(args ...string) *Process {
	u.t.Helper()
	return startProcess(u.t, u.Command(args...), u.stdin)
}

// Command returns the plugin ready to start, as for a pseudo-terminal.
func (u *User) Command(args ...string) *exec.Cmd {
	u.t.Helper()
	return u.command(cmp.Or(u.plugin, u.cluster.Plugin(u.t)), args)
}

// Kubectl runs the real kubectl, which finds the plugin on its PATH.
func (u *User) Kubectl(args ...string) Result {
	u.t.Helper()
	if len(args) > 0 && args[0] == "servicescale" {
		plugin := u.cluster.Plugin(u.t)
		u.linkPlugin.Do(func() { Check(u.t, os.Symlink(plugin, filepath.Join(u.Home, pluginName))) })
	}
	return startProcess(u.t, u.command(u.cluster.Kubectl(), args), u.stdin).Wait()
}

func (u *User) command(path string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), path, args...)
	cmd.Env = append([]string{
		"KUBECONFIG=" + u.Kubeconfig,
		"HOME=" + u.Home,
		// A short command otherwise spends much of its CPU on collecting garbage.
		"GOGC=400",
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(u.Home, raceLog),
		"PATH=" + u.Home + string(os.PathListSeparator) + filepath.Dir(u.cluster.Kubectl()),
	}, u.Env...)
	return cmd
}
