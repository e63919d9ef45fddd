package history_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

func reader(ns *rig.Namespace) *rig.User {
	return ns.Restricted(rig.Allow("get,list,watch", "deployments,replicasets,statefulsets,replicationcontrollers,clonesets,rollouts,"+
		"horizontalpodautoscalers,servicescales,scaledobjects,events,pods"))
}

func TestHistoryGivesWhatAWatchGave(t *testing.T) {
	ns := plane.Namespace(t)
	watch := ns.Start("watch", "-o", "json")
	watch.WaitOutput("Watching ")
	ns.Deploy("web", 1)
	for i := range 20 {
		resize(ns, []string{"pipeline", "kubectl", "failover-tool"}[i%3], 2+(i*2)%5)
		if i == 9 {
			ns.SetImage(web, "app:v2")
			ns.WaitRollout("web")
		}
	}
	resize(ns, "kubectl", 0)
	ns.Kubectl("delete", web).WantExit(0)
	ns.Deploy("web", 3)
	resize(ns, "pipeline", 9)
	watch.WaitOutput(`"to":9,`)
	watch.Signal(os.Interrupt)
	watched := entriesOf(t, watch.Wait())
	watched = slices.DeleteFunc(watched, func(e *history.Entry) bool { return e.Type != history.TypeScaled })
	want := slices.Concat([]string{"Created ?->1 Recorded test"}, counts(watched[:21], managerOf),
		[]string{"Deleted ?->? Unknown", "Created ?->3 Recorded test"}, counts(watched[21:], managerOf))

	for _, args := range [][]string{{"web"}, {}} {
		result := reader(ns).Run(append([]string{"history", "-o", "json"}, args...)...)
		if strings.Contains(result.Stderr, "Changes ") {
			t.Errorf("it has every change, and says otherwise:\n%s", result)
		}
		found := entriesOf(t, result)
		rig.WantEqual(t, "changes", counts(found, managerOf), want)
		for i, e := range slices.DeleteFunc(found, func(e *history.Entry) bool { return e.Type != history.TypeScaled }) {
			// Kubernetes keeps whole seconds, and a controller may be slow to date a scale.
			seen := watched[i].Time
			if e.Source != history.SourceVersions || e.Time.Sub(seen.Time).Abs() > rig.Timeout {
				t.Errorf("%s from %s was seen at %s", render.ChangeLine(e), e.Source, seen)
			}
		}
	}
	ns.Do("history web --summary").WantExit(0).WantStdout("Sizes:         0 to 9", "pipeline (8 changes)", "Short of pods: ")
	ns.Do("history cart").WantExit(2).WantStderr("cart")
	ns.Kubectl("delete", web).WantExit(0)
	ns.Do("history web").WantExit(0).WantStdout("deleted by an unknown writer", "pipeline")
}

// wantLessAndNothingWrong fails unless a history has some but not all of web's changes, none that is
// wrong, and a word on the rest. truth has the counts that web had, in order, and managers who wrote each.
func wantLessAndNothingWrong(t *testing.T, result rig.Result, truth []int, managers map[int]string) {
	t.Helper()
	entries := entriesOf(t, result)
	next, scaled := 1, 0
	for _, e := range entries {
		if e.Type != history.TypeScaled {
			continue
		}
		to := int(*e.To)
		skipped := slices.Index(truth[next:], to)
		hasWrongFrom := skipped >= 0 && e.From != nil && int(*e.From) != truth[next+skipped-1]
		hasWrongWriter := e.Writer.Manager != "" && e.Writer.Manager != managers[to]
		if skipped < 0 || hasWrongFrom || hasWrongWriter {
			t.Fatalf("this did not happen, or not then: %s\n%s", render.ChangeLine(e), result)
		}
		next += skipped + 1
		scaled++
	}
	hasGap := slices.ContainsFunc(entries, func(e *history.Entry) bool { return e.Type == history.TypeGap })
	saysSo := hasGap && strings.Contains(result.Stderr, "may be missing")
	if scaled == 0 || scaled == len(truth)-1 || !saysSo {
		t.Errorf("want some of the %d changes, and a word on the rest:\n%s", len(truth)-1, result)
	}
}

