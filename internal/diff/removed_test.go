package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
)

// running returns a Deployment whose pods have the label app.
func running(name, app string, replicas int) object {
	const spec = "replicas: %d, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[2]s}}}"
	return object{apiVersion: "apps/v1", kind: "Deployment", name: name, spec: fmt.Sprintf(spec, replicas, app)}
}

// rendered puts Helm's comment before each document.
func rendered(chart string, parts ...fmt.Stringer) string {
	return strings.ReplaceAll(documents(parts...), "---\n", "---\n# Source: "+chart+"/templates/all.yaml\n")
}

// fleetRow is one run of diff on several workloads.
type fleetRow struct {
	dump, manifests string
	release         string
	opts            nextapply.Options
	// want has "KIND/NAME OUTCOME TO" for each workload that makes the run fail, and reason is in the first one's message.
	want   []string
	reason string
}

func runFleetRows(t *testing.T, rows map[string]fleetRow) {
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			var got, messages []string
			for _, d := range predictRelease(t, row.dump, row.manifests, row.release, row.opts) {
				if d.Fails(diff.FailOnShrink) {
					got = append(got, strings.ToLower(d.Target.Kind)+"/"+d.Target.Name+" "+summarize(d))
					messages = append(messages, d.Message)
				}
			}
			if difference := cmp.Diff(row.want, got); difference != "" {
				t.Fatalf("(-want +got):\n%s\n%q", difference, messages)
			}
			if got != nil && !strings.Contains(messages[0], row.reason) {
				t.Errorf("no %q in: %s", row.reason, messages[0])
			}
		})
	}
}

func TestAReleaseThatLosesAWorkload(t *testing.T) {
	released := func(o object) object { return o.inRelease().writtenBy(byHelm3, "selector", "replicas") }
	web := running("web", "web", 12)
	api := running("api", "api", 3)
	renamed := running("shop-web", "web", 2)
	other := running("front", "front", 2)
	both := documents(released(web), released(api), release{manifest: documents(web, api)})
	alone := documents(released(web), release{manifest: documents(web)})
	unread := documents(released(web))
	service := object{apiVersion: "v1", kind: "Service"}
	ofRelease := func(name string, o object) object {
		o.labels = "app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: " + name
		return o
	}
	elsewhere := func(file string) string { return strings.ReplaceAll(file, "namespace: shop", "namespace: bank") }
	inBank := elsewhere(documents(released(web).annotated("meta.helm.sh/release-namespace", "shop")))
	deleted := []string{"deployment/web Changed 0"}
	inDoubt := []string{"deployment/web Unknown ?"}
	runFleetRows(t, map[string]fleetRow{
		"the whole release":         {dump: both, manifests: rendered("shop", web, api)},
		"a workload added":          {dump: both, manifests: rendered("shop", web, api, other)},
		"a workload taken out":      {dump: both, manifests: documents(api), want: deleted, reason: "so Helm deletes it"},
		"the same, with no record":  {dump: documents(released(web), released(api)), manifests: documents(api), want: deleted},
		"renamed":                   {dump: alone, manifests: rendered("shop", renamed), want: deleted, reason: "shop-web takes its place, with 2"},
		"renamed, at the same size": {dump: alone, manifests: rendered("shop", running("shop-web", "web", 12)), want: deleted},
		"renamed, with no comments": {dump: alone, manifests: documents(renamed), want: inDoubt, reason: "12 pods become 2"},
		"known by its labels":       {dump: unread, manifests: documents(ofRelease("shop", other)), want: deleted},
		"known by the flag":         {dump: unread, manifests: documents(other), release: "shop", want: deleted},
		"only a Service is left":    {dump: alone, manifests: documents(ofRelease("shop", service)), want: deleted},
		"only the same chart":       {dump: alone, manifests: rendered("shop", other), want: inDoubt, reason: "--release"},
		"rendered with no name":     {dump: alone, manifests: rendered("shop", ofRelease("release-name", other)), want: inDoubt},
		"a chart that was not read": {dump: unread, manifests: rendered("blog", other), want: inDoubt, reason: "was not read"},
		"in another namespace": {
			dump: documents(released(api), release{manifest: documents(api) + elsewhere(documents(web))}) + inBank, manifests: documents(api), want: deleted,
		},
		"another chart":             {dump: alone, manifests: rendered("blog", other)},
		"another release, labelled": {dump: alone, manifests: rendered("shop", ofRelease("second", other))},
		"another release, by flag":  {dump: alone, manifests: rendered("shop", other), release: "second"},
		"a plain manifest":          {dump: alone, manifests: documents(other)},
		"applied by kubectl":        {dump: both, manifests: documents(api), opts: nextapply.Options{Applier: nextapply.Kubectl}},
		"at 0 already":              {dump: documents(released(running("web", "web", 0)), released(api)), manifests: documents(api)},
		"kept": {
			dump: documents(released(web).annotated("helm.sh/resource-policy", "keep"), released(api)), manifests: documents(api),
		},
		"left the release earlier": {dump: documents(released(web), released(api), release{manifest: documents(api)}), manifests: documents(api)},
	})
}

