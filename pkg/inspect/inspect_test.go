package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// object writes a document; metadata and rest are YAML in flow style.
func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n", apiVersion, kind, metadata, rest)
}

func podSpec(name string, replicas int) string {
	return fmt.Sprintf("spec: {replicas: %d, selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}}}", replicas, name)
}

func web(replicas int, metadata ...string) string {
	return object("apps/v1", "Deployment", strings.Join(append([]string{"name: web"}, metadata...), ", "), podSpec("web", replicas))
}

// owners takes entries such as "manager: helm, operation: Update".
func owners(entries ...string) string {
	fields := "{manager: other, operation: Update, fieldsV1: {'f:spec': {'f:template': {}}}}"
	for _, entry := range entries {
		fields += ", {" + entry + ", fieldsV1: {'f:spec': {'f:replicas': {}}}}"
	}
	return "managedFields: [" + fields + "]"
}

const (
	target      = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
	byHPA       = "manager: kube-controller-manager, operation: Update, subresource: scale"
	lastApplied = `kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"replicas":2}}'`
	kedaOwned   = "keda-hpa-web, ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web, controller: true}]"
)

func hpa(name string, desired int) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "name: "+name, fmt.Sprintf(
		"spec: {%s, minReplicas: 1, maxReplicas: 9}, status: {desiredReplicas: %d, lastScaleTime: '2026-01-01T00:00:00Z'}", target, desired))
}

func scaledObject(metadata string) string {
	return object("keda.sh/v1alpha1", "ScaledObject", "name: web"+metadata,
		"spec: {scaleTargetRef: {name: web}, maxReplicaCount: 9}, status: {conditions: [{type: Active, status: 'False'}]}")
}

func serviceScale(name, spec string) string {
	return object("servicescale.dev/v1alpha1", "ServiceScale", "uid: u, name: "+name,
		"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+spec+"}")
}

func explain(t *testing.T, dump string) inspect.Report {
	t.Helper()
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	if strings.Contains(dump, clock) {
		now = timeOfClock
	}
	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump),
		snapshot.Options{Names: []snapshot.Name{{Name: "web"}}, Depth: snapshot.DepthDetail, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return inspect.Explain(s, s.Workloads()[0], inspect.ExplainOptions{})
}