func TestAfterARestartAndOnABusyClusterItGivesLessAndSaysSo(t *testing.T) {
	own := (&rig.Cluster{NoCRDs: true}).Start(t)
	ns := own.Namespace(t)
	ns.Deploy("web", 1)
	truth := []int{1}
	managers := map[int]string{}
	change := func(times int) {
		for range times {
			n := len(truth) + 1
			truth = append(truth, n)
			managers[n] = []string{"pipeline", "kubectl"}[n%2]
			resize(ns, managers[n], n)
		}
	}
	change(14)
	emptied := own.Namespace(t)
	emptied.Deploy("web", 1)
	emptied.Kubectl("delete", web).WantExit(0)
	rig.Check(t, own.RestartAPIServer(t.Context()))
	// etcd has the old versions until it is compacted, every five minutes.
	rig.WantEqual(t, "changes", len(counts(entriesOf(t, ns.Do("history web -o json")), nothingMore)), len(truth))
	emptied.Do("history").WantExit(0).WantStderr("No change", "may be missing")
	rig.Check(t, own.Compact(t.Context()))
	change(2)
	wantLessAndNothingWrong(t, ns.Do("history web -o json"), truth, managers)

	other := own.Namespace(t)
	other.Create(rig.Deployment("noise", 0))
	noise := make(chan error)
	go func() {
		var err error
		for i := 0; i < 400 && err == nil; i++ {
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{"n":"%d"}}}`, i)
			_, err = other.Client.AppsV1().Deployments(other.Name).Patch(t.Context(), "noise", types.MergePatchType, patch, metav1.PatchOptions{})
		}
		noise <- err
	}()
	user, proxy := ns.Proxied()
	wantLessAndNothingWrong(t, user.Do("history -A -o json"), truth, managers)
	rig.Check(t, <-noise)
	for _, request := range proxy.Log(faultproxy.Any) {
		if request.Query.Get("resourceVersionMatch") == "Exact" {
			t.Errorf("it walked back for a whole fleet: %v", request)
		}
	}
}

func TestTheDropAndItsHelmRevisionAreFoundAfterwards(t *testing.T) {
	for _, version := range []string{controlplane.Helm3, controlplane.Helm4} {
		ns := plane.Namespace(t)
		chart := ns.Chart(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: {{ .Values.n }}, selector: {matchLabels: {app: web}}, ` +
			`template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`)
		for _, n := range []string{"n=20", "n=20", "n=3"} {
			ns.Helm(version, "upgrade", "--install", "shop", chart, "--set", n).WantExit(0)
			ns.WaitObserved("web")
		}
		ns.WaitReady(web, 3)
		const writer = "by Helm release shop, revision 3"
		opening, _, _ := strings.Cut(ns.Do("explain web").WantExit(0).WantStdout("--audit-log").Stdout, "\n")
		rig.WantIn(t, opening, "deployment/web fell from 20 to 3, ", writer)
		ns.Do("history").WantExit(0).WantStdout("created by Helm release shop, revision 1", "revision 3")
		ns.Do("history web --summary").WantExit(0).WantStdout("Drop:          20 to 3 at ", "s below 20")
		reader(ns).Do("history web").WantExit(0).WantStdout("Helm release shop").WantStderr("secrets could not be read")

		dump := ns.Kubectl("get", "deploy,rs,events,secrets", "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout
		ns.WithStdin(dump).Do("history --local -f -").WantExit(0).WantStdout("Events", "Helm release shop, revision 3")

		term, err := terminal.Start(ns.Command("watch"), 100, 40)
		rig.Check(t, err)
		t.Cleanup(term.Close)
		rig.Eventually(t, func() error {
			for _, text := range []string{"▼ fell 20→3", "20 -> 3 " + writer + " (before the watch)", "▼"} {
				if shown := term.Screen(); !strings.Contains(shown, text) {
					return fmt.Errorf("no %q on\n%s", text, shown)
				}
			}
			return nil
		})
	}
}