func TestAWorkloadThatReplacesALargerOne(t *testing.T) {
	web := running("web", "web", 12)
	api := running("api", "api", 3)
	worker := running("worker", "worker", 2)
	asKind := func(apiVersion, kind string, o object) object {
		o.apiVersion, o.kind = apiVersion, kind
		return o
	}
	applied := documents(web.applied(), api.applied()) + "---\n{apiVersion: apps/v1, kind: StatefulSetList, items: []}\n" +
		"---\n{apiVersion: argoproj.io/v1alpha1, kind: RolloutList, items: []}\n"
	autoscaler := hpa("minReplicas: 2, maxReplicas: 30")
	repointed := autoscaler
	repointed.spec = strings.Replace(autoscaler.spec, "name: web", "name: worker", 1)
	rollout := object{apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", name: "next", spec: "replicas: 2, " +
		"workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: onsuccess}"}
	inApplication := func(name string, o object) object {
		return o.annotated("argocd.argoproj.io/tracking-id", name+":apps/Deployment:shop/"+o.name).applied()
	}
	inKustomization := func(o object) object {
		o.labels = "kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system"
		return o.writtenBy("manager: kustomize-controller, operation: Apply", "selector", "replicas")
	}
	argoCD := documents(inApplication("shop", web), inApplication("shop", api))
	replaced := []string{"deployment/web Unknown ?"}
	service := object{apiVersion: "v1", kind: "Service"}
	otherService := object{apiVersion: "v1", kind: "Service", name: "worker"}
	onlyInApplication := documents(inApplication("shop", web)) +
		"---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: argocd}, status: {resources: " +
		"[{kind: Service, namespace: shop, name: web}, {group: apps, kind: Deployment, namespace: shop, name: web}]}}\n"
	onlyInKustomization := documents(inKustomization(web)) +
		"---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: flux-system}, " +
		"status: {inventory: {entries: [{id: shop_web__Service}, {id: shop_web_apps_Deployment}]}}}\n"
	runFleetRows(t, map[string]fleetRow{
		"the same pods":  {dump: applied, manifests: documents(running("web2", "web", 2)), want: replaced, reason: "selects the same pods"},
		"another kind":   {dump: applied, manifests: documents(asKind("apps/v1", "StatefulSet", running("web", "db", 2))), want: replaced, reason: "same name"},
		"its autoscaler": {dump: applied + documents(autoscaler.applied()), manifests: documents(worker, repointed), want: replaced, reason: "autoscaler"},
		"a workloadRef":  {dump: applied, manifests: documents(web, rollout), want: replaced, reason: "workloadRef"},
		"an Application": {dump: argoCD, manifests: documents(api, worker), want: replaced, reason: "Argo CD application shop"},
		"a Kustomization": {
			dump: documents(inKustomization(web), inKustomization(api)), manifests: documents(api, worker), want: replaced, reason: "Kustomization apps",
		},
		"an Application's Service":  {dump: onlyInApplication, manifests: documents(service, worker), want: replaced, reason: "application shop"},
		"a Kustomization's Service": {dump: onlyInKustomization, manifests: documents(service, worker), want: replaced, reason: "Kustomization apps"},
		"a Service of its own":      {dump: onlyInApplication, manifests: documents(otherService, worker)},
		"as large":                  {dump: applied, manifests: documents(running("web2", "web", 12))},
		"both in the files":         {dump: applied, manifests: documents(web, running("web2", "web", 2))},
		"an ordinary new workload":  {dump: applied, manifests: documents(api, worker)},
		"new in an Application":     {dump: argoCD, manifests: documents(web, api, worker)},
		"a part of an Application":  {dump: argoCD, manifests: documents(api)},
		"in another Application":    {dump: documents(inApplication("blog", web), inApplication("shop", api)), manifests: documents(api, worker)},
	})
}

