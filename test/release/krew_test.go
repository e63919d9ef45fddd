package release_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/version"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestKrewInstalledPluginHeals(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Stuck("web")
	user, proxy := ns.Proxied()
	root := filepath.Join(user.Home, ".krew")
	user.Env = []string{"PATH=" + filepath.Join(root, "bin")}
	servicescale := func(args ...string) string {
		return atHome(t, user, plane.Kubectl(), append([]string{"servicescale"}, args...)...)
	}

	// Not "make krew-install", which would rebuild the binary under the other tests.
	install := func() { inCheckout(t, []string{"KREW_ROOT=" + root}, "hack/krew-install", plane.Plugin(t)) }
	install()
	var build version.Info
	rig.Check(t, json.Unmarshal([]byte(servicescale("version", "-o", "json")), &build))
	store := filepath.Join(root, "store", "servicescale", build.Version)
	rig.Check(t, os.Remove(filepath.Join(store, "LICENSE")))
	rig.Check(t, os.WriteFile(filepath.Join(root, "bin", "kubectl_complete-servicescale"), nil, 0o600))
	install()
	if _, err := os.Stat(filepath.Join(store, "LICENSE")); err != nil {
		t.Errorf("a second install did not replace the first: %v", err)
	}

	wantIn(t, servicescale("heal", "--dry-run"), "web", "Stuck")
	if writes := proxy.Log(faultproxy.Writes); len(writes) > 0 {
		t.Fatalf("the dry run wrote: %v", writes)
	}
	wantIn(t, servicescale("heal", "web", "-o", "json"), `"outcome": "Healed"`)
	ns.WaitRollout("web")

	// A kind that is not built in is looked up by another client.
	ns.Create(rig.Widget("gadget", 1))
	servicescale("get", "widget/gadget")
	agent := "kubectl-servicescale/" + build.Version + " (" + runtime.GOOS + "/" + runtime.GOARCH + ")"
	for _, request := range proxy.Log(faultproxy.Any) {
		if got := request.Header.Get("User-Agent"); got != agent {
			t.Errorf("%s %s came from %q, want %q", request.Method, request.Path, got, agent)
		}
	}
}

// The archives are stand-ins, since compiling for six platforms takes minutes;
// "make snapshot" installs the real ones.
func TestManifestIsValidForEveryPlatform(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, platform := range []string{"linux_%.tar.gz", "darwin_%.tar.gz", "windows_%.zip"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name := "kubectl-servicescale_v1.2.3_" + strings.Replace(platform, "%", arch, 1)
			rig.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
		}
	}
	manifest := inCheckout(t, nil, "go", "run", "./hack/krewmanifest", "krew/servicescale.yaml.tmpl", dir)
	if got := strings.Count(manifest, "selector:"); got != 6 {
		t.Errorf("got %d platforms in\n%s", got, manifest)
	}
	path := filepath.Join(dir, "servicescale.yaml")
	rig.Check(t, os.WriteFile(path, []byte(manifest), 0o600))
	inCheckout(t, nil, "hack/tool", "validate-krew-manifest", "-manifest", path, "-skip-install")
}