func TestAFightIsKnownAtOnceAndPrintedLinesBeginInThePastOnlyIfAsked(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	for range 3 {
		resize(ns, "scaler", 5)
		resize(ns, "pipeline", 2)
	}
	recording := t.TempDir() + "/watch.jsonl"
	with := ns.Start("watch", "--since", "10m", "--record", recording)
	without := ns.Start("watch")
	ns.Do("explain web").WantExit(0).WantStdout("WritersFighting", "pipeline sets 2 and scaler sets 5")
	with.WaitOutput("WritersFighting")
	without.WaitOutput("Watching ")
	resize(ns, "late", 7)
	for _, p := range []*rig.Process{with, without} {
		p.WaitOutput("2 -> 7")
		p.Signal(os.Interrupt)
	}
	rig.WantEqual(t, "changes with --since", strings.Count(with.Wait().WantExit(0).Stdout, " Scaled "), 7)
	// A drop that still stands is a finding of the present, whenever it came.
	printed := without.Wait().WantExit(0).WantStdout("ReplicasDropped: deployment/web fell from 5 to 2, by pipeline").Stdout
	rig.WantEqual(t, "other lines without", strings.Count(printed, "\n")-strings.Count(printed, "ReplicasDropped"), 1)
	rig.WantEqual(t, "changes replayed", strings.Count(ns.Run("watch", "--replay", recording).WantExit(0).Stdout, " Scaled "), 1)
	rig.WantEqual(t, "changes recorded", len(counts(entriesOf(t, ns.Run("history", "--recording", recording, "-o", "json")), nothingMore)), 8)
	ns.Do("history web --summary").WantExit(0).WantStdout("Fight: ")

	// The fight may be over when a watch begins, and then only its past tells of it.
	lines, err := os.ReadFile(recording)
	rig.Check(t, err)
	onlyPast := slices.DeleteFunc(strings.SplitAfter(string(lines), "\n"), func(line string) bool { return strings.Contains(line, `"type":"Finding"`) })
	ns.WithStdin(strings.Join(onlyPast, "")).Do("history --recording - --summary").WantExit(0).WantStdout("Fight: ")
}

func TestAnIntentHasItsAuthor(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	ns.Do("set web --adopt --intent oncall --at-least 4 --reason queue").WantExit(0)
	rig.WantEqual(t, "author", ns.ServiceScale("web").Spec.Intents["oncall"].Author, "admin")
	ns.WaitObserved("web")
	ns.Do("explain web").WantExit(0).WantStdout("rose from 2 to 4", "by its ServiceScale, for intent oncall, set by admin")
	ns.Kubectl("patch", "servicescale/web", "--type=merge", "-p", `{"spec":{"intents":{"oncall":{"atLeast":7}}}}`).WantExit(0)
	ns.Do("apply web").WantExit(0)
	ns.WaitObserved("web")
	ns.Do("explain web").WantExit(0).WantStdout("rose from 4 to 7", "by its ServiceScale, for intent oncall.")
	ns.Do("unset web --intent oncall").WantExit(0)
	ns.WaitObserved("web")
	ns.WithContexts(ns.Context("east"), ns.DeadContext("west")).Do("history web --contexts east,west").WantExit(2).
		WantStdout("east", "intent oncall set to at least 4 by", "admin", "for the removal of intent oncall").WantStderr("context west")

	// Kubernetes before 1.28 cannot say who is calling.
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("create", "selfsubjectreviews"), faultproxy.Fail(http.StatusNotFound))
	user.Do("set web --intent oncall --at-least 5").WantExit(0)
	rig.WantEqual(t, "author", ns.ServiceScale("web").Spec.Intents["oncall"].Author, "")
}

func TestHistoryWaitsForAWatchCacheThatIsStarting(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Deploy("web", 1)
	resize(ns, "pipeline", 2)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("watch", "deployments").First(1), faultproxy.FailRetryAfter(http.StatusTooManyRequests, 1))

	result := user.Do("history -o json")

	got := strings.Join(counts(entriesOf(t, result), managerOf), ", ")
	rig.WantEqual(t, "changes", got, "Created ?->1 Recorded test, Scaled 1->2 Recorded pipeline")
	if strings.Contains(result.Stdout+result.Stderr, "could not be read") {
		t.Errorf("it gave up:\n%s", result)
	}
}
