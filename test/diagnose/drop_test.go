package diagnose

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// dropIn returns the finding ReplicasDropped of a report as "Severity: message", or "".
func dropIn(report inspect.Report) string {
	i := slices.IndexFunc(report.Findings, func(f inspect.Finding) bool { return f.Code == inspect.CodeReplicasDropped })
	if i < 0 {
		return ""
	}
	return string(report.Findings[i].Severity) + ": " + report.Findings[i].Message
}

// wantDrop waits until get, explain and a dump, which has no old versions, all give web a drop that starts with want.
// An empty want stands for none.
func wantDrop(t *testing.T, ns *rig.Namespace, want string) {
	t.Helper()
	rig.Eventually(t, func() error {
		dump := ns.Kubectl("get", "deploy,rs,sts,hpa,events,secrets", "-o", "json", "--show-managed-fields").WantExit(0).Stdout
		for source, report := range map[string]inspect.Report{
			"get":     ns.Reports()[0],
			"explain": ns.Explain("web"),
			"a dump":  ns.WithStdin(dump).Reports("--local", "-f", "-")[0],
		} {
			got := dropIn(report)
			if !strings.HasPrefix(got, want) || want == "" && got != "" {
				return fmt.Errorf("%s has the drop %q, want %q", source, got, want)
			}
		}
		return nil
	})
}

const dropChart = `{apiVersion: apps/v1, kind: {{ .Values.kind | default "Deployment" }}, metadata: {name: web}, spec: {` +
	` {{ if .Values.n }} replicas: {{ .Values.n }}, {{ end }} selector: {matchLabels: {app: web}},` +
	` template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:{{ .Release.Revision }}"}]}}}}`

func TestADropByHelm(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		helm, kind string
		// scaled is a person's count between the two revisions, or 0.
		scaled         int32
		first, second  int32
		severity, says string
	}{
		"a reset":                    {controlplane.Helm3, "Deployment", 6, 2, 2, "Warning", "fell from 6 to 2, by Helm release shop, revision 2"},
		"a reset StatefulSet":        {controlplane.Helm3, "StatefulSet", 6, 2, 2, "Warning", "fell from 6 to 2, by Helm release shop, revision 2"},
		"a lower count":              {controlplane.Helm4, "Deployment", 0, 6, 2, "Info", "fell from 6 to 2, by Helm release shop, revision 2"},
		"a count that Helm 3 clears": {controlplane.Helm3, "Deployment", 0, 4, 0, "Warning", "fell from 4 to 1, by Helm release shop, revision 2"},
		"a count that Helm 4 clears": {controlplane.Helm4, "Deployment", 0, 4, 0, "Warning", "fell from 4 to 1, by Helm release shop, revision 2"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			chart := ns.Chart(dropChart)
			ref := strings.ToLower(test.kind) + "/web"
			deploy := func(replicas int32) {
				values := fmt.Sprintf("kind=%s,n=%d", test.kind, replicas)
				ns.Helm(test.helm, "upgrade", "--install", "shop", chart, "--set", values).WantExit(0)
				ns.WaitReady(ref, max(replicas, 1))
			}
			deploy(test.first)
			if test.scaled > 0 {
				ns.Scale(ref, test.scaled)
				ns.WaitReady(ref, test.scaled)
			}
			want := test.severity + ": " + ref + " " + test.says
			before := ns.Start("watch")
			deploy(test.second)
			wantDrop(t, ns, want)
			for _, watch := range []*rig.Process{before, ns.Start("watch")} {
				watch.WaitOutput(strings.Replace(want, ": ", ": ReplicasDropped: ", 1))
				watch.Signal(os.Interrupt)
				watch.Wait().WantExit(0)
			}
		})
	}
}

func TestADropInStepsLastsUntilTheCountIsBack(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 8)
	for _, count := range []int32{6, 4} {
		ns.Scale("deployment/web", count)
		ns.WaitReady("deployment/web", count)
	}
	wantDrop(t, ns, "Info: deployment/web fell from 8 to 4, by ")
	rig.WantIn(t, ns.Explain("web").Findings[0].Fix, "undo deployment/web --to 8 --dry-run")
	ns.Scale("deployment/web", 5)
	wantDrop(t, ns, "")
}