func TestWritersAndParties(t *testing.T) {
	for name, test := range map[string]struct{ dump, writer, parties, findings string }{
		"no managedFields": {web(2), "Unknown ", "", ""},
		"Helm 3 and an HPA": {
			web(2, "annotations: {meta.helm.sh/release-name: shop}", owners("manager: helm, operation: Update")) + hpa("web", 2),
			"Recorded Helm release shop", "HPA web=2, Helm release shop=2", "Warning ManifestFightsAutoscaler",
		},
		"Helm 3 owning the default": {
			web(1, "annotations: {meta.helm.sh/release-name: shop}", owners("manager: helm, operation: Update")) + hpa("web", 1),
			"Recorded Helm release shop", "HPA web=1, Helm release shop=?", "",
		},
		"Helm 4 with an explicit 1": {
			web(1, owners("manager: helm, operation: Apply")) + hpa("web", 1), "Recorded Helm", "HPA web=1, Helm=1", "Warning ManifestFightsAutoscaler",
		},
		"a one-off patch is no manifest": {
			web(4, owners("manager: kubectl-patch, operation: Update")) + hpa("web", 4), "Recorded kubectl patch", "HPA web=4", "",
		},
		"an apply to the scale subresource is no manifest": {
			web(4, owners("manager: scaler, operation: Apply, subresource: scale", "manager: before-first-apply, operation: Update")) + hpa("web", 4),
			"Recorded scaler", "HPA web=4", "",
		},
		"the applier that came first wrote it": {
			web(4, owners("manager: first, operation: Apply, time: '2026-01-01T00:00:00Z'", "manager: second, operation: Apply")),
			"Recorded first", "first=4, second=4", "",
		},
		"Argo CD overtaken by an HPA": {
			web(5, "annotations: {argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:x/web', "+lastApplied+"}", owners(byHPA)) + hpa("web", 5),
			"Recorded HPA web", "HPA web=5, Argo CD application shop=2", "Info ManifestFightsAutoscaler",
		},
		"Argo CD known by its manager alone": {
			web(2, "annotations: {"+lastApplied+"}", owners("manager: argocd-controller, operation: Update")), "Recorded Argo CD", "Argo CD=2", "",
		},
		"Flux": {
			web(2, "labels: {kustomize.toolkit.fluxcd.io/name: apps}", owners("manager: kustomize-controller, operation: Apply")),
			"Recorded Flux Kustomization apps", "Flux Kustomization apps=2", "",
		},
		"an HPA on a field that nobody owns": {web(5, owners()) + hpa("web", 5), "Inferred HPA web", "HPA web=5", ""},
		"an HPA that asks for another count": {web(5, owners()) + hpa("web", 3), "Unknown ", "HPA web=3", ""},
		"two HPAs": {
			web(5, owners(byHPA)) + hpa("a", 5) + hpa("b", 3), "Recorded one of 2 HPAs", "HPA a=5, HPA b=3", "Error MultipleAutoscalers",
		},
		"KEDA and its HPA are one": {
			web(5, owners(byHPA)) + scaledObject("") + hpa(kedaOwned, 5), "Recorded KEDA ScaledObject web", "KEDA ScaledObject web=5", "",
		},
		"KEDA idle":                         {web(0, owners()) + scaledObject("") + hpa(kedaOwned, 0), "Inferred KEDA ScaledObject web", "KEDA ScaledObject web=0", ""},
		"KEDA idle, known by its HPA alone": {web(0, owners()) + hpa(kedaOwned, 0), "Unknown ", "KEDA ScaledObject web=?", ""},
		"KEDA paused": {
			web(2, owners("manager: keda, operation: Update, subresource: scale")) + scaledObject(", annotations: {autoscaling.keda.sh/paused-replicas: '2'}"),
			"Recorded KEDA", "KEDA ScaledObject web=2", "Info AutoscalerPaused",
		},
		"KEDA beside a plain HPA": {
			web(5, owners(byHPA)) + scaledObject("") + hpa(kedaOwned, 5) + hpa("plain", 5),
			"Recorded one of 2 HPAs", "KEDA ScaledObject web=5, HPA plain=5", "Error MultipleAutoscalers",
		},
		"a downscaler at night": {
			web(0, "annotations: {downscaler/original-replicas: '4'}", owners()) + hpa("web", 0),
			"Inferred a downscaler", "HPA web=?, a downscaler=0", "Info AutoscalerDisabledAtZero",
		},
		"a downscaler that was undone": {web(4, "annotations: {downscaler/original-replicas: '4'}", owners()), "Unknown ", "a downscaler=0", ""},
		"a Deployment behind a Rollout": {
			web(0) + object("argoproj.io/v1alpha1", "Rollout", "name: canary", "spec: {replicas: 3, workloadRef: {kind: Deployment, name: web}}"),
			"Unknown ", "Rollout canary=?", "Info OwnedByOperator",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := explain(t, test.dump)
			var parties []string
			for _, party := range report.Parties {
				wants := "?"
				if party.Replicas != nil {
					wants = fmt.Sprint(*party.Replicas)
				}
				parties = append(parties, party.Name+"="+wants)
			}
			got := []string{string(report.LastWriter.Basis) + " " + report.LastWriter.Name, strings.Join(parties, ", "), findings(t, &report)}
			if diff := cmp.Diff([]string{test.writer, test.parties, test.findings}, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if w := report.LastWriter; (w.Manager != "") != (w.Basis == inspect.BasisRecorded) || w.Manager == "" && w.Why == "" {
				t.Errorf("want a manager if it is recorded, and else a reason: %+v", w)
			}
		})
	}
}

func findings(t *testing.T, report *inspect.Report) string {
	t.Helper()
	var found []string
	for _, finding := range report.Findings {
		found = append(found, string(finding.Severity)+" "+string(finding.Code))
		if !strings.HasPrefix(finding.Fix, "kubectl ") || strings.Contains(finding.Message, "%!") {
			t.Errorf("malformed: %+v", finding)
		}
	}
	return strings.Join(found, ", ")
}

