package autoscaled

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// resizesIn describes each Scaled and Bounds among some JSON lines.
func resizesIn(t *testing.T, result rig.Result) (lines []string) {
	t.Helper()
	for line := range strings.Lines(result.WantExit(0).Stdout) {
		var e history.Entry
		rig.Check(t, json.Unmarshal([]byte(line), &e))
		if e.Type == history.TypeScaled || e.Type == history.TypeBounds {
			// On a busy machine a write may have only a range of times.
			e.Since = history.Time{}
			lines = append(lines, render.DescribeChange(&e))
		}
	}
	return lines
}

// waitForRescale waits until the HPA of web has reported, in its status and in an Event, that it scaled to a count.
func waitForRescale(t *testing.T, ns *rig.Namespace, to int32) {
	t.Helper()
	ns.WaitReady(web, to)
	rig.Eventually(t, func() error {
		events := ns.Kubectl("get", "events", "--field-selector=reason=SuccessfulRescale").Stdout
		if hpaOf(ns, "web").Status.DesiredReplicas != to || !strings.Contains(events, fmt.Sprintf("New size: %d;", to)) {
			return errNotYet
		}
		return nil
	})
}

// withoutOldVersions returns a user for whom the API server has neither a watch cache nor etcd's history.
func withoutOldVersions(ns *rig.Namespace) *rig.User {
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.Match(func(r *faultproxy.Request) bool {
		return r.Verb == "watch" || r.Query.Get("resourceVersionMatch") == "Exact"
	}), faultproxy.Fail(http.StatusGone))
	return user
}

func patchBounds(ns *rig.Namespace, ref, spec string, flags ...string) {
	ns.Kubectl(append([]string{"patch", ref, "--type=merge", "-p", `{"spec":` + spec + `}`}, flags...)...).WantExit(0)
}

func TestACountThatFollowsFromMovedBoundsIsTheMovers(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 8), rig.LoadedHPA("web", 2, 10, 8))
	ns.WaitReady(web, 8)
	recording := t.TempDir() + "/watch.jsonl"
	watch := ns.Start("watch", "-o", "json", "--record", recording)
	watch.WaitOutput("Watching ")

	patchBounds(ns, "hpa/web", `{"maxReplicas":3}`)
	waitForRescale(t, ns, 3)
	const cut = "8 -> 3 by kubectl patch, through HPA web (maximum 10 -> 3)"
	ns.Do("get web").WantExit(0).WantStdout("kubectl patch through HPA web")
	ns.Do("explain web").WantExit(0).WantStdout("fell from 8 to 3", "Last writer: kubectl patch, through HPA web")
	rig.WantEqual(t, "changes with no old versions", resizesIn(t, withoutOldVersions(ns).Do("history web -o json")), []string{
		"HPA web maximum set to 3 by kubectl patch", "8 -> 3 by kubectl patch, through HPA web (maximum set to 3)",
	})

	patchBounds(ns, "hpa/web", `{"minReplicas":9,"maxReplicas":12}`, "--field-manager=pipeline")
	waitForRescale(t, ns, 9)
	rig.WantEqual(t, "the last writer", ns.Explain("web").LastWriter.Manager, "pipeline")
	setLoad(t, ns, 2)
	waitForRescale(t, ns, 12)
	rig.WantEqual(t, "the last writer", ns.Explain("web").LastWriter.Name, "HPA web")

	watch.WaitOutput(`"from":9,"to":12`)
	watch.Signal(os.Interrupt)
	want := []string{
		"HPA web maximum 10 -> 3 by kubectl patch",
		cut,
		"HPA web minimum 2 -> 9 and maximum 3 -> 12 by pipeline",
		"3 -> 9 by pipeline, through HPA web (minimum 2 -> 9 and maximum 3 -> 12)",
		"9 -> 12 by HPA web",
	}
	rig.WantEqual(t, "changes watched", resizesIn(t, watch.Wait()), want)
	rig.WantEqual(t, "changes recorded", resizesIn(t, ns.Run("history", "hpa", "web", "--recording", recording, "-o", "json")), want)
	rig.WantEqual(t, "changes found", resizesIn(t, ns.Do("history web -o json")), want)
}

