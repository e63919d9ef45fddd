package safety

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// pasteNowAndLater holds suggested commands to their rule. At once, only one with
// a precondition may write. Once the workload has been resized, and then stopped, none may.
func pasteNowAndLater(t *testing.T, ns *rig.Namespace, commands []string) {
	t.Helper()
	user, proxy := ns.Proxied()
	user.Env = []string{"KUBE_EDITOR=/bin/true"}
	paste := func(command string, mayWrite bool) rig.Result {
		proxy.ResetLog()
		result := user.Paste(command)
		for _, write := range proxy.Log(faultproxy.Writes) {
			// A delete has its options in the body.
			isDryRun := write.Query.Has("dryRun") || bytes.Contains(write.Body, []byte(`"dryRun":["All"]`))
			if !mayWrite && !isDryRun && write.Status < http.StatusBadRequest {
				t.Errorf("%s wrote:\n%s", command, proxy.Log(faultproxy.Writes))
			}
		}
		return result
	}
	for _, command := range commands {
		// Exit 1 is the plugin's answer no. Anything else means that the command does not work.
		result := paste(command, strings.Contains(command, "--current-replicas"))
		if result.ExitCode != 1 || !strings.HasPrefix(command, "kubectl servicescale") {
			result.WantExit(0)
		}
	}
	if _, err := ns.Resource("deployment").Get(t.Context(), "web", metav1.GetOptions{}); err != nil {
		return
	}
	for _, count := range []int32{3, 0} {
		ns.Scale(web, count)
		for _, command := range commands {
			paste(command, false)
		}
	}
}

// suggestion matches to the end of a line, where each command stands.
var suggestion = regexp.MustCompile(`(?m)(?::|^ *) (kubectl (?:servicescale|scale|get) .*)$`)

func TestHintsAreSafeToPaste(t *testing.T) {
	scaledByHand := func(count int32) func(*testing.T, *rig.Namespace) {
		return func(_ *testing.T, ns *rig.Namespace) {
			stateSteady(ns, 2)
			ns.Scale(web, count)
		}
	}
	stuck := func(_ *testing.T, ns *rig.Namespace) {
		ns.StuckRecreate("web")
		ns.Do("adopt web").WantExit(0)
	}
	for name, test := range map[string]struct {
		stage func(*testing.T, *rig.Namespace)
		line  string
	}{
		"not adopted":             {func(_ *testing.T, ns *rig.Namespace) { ns.Deploy("web", 2) }, "unset web --intent pin"},
		"not found":               {withSpec(`{}`), "explain wbe"},
		"a baseline is left":      {func(_ *testing.T, ns *rig.Namespace) { stateSteady(ns, 2); ns.Create(rig.LoadedHPA("web", 1, 5, 2)) }, "adopt web --autoscaler --yes"},
		"a shrink is withheld":    {scaledByHand(4), "set web --pin 1"},
		"a start is withheld":     {scaledByHand(0), "apply web"},
		"a resize is withheld":    {stuck, "set web --pin 4"},
		"a repair is withheld":    {stuck, "heal web"},
		"suspending":              {withSpec(`{}`), "suspend web"},
		"suspended":               {withSpec(`{"suspend":true}`), "set web --pin 0"},
		"nothing reconciles":      {withSpec(`{"intents":{"steady":{"replicas":0}}}`), "wait web --timeout 0"},
		"no controller":           {withSpec(`{}`), "set web --pin 0 --reconcile=false"},
		"a release in a failover": {func(_ *testing.T, ns *rig.Namespace) { adopt(ns, 2); ns.Do("set web --pin 1").WantExit(0) }, "release web"},
		"a release of one of two": {func(_ *testing.T, ns *rig.Namespace) { adopt(ns, 2); ns.Apply(serviceScale("web2", "web")) }, "release web"},
		"an Event":                {scaledByHand(0), "apply web --overwrite"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			test.stage(t, ns)
			result := ns.Do(test.line)
			output := result.Stdout + result.Stderr
			if name == "an Event" {
				output = ns.WaitEvent("Deployment", "ForeignWrite").Message
			}
			var commands []string
			for _, match := range suggestion.FindAllStringSubmatch(output, -1) {
				commands = append(commands, match[1])
			}
			if len(commands) == 0 {
				t.Fatalf("nothing is suggested:\n%s", result)
			}
			pasteNowAndLater(t, ns, commands)
		})
	}
}