func TestANamespaceThatTheDumpHasNothingOf(t *testing.T) {
	namespace := func(metadata string) string {
		return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop" + metadata + "}}\n"
	}
	bank := strings.ReplaceAll(documents(three.applied()), "shop", "bank")
	web := documents(three)
	runRows(t, map[string]row{
		"not in it":          {dump: bank, manifests: web, want: "Unknown ?", reason: "nothing in namespace shop"},
		"created by the run": {dump: bank, manifests: namespace("") + web, want: "Created 3", reason: "is new"},
		"another is created": {dump: bank, manifests: strings.ReplaceAll(namespace(""), "shop", "shopx") + web, want: "Unknown ?", reason: "nothing in"},
		"there, and empty":   {dump: bank + namespace(""), manifests: web, want: "Created 3", reason: "is new"},
		"being deleted": {
			dump: bank + namespace(", deletionTimestamp: '2026-12-25T11:00:00Z'"), manifests: namespace("") + web, want: "Unknown ?", reason: "being deleted",
		},
	})
}

func TestOnlyPlainGrowthPassesWithFailOnShrink(t *testing.T) {
	forty := deployment("replicas: 40")
	plain := hpa("minReplicas: 3, maxReplicas: 30")
	floored := hpa("minReplicas: 8, maxReplicas: 30").appliedFrom(plain).
		annotated("servicescale.dev/bounds", `{"own":{"min":3,"max":30},"written":{"min":8,"max":30}}`)
	intents := func(more string) object { return serviceScale("intents: {" + more + "}").stored() }
	const steady = "steady: {replicas: 10, recordedReplicas: 10}, "
	ten := deployment("replicas: 10")
	reconciled := func(count string, manifest object) object {
		return deployment("replicas: "+count).appliedFrom(manifest).
			annotated("servicescale.dev/replicas", count).writtenBy("manager: servicescale, operation: Update", "replicas")
	}
	capped := hpa("minReplicas: 3, maxReplicas: 5").appliedFrom(plain).
		annotated("servicescale.dev/bounds", `{"own":{"min":3,"max":30},"written":{"min":3,"max":5}}`)
	contested := plain.writtenBy(byServerSide, "scaleTargetRef", "maxReplicas").writtenBy(byPatch, "minReplicas")
	for name, test := range map[string]struct {
		dump, manifests string
		passes          bool
	}{
		"a higher count":         {documents(three.applied()), documents(twenty), true},
		"a higher minimum":       {documents(three.appliedFrom(omitted), plain.applied()), documents(hpa("minReplicas: 9, maxReplicas: 30")), true},
		"above the maximum":      {documents(twenty.applied(), plain.applied()), documents(forty), true},
		"a lower count":          {documents(twenty.applied()), documents(three), false},
		"down, and then up":      {documents(twenty.applied(), plain.applied()), documents(three, hpa("minReplicas: 25, maxReplicas: 30")), false},
		"up, and then down":      {documents(twenty.applied(), plain.applied()), documents(forty, hpa("minReplicas: 3, maxReplicas: 10")), false},
		"growth that undoes":     {documents(twenty.applied(), floored), documents(deployment("replicas: 25"), plain), false},
		"growth with a conflict": {documents(three.applied(), contested), documents(twenty, hpa("minReplicas: 4, maxReplicas: 30")), false},
		"a stop undone":          {documents(reconciled("0", ten), intents(steady+"stop: {atMost: 0}")), documents(ten), false},
		"a cap undone":           {documents(reconciled("4", ten), intents(steady+"cap: {atMost: 4}")), documents(ten), false},
		"a percent undone":       {documents(reconciled("5", ten), intents(steady+"shed: {percent: 50}")), documents(twenty), false},
		"an HPA's cap passed":    {documents(three.applied(), capped, intents("cap: {atMost: 5}")), documents(ten), false},
		"within an HPA's cap":    {documents(three.applied(), capped, intents("cap: {atMost: 5}")), documents(deployment("replicas: 4")), true},
		"above a floor":          {documents(reconciled("12", ten), intents(steady+"sale: {atLeast: 12}")), documents(twenty), true},
		"growth in doubt":        {documents(three.applied()), documents(twenty, plain), false},
	} {
		d := predict(t, test.dump, test.manifests, nextapply.Options{})[0]
		if !d.Fails(diff.FailOnAny) || d.Fails(diff.FailOnShrink) == test.passes {
			t.Errorf("%s: want it to pass: %t, but got %+v", name, test.passes, d)
		}
	}
}