func TestTheWriterOfAScaledObjectCountsAndNotKEDA(t *testing.T) {
	ns := underKEDA(t, 8, "maxReplicaCount: 10")
	createKEDAsHPA(ns, 1, 10)
	ns.WaitReady(web, 8)
	patchBounds(ns, scaledObject, `{"maxReplicaCount":3}`)
	patchBounds(ns, "hpa/web", `{"maxReplicas":3}`, "--field-manager=keda")
	waitForRescale(t, ns, 3)

	rig.WantEqual(t, "changes", resizesIn(t, ns.Do("history web -o json")), []string{
		"KEDA ScaledObject web maximum 10 -> 3 by kubectl patch",
		"8 -> 3 by kubectl patch, through KEDA ScaledObject web (maximum 10 -> 3)",
	})
	ns.Do("get web").WantExit(0).WantStdout("kubectl patch through KEDA ScaledObject web")
}

func TestHelmsRecordsHaveTheEarlierBounds(t *testing.T) {
	t.Parallel()
	for _, version := range []string{controlplane.Helm3, controlplane.Helm4} {
		t.Run(version, func(t *testing.T) {
			ns := cluster.Parallel(t)
			chart := ns.Chart(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, ` +
				`template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}` + "\n---\n" +
				`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {minReplicas: {{ .Values.n }}, ` +
				`maxReplicas: {{ .Values.n }}, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
			ns.Helm(version, "install", "shop", chart, "--set", "n=8").WantExit(0)
			waitForRescale(t, ns, 8)
			ns.Helm(version, "upgrade", "shop", chart, "--set", "n=3").WantExit(0)
			waitForRescale(t, ns, 3)

			const by = "by Helm release shop, revision 2"
			const moved = "minimum 8 -> 3 and maximum 8 -> 3"
			want := []string{"1 -> 8 by HPA web", "HPA web " + moved + " " + by, "8 -> 3 " + by + ", through HPA web (" + moved + ")"}
			rig.WantEqual(t, "changes", resizesIn(t, ns.Do("history web -o json")), want)
			for _, flags := range [][]string{{"--show-managed-fields"}, nil} {
				dump := ns.Kubectl(append([]string{"get", "deploy,rs,hpa,events,secrets", "-o", "yaml"}, flags...)...).WantExit(0).Stdout
				ns.WithStdin(dump).Do("history --local -f -").WantExit(0).WantStdout("revision 2, through HPA web (" + moved + ")")
			}
			withoutOldVersions(ns).Do("explain web -o json").WantExit(0).WantStdout(`"max": 8`)
		})
	}
}

func TestBoundsThatAnIntentMovedAreTheIntentsAndEndByItsExpiry(t *testing.T) {
	ns := adopted(t, 2)
	startController(t, ns)
	ns.Do("set web --intent oncall --at-least 5 --for 1h").WantExit(0)
	ns.Do("set web --intent oncall --at-least 5 --for 3s").WantExit(0)
	rig.Eventually(t, func() error { return checkBounds(ns, 2, 6) })

	changes := resizesIn(t, ns.Do("history web -o json"))
	rig.WantEqual(t, "changes", len(changes), 3)
	rig.WantEqual(t, "the floor", changes[0], "HPA web minimum 2 -> 5 by its ServiceScale, for intent oncall, set by admin")
	rig.WantIn(t, changes[1], "2 -> 5 by its ServiceScale", "for intent oncall")
	rig.WantEqual(t, "its end", changes[2], "HPA web minimum 5 -> 2 by its ServiceScale, for the expiry of intent oncall")
}

func TestThePluginKnowsItsOwnWritesOnceItsIntentsHaveEnded(t *testing.T) {
	ns := adopted(t, 4)
	watch := ns.Start("watch", "-o", "json")
	watch.WaitOutput("Watching ")
	ns.Do("set web --intent migration --at-most 0 --wait").WantExit(0)
	ns.Do("unset web --intent migration --wait").WantExit(0)
	watch.WaitOutput(`"from":0,"to":4`)
	watch.Signal(os.Interrupt)
	rig.WantEqual(t, "changes watched", resizesIn(t, watch.Wait()), []string{
		"4 -> 0 by its ServiceScale (inferred)", "0 -> 4 by its ServiceScale (inferred)",
	})
	ns.Do("history web").WantExit(0).WantStdout("for the removal of intent migration")
	ns.Do("explain web").WantExit(0).WantStdout("Last writer: its ServiceScale (inferred")

	ns.Create(rig.Deployment("api", 1))
	ns.Do("set api --adopt --intent oncall --at-least 4 --wait").WantExit(0)
	ns.Do("unset api --intent oncall --wait").WantExit(0)
	ns.Do("get api").WantExit(0).WantStdout("its ServiceScale (inferred)")
	ns.Do("release api").WantExit(0)
	ns.Do("explain api").WantExit(0).WantStdout("probably by its ServiceScale")
	ns.Scale("deployment/api", 2)
	rig.WantEqual(t, "the writer of a later scale", ns.Explain("api").LastWriter.Name, "")
}
