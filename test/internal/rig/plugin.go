package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const (
	pluginName   = "kubectl-servicescale"
	pluginEnv    = "SERVICESCALE_BINARY"
	raceBuildEnv = "SERVICESCALE_RACE_BINARY"
)

// raceBuild is the plugin that UseRaceBuild has chosen, or empty.
var raceBuild string

// UseRaceBuild has a package's tests run the plugin that SERVICESCALE_RACE_BINARY names, if that
// is set. Call it in the TestMain of a suite whose plugin does much at once.
func UseRaceBuild() { raceBuild = os.Getenv(raceBuildEnv) }

type pluginBuild struct {
	once sync.Once
	path string
	err  error
}

// Plugin returns the path of the plugin that the tests run.
func (c *Cluster) Plugin(t testing.TB) string {
	t.Helper()
	if raceBuild != "" {
		return raceBuild
	}
	return c.PlainPlugin(t)
}

// PlainPlugin returns the path of a plugin without the race detector: the one that
// SERVICESCALE_BINARY names, or else one built from this checkout on first use.
func (c *Cluster) PlainPlugin(t testing.TB) string {
	t.Helper()
	c.plugin.once.Do(func() {
		if path := os.Getenv(pluginEnv); path != "" {
			c.plugin.path, c.plugin.err = filepath.Abs(path)
			return
		}
		// The control plane's folder is removed however the tests end.
		c.plugin.path = filepath.Join(filepath.Dir(c.Kubeconfig()), pluginName)
		c.plugin.err = buildPlugin(c.plugin.path)
	})
	Check(t, c.plugin.err)
	return c.plugin.path
}

func buildPlugin(dest string) error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	dependOnSources(root)
	cmd := exec.Command("go", "build", "-o", dest, "./cmd/"+pluginName)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, out)
	}
	return nil
}

// dependOnSources opens the product's folders, so that a change in them reruns the tests. go test reuses
// a pass until something that the test itself opened has changed, and cannot see what a child process reads.
func dependOnSources(root string) {
	for _, dir := range []string{"cmd", "internal", "pkg"} {
		_ = filepath.WalkDir(filepath.Join(root, dir), func(string, fs.DirEntry, error) error { return nil })
	}
}
