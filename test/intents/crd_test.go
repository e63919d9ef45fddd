package intents

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const (
	crd       = "crd/" + install.CRDName
	crdPlural = "customresourcedefinitions"
)

// withoutCRD starts a parallel test on a server of its own.
func withoutCRD(t *testing.T) *rig.Namespace {
	t.Helper()
	t.Parallel()
	options := controlplane.Options{NoControllers: true, NoMutatingPolicies: true}
	return (&rig.Cluster{NoCRDs: true, Options: options}).Start(t).Namespace(t)
}

// heldAt runs a command, and lets meanwhile act before the server sees a request.
func heldAt(t *testing.T, ns *rig.Namespace, match faultproxy.Match, line string, meanwhile func(*faultproxy.Proxy)) rig.Result {
	t.Helper()
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(match, gate.HoldRequest)
	process := user.Begin(line)
	rig.Receive(t, gate.Arrived())
	meanwhile(proxy)
	gate.Release()
	return process.Wait()
}

// createScale allows for a CRD that is not served yet, or not in its latest form.
func createScale(t *testing.T, ns *rig.Namespace, text string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if result := ns.WithStdin(text).Kubectl("create", "--validate=strict", "-f", "-"); result.ExitCode != 0 {
			return errors.New(result.Stderr)
		}
		return nil
	})
}

func TestInstallNeverDowngradesTheCRD(t *testing.T) {
	ns := withoutCRD(t)
	const suspend = "              suspend:\n"
	newer := strings.Replace(install.CRD, suspend, "              later: {type: string}\n"+suspend, 1)
	upgrade := func(*faultproxy.Proxy) { ns.Apply(newer, "--server-side", "--force-conflicts") }
	wantRefused := func(result rig.Result) {
		t.Helper()
		result.WantExit(2).WantStderr("the field spec.later", "upgrade the plugin")
		kubectl(ns, "get -o yaml "+crd).WantExit(0).WantStdout("later:")
	}

	// A later release gets in between the check and the write, of a new CRD and of an old one.
	wantRefused(heldAt(t, ns, faultproxy.Writes, "install", upgrade))
	ns.Apply(strings.Replace(install.CRD, "maxProperties: 32", "maxProperties: 16", 1), "--server-side", "--force-conflicts")
	ns.Do("install").WantExit(0).WantStdout("configured")
	wantRefused(heldAt(t, ns, faultproxy.Writes, "install", upgrade))

	createScale(t, ns, manifest("web", "later: kept"))
	user, proxy := ns.Proxied()
	for _, line := range []string{"install", "install --dry-run=server", "install --image registry.example/servicescale:v1"} {
		wantRefused(user.Do(line))
	}
	wantRefused(user.Run("install", "--image", "registry.example/servicescale:v1", "--"))
	rig.WantNoWrites(t, proxy)
	kubectl(ns, "get servicescale/web -o yaml").WantExit(0).WantStdout("later: kept")
}

func TestACRDOfAnotherVersionIsNeitherReplacedNorTakenForUnused(t *testing.T) {
	ns := withoutCRD(t)
	ns.Apply(strings.Replace(install.CRD, "name: v1alpha1", "name: v1", 1), "--server-side")
	createScale(t, ns, strings.Replace(manifest("web", ""), "v1alpha1", "v1", 1))
	user, proxy := ns.Proxied()
	user.Do("install").WantExit(2).WantStderr("version v1", "upgrade the plugin")
	user.Do("uninstall").WantExit(2).WantStderr(ns.Name+"/web", "release --all -A --dry-run")
	rig.WantNoWrites(t, proxy)
}

func TestUninstallNeverDeletesAServiceScaleInSilence(t *testing.T) {
	ns := withoutCRD(t)
	deletion := faultproxy.On("delete", crdPlural)
	watches := faultproxy.On("watch", "servicescales")
	reinstall := func() { ns.Do("install").WantExit(0).WantStdout("created") }

	// Created while the controller is being removed, it stops the uninstall.
	reinstall()
	heldAt(t, ns, faultproxy.On("list", "deployments"), "uninstall", func(*faultproxy.Proxy) { createScale(t, ns, manifest("web", "")) }).
		WantExit(2).WantStderr("would delete", ns.Name+"/web")
	remove(t, ns, "servicescale/web")

	// After the last check, it is printed as it last was.
	for _, moment := range []faultproxy.Match{watches, deletion} {
		var want map[string]any
		result := heldAt(t, ns, moment, "uninstall", func(*faultproxy.Proxy) {
			createScale(t, ns, manifest("other", ""))
			createScale(t, ns, manifest("web", `maxReplicas: 9, intents: {steady: {replicas: 5, reason: "no\e[2J\u202e\n"}}`))
			ns.Patch("servicescale/web", `{"metadata":{"labels":{"tier":"1"}},"spec":{"intents":{"event":{"atLeast":7}}}}`)
			want = labelsAndSpec(t, ns)
		}).WantExit(2).WantStderr(ns.Name+"/other and "+ns.Name+"/web", "created after the check")
		if strings.ContainsAny(result.Stdout, "\x1b\u202e") {
			t.Errorf("control characters reached the terminal: %q", result.Stdout)
		}
		reinstall()
		_, saved, _ := strings.Cut(result.Stdout, " deleted\n")
		ns.Apply(saved)
		if diff := cmp.Diff(want, labelsAndSpec(t, ns)); diff != "" {
			t.Errorf("the restored ServiceScale (-want +got):\n%s", diff)
		}
		remove(t, ns, "servicescale/web")
		remove(t, ns, "servicescale/other")
	}

	// With no watch it deletes nothing.
	user, proxy := ns.Proxied()
	unhook := proxy.Hook(watches, faultproxy.Fail(http.StatusForbidden))
	user.Do("uninstall").WantExit(2).WantStderr("the CRD was not deleted")
	rig.WantNoWrites(t, proxy)
	unhook()

	// With a broken one it gives no all-clear.
	for _, end := range []func(*faultproxy.Proxy, faultproxy.Match) int{(*faultproxy.Proxy).CutWatches, (*faultproxy.Proxy).ExpireWatches} {
		heldAt(t, ns, deletion, "uninstall", func(proxy *faultproxy.Proxy) { end(proxy, watches) }).
			WantExit(2).WantStderr("cannot tell whether a ServiceScale")
		kubectl(ns, "delete --ignore-not-found "+crd).WantExit(0)
		reinstall()
	}

	// A lost reply changes nothing, and success means that the CRD is gone.
	proxy.Hook(deletion.First(1), faultproxy.DropReply)
	user.Do("uninstall").WantExit(0).WantStdout("deleted")
	kubectl(ns, "get "+crd).WantExit(1).WantStderr("NotFound")
}

func labelsAndSpec(t *testing.T, ns *rig.Namespace) map[string]any {
	t.Helper()
	scale, err := ns.Resource("servicescale").Get(t.Context(), "web", metav1.GetOptions{})
	rig.Check(t, err)
	return map[string]any{"labels": scale.GetLabels(), "spec": scale.Object["spec"]}
}