func TestARecreateIsNoDrop(t *testing.T) {
	ns := cluster.Parallel(t)
	deployment := rig.Deployment("web", 4)
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	ns.Create(deployment)
	ns.WaitRollout("web")
	ns.SetImage("deployment/web", "app:2")
	ns.WaitRollout("web")
	wantDrop(t, ns, "")
}

func TestAnHPAThatLeavesNoRecordMakesNoDrop(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.ApplyDeployment(nil, "--server-side")
	ns.Scale("deployment/web", 6)
	ns.WaitReady("deployment/web", 6)
	ns.Create(rig.LoadedHPA("web", 1, 8, 2))
	ns.WaitReady("deployment/web", 2)
	wantDrop(t, ns, "")
}

func TestACutOfAnHPAsMaximumIsADropByWhoeverCutIt(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	ns.Create(rig.LoadedHPA("web", 1, 8, 6))
	ns.WaitReady("deployment/web", 6)
	ns.Kubectl("patch", "hpa/web", "-p", `{"spec":{"maxReplicas":2}}`).WantExit(0)
	const want = "Info: deployment/web fell from 6 to 2, by kubectl patch"
	wantDrop(t, ns, want)

	// Among many workloads, get reads no autoscaler's old versions.
	for i := range 9 {
		ns.Create(rig.Deployment(fmt.Sprint("worker-", i), 0))
	}
	ns.Kubectl("annotate", "deployments", "--all", "edited=yes").WantExit(0)
	rig.WantIn(t, dropIn(ns.Reports()[0]), want)
}

func TestDropsAmongManyWorkloadsTakeFewRequests(t *testing.T) {
	ns := cluster.Parallel(t)
	const workloads = 12
	for i := range workloads {
		ns.Create(rig.ReplicaSet(fmt.Sprint("web-", i), 2))
	}
	ns.Kubectl("scale", "replicasets", "--all", "--replicas=1").WantExit(0)
	user, proxy := ns.Proxied()
	for _, report := range user.Reports() {
		rig.WantIn(t, dropIn(report), "fell from 2 to 1, by kubectl scale")
	}
	for _, resource := range []string{"replicasets", "events"} {
		requests := proxy.Log(func(r *faultproxy.Request) bool { return r.Resource == resource })
		if len(requests) > workloads/2 {
			t.Errorf("too many requests:\n%v", requests)
		}
	}
}

func TestWhoMayNotReadThePastGetsNoAllClear(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 4)
	ns.Scale("deployment/web", 1)
	ns.WaitRollout("web")
	user := ns.Restricted(rig.Allow("list", "deployments,replicasets,statefulsets,replicationcontrollers,horizontalpodautoscalers,pods"))
	if stderr := user.Do("get").WantExit(0).Stderr; strings.Contains(stderr, "drop") {
		t.Errorf("a plain get warns: %s", stderr)
	}
	user.Do("get --problems").WantExit(0).WantStderr("events could not be read: forbidden, so a drop may not show")

	mayNotWatch := ns.Restricted(rig.Allow("list", viewable))
	mayNotWatch.Do("explain web").WantExit(0).WantStderr("old versions could not be watched: forbidden, so a drop may not show")
}

// dumpOf returns a user of a dump of a namespace, which has no old versions.
func dumpOf(ns *rig.Namespace, resources string) *rig.User {
	return ns.WithStdin(ns.Kubectl("get", resources, "-o", "json", "--show-managed-fields").WantExit(0).Stdout)
}

func TestADeployOverACountOfUnknownOriginGetsNoAllClear(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.ApplyDeployment(new(int32(4)))
	ns.WaitRollout("web")
	ns.ApplyDeployment(new(int32(2)))
	wantDrop(t, ns, "Info: deployment/web fell from 4 to 2, by kubectl apply")
	const leftOut = "Left out 1 workload whose drop is only an Info"
	ns.Do("get --problems -o json").WantExit(0).WantStderr(leftOut)

	dump := dumpOf(ns, "deploy,rs,events")
	dump.Do("get --local -f - --problems --exit-code").WantExit(0).
		WantStderr("it is unknown whether a deploy reset the count of web").WantStderr(leftOut)
	dump.Do("get --local -f - --sort-by .drop.time").WantExit(0).WantStdout("ReplicasDropped")
}
