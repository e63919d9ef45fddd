package release_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// setUpCompletion follows "completion --help".
func setUpCompletion(t *testing.T, user *rig.User) {
	t.Helper()
	installScript(t, user, "kubectl_complete-servicescale", user.Kubectl("servicescale", "completion").WantExit(0).Stdout)
}

// tab asks kubectl what a shell does when tab is pressed at the end of a line.
func tab(t *testing.T, user *rig.User, line string) (words []string, directive cobra.ShellCompDirective) {
	t.Helper()
	result := user.Kubectl(append([]string{"__complete", "servicescale"}, strings.Split(line, " ")...)...).WantExit(0)
	for line := range strings.Lines(result.Stderr) {
		// These two come from cobra and kubectl, and the shells' scripts drop them.
		if !strings.HasPrefix(line, "Completion ended with directive") && !strings.HasPrefix(line, "[Debug] ") {
			t.Errorf("completion is not quiet:\n%s", result)
		}
	}
	for line := range strings.Lines(result.Stdout) {
		if _, err := fmt.Sscanf(line, ":%d", &directive); err != nil {
			word, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
			words = append(words, word)
		}
	}
	return words, directive
}

func TestCompletionThroughKubectl(t *testing.T) {
	t.Parallel()
	ns := plane.NamespaceNamed(t, "tab-shop")
	other := plane.NamespaceNamed(t, "tab-search")
	ns.Deploy("web", 1)
	ns.Create(rig.Deployment("worker", 1), rig.StatefulSet("db", 1), rig.ReplicaSet("bare", 1), rig.Rollout("canary", 1))
	other.Create(rig.Deployment("index", 1))
	ns.Run("adopt", "web", "worker").WantExit(0)
	ns.Run("set", "web", "--intent", "failover-west", "--percent", "200").WantExit(0)
	user := ns.WithContexts(ns.Context("east"), other.Context("west"))
	setUpCompletion(t, user)

	const noFiles, files, unfinished = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	for _, tc := range []struct {
		line, want string
		directive  cobra.ShellCompDirective
	}{
		{"hea", "heal", noFiles},
		{"help expl", "explain", noFiles},
		{"get ", "canary db web worker", noFiles},
		{"get web w", "worker", noFiles},
		{"explain web ", "", noFiles},
		{"explain dep", "deployment/", unfinished},
		{"explain deploy/w", "deploy/web deploy/worker", noFiles},
		{"explain sts ", "db", noFiles},
		{"get rs/", "rs/bare", noFiles},
		{"get nonsense/", "", noFiles},
		{"get -n tab-search ", "index", noFiles},
		{"get -A ind", "index", noFiles},
		{"get --context west ", "index", noFiles},
		{"get --contexts w* ", "index", noFiles},
		{"get --local -f dump.yaml ", "", noFiles},
		{"unset web --intent ", "failover-west steady", noFiles},
		{"unset deploy/worker --intent ", "steady", noFiles},
		{"unset --all --intent f", "failover-west", noFiles},
		{"intents wo", "worker", noFiles},
		{"intents --intent f", "failover-west", noFiles},
		{"unset --contexts w* ", "index", noFiles},
		{"get -n tab-", "tab-search tab-shop", noFiles},
		{"get --context ", "east west", noFiles},
		{"get --contexts east,", "east,west", noFiles},
		{"heal --dry-run=", "client none server", noFiles},
		{"controller --heal ", "adopted all none", noFiles},
		{"controller --log-format j", "json", noFiles},
		{"failback ", "west", noFiles},
		{"failback west ", "", noFiles},
		{"failover ", "", files},
		{"get -o j", "json jsonpath=", noFiles},
		{"get -o go", "go-template=", unfinished},
		{"version -o ", "json yaml", noFiles},
		{"set web --replicas ", "", noFiles},
		{"get -f ", "", files},
	} {
		// On a busy machine, completion may give up before the cluster answers.
		rig.Eventually(t, func() error {
			if words, directive := tab(t, user, tc.line); !slices.Equal(words, strings.Fields(tc.want)) || directive != tc.directive {
				return fmt.Errorf("%q completes to %q with directive %d, want %q with %d", tc.line, words, directive, tc.want, tc.directive)
			}
			return nil
		})
	}
}

func TestCompletionGivesUpQuietly(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	user := ns.WithContexts(ns.DeadContext("dead"), ns.SilentContext("silent"))
	setUpCompletion(t, user)
	// With no timeout on requests, only completion's own can end these.
	for _, line := range []string{"get ", "get --context silent ", "get --context silent -n ", "get --context missing "} {
		if words, directive := tab(t, user, "--request-timeout=0 "+line); len(words) > 0 || directive != cobra.ShellCompDirectiveNoFileComp {
			t.Errorf("%q completes to %q with directive %d", line, words, directive)
		}
	}
}

func TestCompletionOffersWhatMayBeRead(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Create(rig.Deployment("web", 1), rig.StatefulSet("db", 1))
	user := ns.Restricted(rig.Allow("list", "deployments"))
	setUpCompletion(t, user)
	rig.Eventually(t, func() error {
		if words, _ := tab(t, user, "get "); !slices.Equal(words, []string{"web"}) {
			return fmt.Errorf("got %q, want only web", words)
		}
		return nil
	})
}

func TestCompletionOfALocalLineAsksNoCluster(t *testing.T) {
	t.Parallel()
	user, proxy := plane.Namespace(t).Proxied()
	user.Run("__complete", "get", "--local", "-f", "dump.yaml", "").WantExit(0)
	if requests := proxy.Log(faultproxy.Any); len(requests) > 0 {
		t.Errorf("got requests: %v", requests)
	}
}
