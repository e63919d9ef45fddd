package inspect_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// explainCapture explains deployment/web in a capture, with any further objects.
func explainCapture(t *testing.T, name string, objects ...string) inspect.Report {
	t.Helper()
	return explainWeb(t, strings.Join(append([]string{readCapture(t, name)}, objects...), "\n---\n"))
}

func readCapture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../testdata/cases/gitops/" + name + "/objects.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func explainWeb(t *testing.T, dump string) inspect.Report {
	t.Helper()
	options := snapshot.Options{Names: []snapshot.Name{{Type: "deployment", Name: "web"}}, Depth: snapshot.DepthDetail}
	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), options)
	if err != nil {
		t.Fatal(err)
	}
	return inspect.Explain(s, s.Workloads()[0], inspect.ExplainOptions{})
}

func TestTheCommitBehindTheLastWrite(t *testing.T) {
	for capture, want := range map[string]string{
		"argocd-selfheal-undid-pin":   "13d4b2e3ee7beb3db5a388929d956178966c78f3",
		"flux-removed-replicas":       "main@sha1:c41650860db5edb286ae43a61a216648587706b3",
		"flux-ifnotpresent-live-only": "main@sha1:93ddbc61b9950381ed43c65808cd2fdf2f8ea175",
		"flux-pin-will-be-reset":      "",
	} {
		if got := explainCapture(t, capture).LastWriter.Commit; got != want {
			t.Errorf("%s: got %q, want %q", capture, got, want)
		}
	}
}

func TestAHeldWorkloadBesideArgoCD(t *testing.T) {
	const held = "uid: d, labels: {servicescale.dev/held: d, servicescale.dev/at-least: '5', servicescale.dev/at-most: '5', " +
		"servicescale.dev/asked-replicas: '2'}, annotations: {servicescale.dev/replicas: '5', " +
		"argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:default/web'}"
	dump := web(5, held, owners("manager: argocd-controller, operation: Apply")) +
		serviceScale("web", "intents: {steady: {replicas: 2, recordedReplicas: 2}, pin: {replicas: 5, priority: 1000}}")
	application := func(annotations string) string {
		return object("argoproj.io/v1alpha1", "Application", "name: shop, namespace: argocd, annotations: {"+annotations+"}",
			"spec: {syncPolicy: {automated: {selfHeal: true}}}, "+
				"status: {resources: [{group: apps, kind: Deployment, namespace: default, name: web, status: OutOfSync}]}")
	}
	const options = "argocd.argoproj.io/compare-options: 'ServerSideDiff=true,IncludeMutationWebhook=true'"
	wantFindings(t, dump+application(""), "Info ApplicationOutOfSync", "ServerSideDiff=true,IncludeMutationWebhook=true")
	wantFindings(t, dump+application(options), "", "in its manifest")

	recreated := explainWeb(t, dump+strings.Replace(application(options), "automated:", "syncOptions: [Force=true, Replace=true], automated:", 1))
	if recreated.Hold != nil || !hasFinding(recreated, inspect.CodeIntentWillBeReset, "the hold cannot stop") {
		t.Errorf("a workload that each sync deletes is taken for held: %+v", recreated)
	}

	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report := inspect.Workloads(s)[0]
	if report.LastWriter.Name != "its ServiceScale" || *report.Parties[1].Replicas != 2 {
		t.Errorf("the held count is taken for Argo CD's: %+v", report)
	}
}

func TestAnIntentThatGitWillRevert(t *testing.T) {
	const labels = "labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}"
	committed := func(intents, byFlux, other, byOther string) string {
		entry := func(manager, intent string) string {
			return "{manager: " + manager + ", fieldsV1: {f:spec: {f:targetRef: {}, f:intents: {" + intent + "}}}}"
		}
		entries := entry("kustomize-controller, operation: Apply", byFlux) + ", " + entry(other+", operation: Update", byOther)
		return web(3) + object("servicescale.dev/v1alpha1", "ServiceScale", "name: web, "+labels+", managedFields: ["+entries+"]",
			"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {"+intents+"}}") +
			object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "name: apps, namespace: flux", "spec: {interval: 10m}")
	}
	const steady, pin, warning = "f:steady: {}", "f:pin: {}", "Warning IntentWillBeReset"
	const pinned = "steady: {replicas: 2}, pin: {replicas: 3, priority: 1000}"
	for name, test := range map[string]struct{ dump, want, says string }{
		"a steady that set wrote":  {committed("steady: {replicas: 3}", "", "servicescale-steady", steady), warning, "resets intent steady every 10m"},
		"a pin that set wrote":     {committed(pinned, steady, "servicescale-pin", pin), "", "pin"},
		"a pin that kubectl wrote": {committed(pinned, steady, "kubectl-patch", pin), warning, "deletes what kubectl wrote"},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, test.dump, test.want, test.says) })
	}
}

