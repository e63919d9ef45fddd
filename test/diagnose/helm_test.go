package diagnose

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const chart = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  {{- if .Values.live }}
  replicas: {{ dig "spec" "replicas" 2 (lookup "apps/v1" "Deployment" .Release.Namespace "web") }}
  {{- else if .Values.replicas }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:v1"}]}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: {{ .Values.password }}}
`

const viewable = "deployments,replicasets,statefulsets,replicationcontrollers,clonesets,rollouts," +
	"horizontalpodautoscalers,scaledobjects,servicescales,cronscalers,events,pods"

const password = "hunter2-0f3a"

// eachHelm gives a test the upgrade command of Helm 3, and of Helm 4.
func eachHelm(t *testing.T, template string, test func(t *testing.T, ns *rig.Namespace, isHelm4 bool, upgrade func(values string) rig.Result)) {
	t.Parallel()
	for _, version := range []string{controlplane.Helm3, controlplane.Helm4} {
		t.Run(version, func(t *testing.T) {
			ns := cluster.Parallel(t)
			dir := ns.Chart(template)
			test(t, ns, version == controlplane.Helm4, func(values string) rig.Result {
				return ns.Helm(version, "upgrade", "--install", "shop", dir, "--disable-openapi-validation", "--set", "password="+password+","+values)
			})
		})
	}
}

// plainChart has no lookup anywhere.
var plainChart = regexp.MustCompile(`(?s)if \.Values\.live .*else `).ReplaceAllString(chart, "")

func TestWhatExplainSaysOfTheNextUpgradeComesTrue(t *testing.T) {
	eachHelm(t, plainChart, func(t *testing.T, ns *rig.Namespace, isHelm4 bool, upgrade func(string) rig.Result) {
		upgrade("replicas=2").WantExit(0)
		ns.Run("explain", "web").WantExit(0).WantStdout("None.", "Helm release shop  2  in its chart (revision 1")
		ns.Scale("deployment/web", 3)
		finding := ns.Explain("web").Findings[0]
		rig.WantEqual(t, "code", finding.Code, inspect.CodeManifestDiffers)
		if !isHelm4 {
			rig.WantIn(t, finding.Message, "The next upgrade sets it back to 2")
			upgrade("replicas=2").WantExit(0)
			ns.WantReplicas("deployment/web", 2)
			return
		}
		rig.WantIn(t, finding.Message, "The next upgrade fails with a conflict")
		upgrade("replicas=2").WantExit(1)
		ns.Create(rig.LoadedHPA("web", 3, 3, 3))
		ns.Run("explain", "web").WantExit(0).WantStdout("ManifestFightsAutoscaler", "Revision 2 failed with a conflict with test", "Another writer owns the count, so it stays", "server-side, failed")
		upgrade("replicas=0").WantExit(0)
		ns.WantReplicas("deployment/web", 3)
		ns.Run("explain", "web").WantExit(0).WantStdout("None.", "leaves replicas out (revision 3")
	})
}

func TestAnUpgradeThatClearedTheCount(t *testing.T) {
	eachHelm(t, plainChart, func(t *testing.T, ns *rig.Namespace, isServerSide bool, upgrade func(string) rig.Result) {
		upgrade("replicas=3").WantExit(0)
		// managedFields have whole seconds, and would show an upgrade in the second of the install as that install.
		time.Sleep(time.Second)
		upgrade("replicas=0").WantExit(0)
		ns.WaitReady("deployment/web", 1)
		const cleared = "the default, since revision 2 of Helm release shop took replicas out"
		user, proxy := ns.Proxied()
		outputs := []rig.Result{user.Run("explain", "web").WantStdout(cleared), user.Run("explain", "web", "-o", "json").WantStdout(cleared)}
		for _, read := range proxy.Log(faultproxy.On("*", "secrets")) {
			rig.WantIn(t, read.Query.Get("labelSelector"), "owner=helm", "name in (shop)")
		}
		dump := ns.WithStdin(ns.Kubectl("get", "deploy,rs,secrets", "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout)
		for _, result := range append(outputs, dump.Run("explain", "web", "--local", "-f", "-").WantStdout(cleared)) {
			// A record starts with gzip's header in base64.
			if all := result.WantExit(0).String(); strings.Contains(all, password) || strings.Contains(all, "H4sI") {
				t.Errorf("a secret is in:\n%s", all)
			}
		}

		reader := ns.Restricted(rig.Allow("list,watch", viewable))
		// A server-side apply that takes the field out leaves it with no owner, which shows that without the record.
		chart := "may or may not set replicas"
		finding := "only Helm's records, which were not read, show"
		if isServerSide {
			chart = "its chart leaves replicas out"
			finding = "Warning: ReplicasDropped"
		}
		explained := reader.Run("explain", "web").WantExit(0).WantStdout(finding, chart)
		rig.WantEqual(t, "warnings without Secrets", explained.Stderr, "")
		for _, gap := range reader.Explain("web").Unread {
			if !gap.IsOfEvidence() {
				t.Errorf("the lack of Secrets makes the answer partial: %+v", gap)
			}
		}
		if !isServerSide {
			reader.Do("get --problems").WantExit(0).WantStderr("it is unknown whether an upgrade reset the count of web")
		}
	})
}

func TestGetReadsOnlyTheReleasesThatAFindingDependsOn(t *testing.T) {
	ns := cluster.Parallel(t)
	for _, name := range []string{"cart", "search", "untouched"} {
		named := strings.NewReplacer("web", name).Replace(plainChart)
		ns.Helm(controlplane.Helm3, "install", name, ns.Chart(named), "--disable-openapi-validation", "--set", "replicas=2,password=x").WantExit(0)
		ns.WaitReady("deployment/"+name, 2)
	}
	user, proxy := ns.Proxied()
	viewer := ns.Restricted(rig.Allow("list", viewable))
	user.Do("get --problems").WantExit(0).WantStderr("No problems found in 3 workloads")
	rig.WantEqual(t, "reads of Helm's records", len(proxy.Log(faultproxy.On("*", "secrets")))+len(proxy.Log(faultproxy.On("*", "configmaps"))), 0)
	viewer.Do("get --problems").WantExit(0).WantStderr("No problems found in 3 workloads")

	for _, name := range []string{"cart", "search"} {
		ns.Scale("deployment/"+name, 3)
		ns.WaitReady("deployment/"+name, 3)
	}
	rig.WantEqual(t, "findings", strings.Count(user.Do("get -o json --exit-code").WantExit(1).Stdout, `"ManifestDiffers"`), 2)
	for _, resource := range []string{"secrets", "configmaps"} {
		reads := proxy.Log(faultproxy.On("*", resource))
		rig.WantEqual(t, "reads of "+resource, len(reads), 1)
		rig.WantIn(t, reads[0].Query.Get("labelSelector"), "owner=helm", "name in (cart,search)")
	}
	dump := ns.Kubectl("get", "deploy,rs,secrets", "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout
	ns.WithStdin(dump).Do("get cart --local -f - -o json").WantExit(0).WantStdout("ManifestDiffers")

	rig.WantEqual(t, "warnings of a plain get", viewer.Do("get").WantExit(0).Stderr, "")
	viewer.Do("get --problems").WantExit(0).WantStderr("resets the count of cart and search", "No problems found in what could be read")
}

func TestAChartThatLooksTheCountUpRaisesNothing(t *testing.T) {
	eachHelm(t, chart, func(_ *testing.T, ns *rig.Namespace, _ bool, upgrade func(string) rig.Result) {
		upgrade("live=true").WantExit(0)
		ns.Scale("deployment/web", 3)
		ns.Run("explain", "web").WantExit(0).WantStdout("None.", "keeps the live count")
		upgrade("live=true").WantExit(0)
		ns.WantReplicas("deployment/web", 3)
	})
}
