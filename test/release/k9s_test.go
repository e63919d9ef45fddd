package release_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// k9sCommand is what k9s would run for a key pressed on deployment/web, while
// it shows a context that is not the kubeconfig's current one.
func k9sCommand(t *testing.T, ns *rig.Namespace, name string) *exec.Cmd {
	t.Helper()
	data, err := os.ReadFile(checkout + "/k9s/plugins.yaml")
	rig.Check(t, err)
	var file struct {
		Plugins map[string]struct {
			ShortCut, Description, Command string
			Scopes, Args                   []string
			Background                     bool
		}
	}
	rig.Check(t, yaml.UnmarshalStrict(data, &file))

	const context = "prod east; $HOME"
	shown := ns.Context(context)
	shown.Namespace = "default"
	user := ns.WithContexts(ns.DeadContext("current"), shown)
	cat, err := exec.LookPath("cat")
	rig.Check(t, err)
	sh, err := exec.LookPath("sh")
	rig.Check(t, err)
	for link, target := range map[string]string{"kubectl": plane.Kubectl(), "kubectl-servicescale": plane.Plugin(t), "sh": sh} {
		rig.Check(t, os.Symlink(target, filepath.Join(user.Home, link)))
	}
	installScript(t, user, "less", "#!/bin/sh\nexec "+cat+"\n")

	plugin := file.Plugins[name]
	selected := strings.NewReplacer("$RESOURCE_NAME", "deployments", "$NAMESPACE", ns.Name, "$NAME", "web", "$CONTEXT", context)
	cmd := exec.CommandContext(t.Context(), filepath.Join(user.Home, plugin.Command))
	for _, arg := range plugin.Args {
		cmd.Args = append(cmd.Args, selected.Replace(arg))
	}
	cmd.Env = []string{"PATH=" + user.Home, "HOME=" + user.Home, "KUBECONFIG=" + user.Kubeconfig}
	return cmd
}

func TestK9sKeys(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Stuck("web")
	const finding = "ReplicaSetAnnotationDrift"
	wantIn(t, output(t, k9sCommand(t, ns, "servicescale-explain")), "deployment/web", finding)

	watch := k9sCommand(t, ns, "servicescale-watch")
	watch.Stderr = t.Output()
	stdout, err := watch.StdoutPipe()
	rig.Check(t, err)
	rig.Check(t, watch.Start())
	t.Cleanup(func() { _ = watch.Wait() }) // the test's context has ended it
	first := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		first <- line
	}()
	wantIn(t, rig.Receive(t, first), "web")
}