func TestWhichObjectAHelmReleaseFailsOn(t *testing.T) {
	dump := web(2, "labels: {helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: default}")
	for message, want := range map[string]string{
		`upgrade failed: cannot patch "web" with kind Deployment: denied`:                              "Error DeployBlocked",
		`upgrade failed: server-side apply failed for object default/web apps/v1, Kind=Deployment: no`: "Error DeployBlocked",
		`upgrade failed: server-side apply failed for object default/web /v1, Kind=Service: no`:        "",
		`upgrade failed: cannot patch "web2" with kind Deployment: denied`:                             "",
		`Deployment/other/web dry-run failed (Invalid): Deployment.apps "web" is invalid`:              "",
	} {
		release := object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "name: shop",
			"spec: {interval: 10m}, status: {conditions: [{type: Ready, status: 'False', message: '"+message+"'}]}")
		t.Run(message, func(t *testing.T) { wantFindings(t, dump+release, want, "HelmRelease shop") })
	}
}

func TestArgoCDsConfigMapInADumpSettlesWhatSyncedOnlySuggests(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, " +
		"data: {resource.customizations.ignoreDifferences.all: 'managedFieldsManagers: [servicescale]'}}"
	report := explainCapture(t, "argocd-rule-in-argocd-cm", configMap)
	var got []string
	for _, finding := range report.Findings {
		if finding.Code == inspect.CodeIntentWillBeReset {
			got = append(got, strings.Split(finding.Message, ". ")[:2]...)
		}
	}
	want := []string{
		"Argo CD application shop resets the count at the next commit, since a sync applies ignored fields too",
		"To prevent that, add RespectIgnoreDifferences=true to the Application's syncOptions",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func hasFinding(report inspect.Report, code inspect.Code, words string) bool {
	return slices.ContainsFunc(report.Findings, func(finding inspect.Finding) bool {
		return finding.Code == code && strings.Contains(finding.Message, words)
	})
}

func TestAFightIsReportedWithoutItsKustomization(t *testing.T) {
	documents := strings.Split(readCapture(t, "flux-fight-between-rounds"), "---\n")
	documents = slices.DeleteFunc(documents, func(document string) bool { return strings.Contains(document, `"kind": "Kustomization"`) })
	if report := explainWeb(t, strings.Join(documents, "---\n")); !hasFinding(report, inspect.CodeWritersFighting, "back and forth") {
		t.Errorf("got %+v", report.Findings)
	}
}

func TestAManifestThatClearedTheCountLeavesItOut(t *testing.T) {
	parties := explainCapture(t, "flux-removed-replicas").Parties
	if !slices.ContainsFunc(parties, func(party inspect.Party) bool { return party.Detail == "its manifest leaves replicas out" }) {
		t.Errorf("got %+v", parties)
	}
}

func TestSyncedDoesNotShowThatGitLacksTheCountWhileRulesAreUnread(t *testing.T) {
	const tracked = "annotations: {servicescale.dev/replicas: '4', argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:default/web'}, " +
		"managedFields: [{manager: argocd-controller, operation: Apply, fieldsV1: {f:spec: {f:selector: {}}}}, " +
		"{manager: servicescale, operation: Update, fieldsV1: {f:spec: {f:replicas: {}}}}]"
	dump := web(4, tracked) +
		object("servicescale.dev/v1alpha1", "ServiceScale", "name: web, annotations: {servicescale.dev/in-git: replicas=true}",
			"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+
				"intents: {steady: {replicas: 2, recordedReplicas: 2}, pin: {replicas: 4, priority: 1000}}}") +
		object("argoproj.io/v1alpha1", "Application", "name: shop, namespace: argocd",
			"spec: {syncPolicy: {automated: {selfHeal: true}, syncOptions: [ServerSideApply=true]}}, "+
				"status: {resources: [{group: apps, kind: Deployment, namespace: default, name: web, status: Synced}]}")
	wantFindings(t, dump, "Warning IntentWillBeReset", "a rule in argocd-cm seems to hide the difference")
}