func TestServiceScaleFindings(t *testing.T) {
	const steady = "intents: {steady: {replicas: 2}}"
	throughScale := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web",
		"spec: {scaleTargetRef: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: web}, maxReplicas: 9}")
	noHPAs := "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscalerList, items: []}\n"
	for want, dump := range map[string]string{
		"":                                   web(2) + serviceScale("web", steady),
		"Warning OutOfSync":                  web(3) + serviceScale("web", steady),
		"Warning ManifestFightsServiceScale": web(2, "annotations: {"+lastApplied+"}") + serviceScale("web", steady),
		"Error MultipleAutoscalers":          web(2) + serviceScale("web", steady) + hpa("web", 2) + hpa("again", 2),
		"Info IntentIgnored":                 web(2) + serviceScale("web", "intents: {autoscaler: {replicas: 7}}") + hpa("web", 2),
		"Warning AutoscalerNotReady":         web(5) + serviceScale("web", steady) + throughScale,
		"Warning IntentConflict":             web(2) + serviceScale("web", "intents: {a: {replicas: 2}, b: {replicas: 1}}"),
		"Warning IntentIgnored":              web(2) + serviceScale("web", "intents: {autoscaler: {replicas: 2}, b: {percent: 200}}") + throughScale,
		"Info IntentExpired":                 web(2) + serviceScale("web", "intents: {a: {replicas: 2}, b: {add: 1, expiresAt: '2026-01-01T00:00:00Z'}}"),
		"Warning NoBaseline":                 web(2) + serviceScale("web", "intents: {b: {percent: 200}}"),
		"Error CountRefused":                 web(2) + serviceScale("web", "intents: {a: {replicas: 100000}, b: {percent: 200}}"),
		"Warning AutoscalerIntentOrphaned":   web(2) + serviceScale("web", "intents: {autoscaler: {replicas: 2}}") + noHPAs,
		"Warning DuplicateTarget":            web(2) + serviceScale("web", steady) + serviceScale("web2", steady),
		"Warning TargetMissing":              serviceScale("web", steady),
		"Info Suspended":                     web(2) + serviceScale("web", steady+", suspend: true"),
		"Warning Suspended":                  web(3) + serviceScale("web", steady+", suspend: true"),
	} {
		report := explain(t, dump)
		if got := findings(t, &report); got != want {
			t.Errorf("got %q, want %q, for:\n%s", got, want, dump)
		}
	}
}

func revisionOf(apiVersion, kind, name, metadata, rest string) string {
	return object("apps/v1", "ReplicaSet", fmt.Sprintf("name: %s, ownerReferences: [{apiVersion: %s, kind: %s, name: web, controller: true}], %s",
		name, apiVersion, kind, metadata), rest)
}

func TestARolloutsNewestRevisionIsNew(t *testing.T) {
	revision := func(n string) string {
		return revisionOf("argoproj.io/v1alpha1", "Rollout", "web-"+n, "annotations: {rollout.argoproj.io/revision: '"+n+"'}",
			"spec: {replicas: 1, template: {spec: {dnsPolicy: ClusterFirst}}}")
	}
	tree := explain(t, object("argoproj.io/v1alpha1", "Rollout", "name: web", podSpec("web", 2))+revision("9")+revision("10")).ReplicaSets
	if len(tree) != 2 || tree[0].Name != "web-10" || !tree[0].New || tree[1].New {
		t.Errorf("got %+v", tree)
	}
}

func TestARollingUpdateThatMayStopEveryPodIsCalledOut(t *testing.T) {
	dump := object("apps/v1", "Deployment", "name: web", "spec: {replicas: 1, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}") +
		revisionOf("apps/v1", "Deployment", "web-1", "annotations: {deployment.kubernetes.io/desired-replicas: '2'}", podSpec("web", 1))
	if f := explain(t, dump).Findings[0]; !strings.Contains(f.Message, "every pod stop") || !strings.Contains(f.Fix, "--dry-run") {
		t.Errorf("got %+v", f)
	}
}

func TestADumpThatLacksItsHPASaysSo(t *testing.T) {
	report := explain(t, web(5, owners(byHPA)))
	if report.LastWriter.Name != "an HPA" || report.Unread[0].Resource != "horizontalpodautoscalers" {
		t.Errorf("got %+v and %+v", report.LastWriter, report.Unread)
	}
}
