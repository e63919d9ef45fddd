package plan

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The scenes of these tests are at the start of 2030. Their objects are in YAML's flow style.
const (
	fluxLabels  = "labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: shop}"
	chartLabels = "labels: {helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: shop}"
	selfHeal    = "syncPolicy: {automated: {selfHeal: true}}"
	respects    = "syncPolicy: {automated: {selfHeal: true}, syncOptions: [RespectIgnoreDifferences=true]}"
	replaces    = "syncPolicy: {automated: {selfHeal: true}, syncOptions: [Replace=true]}"
	byManager   = ", ignoreDifferences: [{group: '*', kind: '*', managedFieldsManagers: [servicescale]}]"
	byMarks     = "ignore: [{paths: [/spec/replicas], target: {annotationSelector: servicescale.dev/replicas}}, " +
		"{paths: [/spec/minReplicas, /spec/maxReplicas], target: {annotationSelector: servicescale.dev/bounds}}]"
)

// managedBy returns managedFields, given triples of a manager, an operation and the fields of the spec that it owns.
func managedBy(triples ...string) string {
	var entries []string
	for i := 0; i < len(triples); i += 3 {
		const format = "{manager: %s, operation: %s, time: '2029-12-31T23:00:00Z', fieldsV1: {f:spec: {f:selector: {}, %s}}}"
		entries = append(entries, fmt.Sprintf(format, triples[i], triples[i+1], triples[i+2]))
	}
	return "managedFields: [" + strings.Join(entries, ", ") + "]"
}

func appliedByFlux(fields string) string {
	return fluxLabels + ", " + managedBy("kustomize-controller", "Apply", fields)
}

func appliedByArgoCD(groupKind, spec string) string {
	return fmt.Sprintf(`annotations: {argocd.argoproj.io/tracking-id: 'shop:%s:shop/web', `+
		`kubectl.kubernetes.io/last-applied-configuration: '{"metadata":{"name":"web"},"spec":{%s}}'}, %s`,
		groupKind, spec, managedBy("argocd-controller", "Update", ""))
}

func appliedByKubectl(spec string) string {
	return `annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"metadata":{"name":"web"},"spec":{` + spec + `}}'}`
}

// gitOpsScene is deployment/web at 2, adopted, with what deploys it.
type gitOpsScene struct {
	// web, hpa and serviceScale are metadata. There is an HPA of 1 to 3 only if hpa is set.
	web, hpa, serviceScale string
	// bounds replace those of the HPA.
	bounds string
	// intents replace the recorded steady.
	intents string
	// isAtOne puts the workload at 1, and its recorded steady too.
	isAtOne bool
	sources []workload.Object
	hold    inventory.HoldPolicy
}

func (s gitOpsScene) view(t *testing.T) (*inventory.Inventory, *workload.ServiceScale) {
	t.Helper()
	w := &world{others: s.sources}
	count := "2"
	if s.isAtOne {
		count = "1"
	}
	w.target = decode[*workload.Workload](t, "apps/v1", "Deployment", "{metadata: {name: web, uid: d, "+s.web+"}, spec: {replicas: "+count+"}}")
	intents := s.intents
	if s.hpa != "" {
		bounds := cmp.Or(s.bounds, "minReplicas: 1, maxReplicas: 3")
		w.others = append(w.others, hpa(t, "{metadata: {name: web, "+s.hpa+"}, spec: {"+toWorkload+", "+bounds+"}}"))
	} else if intents == "" {
		intents = "steady: {replicas: " + count + ", recordedReplicas: " + count + "}"
	}
	w.serviceScale = decode[*workload.ServiceScale](t, v1alpha1.APIVersion, v1alpha1.Kind, "{metadata: {name: web, uid: s, generation: 1, "+
		s.serviceScale+"}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {"+intents+"}}}")
	view := w.view()
	view.SetHoldPolicy(s.hold)
	return view, w.serviceScale
}

func sourceOf(t *testing.T, kind *workload.Kind, name, rest string) workload.Object {
	t.Helper()
	return decode[workload.Object](t, kind.APIVersion(kind.Versions[0]), kind.Name, "{metadata: {name: "+name+"}, "+rest+"}")
}

func TestAWriteGoesByWhatItsDeployToolWillDo(t *testing.T) {
	type objects = []workload.Object
	noRules := workload.NoArgoCDSettings("shop")
	application := func(spec string) workload.Object {
		return sourceOf(t, workload.ApplicationKind, "shop", "spec: {project: default, "+spec+"}")
	}
	kustomization := func(spec string) objects {
		return objects{sourceOf(t, workload.KustomizationKind, "shop", "spec: {interval: 10m, "+spec+"}")}
	}
	helmRelease := func(spec string) objects {
		return objects{sourceOf(t, workload.HelmReleaseKind, "shop", "spec: {interval: 10m, "+spec+"}")}
	}
	denied := func(schedule string) objects {
		windows := "spec: {syncWindows: [{kind: deny, schedule: '" + schedule + "', duration: 2h, applications: ['*']}]}"
		return objects{application(selfHeal), sourceOf(t, workload.AppProjectKind, "default", windows)}
	}
	ruleInConfigMap := sourceOf(t, workload.ConfigMapKind, "argocd-cm",
		"data: {resource.customizations.ignoreDifferences.all: 'managedFieldsManagers: [servicescale]'}")
	ranAt := func(at string) objects {
		history := "status: {history: [{lastReconciled: '" + at + "', lastReconciledStatus: ReconciliationSucceeded}]}"
		return objects{sourceOf(t, workload.KustomizationKind, "shop", "spec: {interval: 10m}, "+history)}
	}
	listing := func(spec, web string) objects {
		status := "status: {resources: [{group: apps, kind: Deployment, namespace: shop, name: web, " + web + "}]}"
		return objects{sourceOf(t, workload.ApplicationKind, "shop", "spec: {"+spec+"}, "+status)}
	}
	withInventory := func(id, ready string) objects {
		status := "status: {inventory: {entries: [{id: " + id + "}]}, conditions: [{type: Ready, status: '" + ready + "'}]}"
		return objects{sourceOf(t, workload.KustomizationKind, "shop", "spec: {interval: 10m}, "+status)}
	}
	emptyAtLastRun := sourceOf(t, workload.KustomizationKind, "shop",
		"spec: {interval: 10m}, status: {inventory: {entries: []}, history: [{lastReconciled: '2029-12-31T22:55:00Z'}]}")
	// noted is the metadata of a ServiceScale that was created, and last written, at those hours. The tools applied at 23.
	noted := func(inGit string, created, written int) string {
		return fmt.Sprintf("annotations: {servicescale.dev/in-git: replicas=%s}, creationTimestamp: '2029-12-31T%d:10:00Z', "+
			"managedFields: [{manager: servicescale, subresource: status, time: '2029-12-31T%d:20:00Z'}]", inGit, created, written)
	}
	const count, minimum, maximum = "f:replicas: {}", "f:minReplicas: {}, ", "f:maxReplicas: {}"
	argo := appliedByArgoCD("apps/Deployment", `"replicas":2`)
	argoWithoutCount := appliedByArgoCD("apps/Deployment", "")
	argoHPA := appliedByArgoCD("autoscaling/HorizontalPodAutoscaler", `"maxReplicas":3`)
	flux := appliedByFlux(count)
	fluxWithoutCount := appliedByFlux("")
	scaledByHand := fluxLabels + ", " + managedBy("kustomize-controller", "Apply", "", "kubectl-edit", "Update", count)
	chart := chartLabels + ", " + managedBy("helm-controller", "Apply", count)
	scaledByUs := fluxLabels + ", " + managedBy("kustomize-controller", "Apply", "", "servicescale", "Update", count)
	argoServerSide := "annotations: {argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:shop/web'}, " +
		managedBy("argocd-controller", "Apply", "", "servicescale", "Update", count)
	recreated := func(metadata string) string {
		return strings.Replace(metadata, "annotations: {", "annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true', ", 1)
	}
	argoHPAWithMinimum := appliedByArgoCD("autoscaling/HorizontalPodAutoscaler", `"minReplicas":1,"maxReplicas":3`)
	comparesAfterAdmission := sourceOf(t, workload.ApplicationKind,
		"shop, annotations: {argocd.argoproj.io/compare-options: 'ServerSideDiff=true,IncludeMutationWebhook=true'}", "spec: {"+selfHeal+"}")
	const recreates = "syncPolicy: {automated: {selfHeal: true}, syncOptions: [Force=true, Replace=true]}"
	const pinnedFromFour = "steady: {replicas: 4, recordedReplicas: 4}, pin: {replicas: 2, priority: 1000}"
	const pin, floor, steady = "pin: replicas: 5, priority: 1000", "sale: atLeast: 2", "steady: replicas: 5"
	const statedSteady = "steady: {replicas: 2}"
	const refused, warned, silent = "refused", "warned", "silent"

	for name, test := range map[string]struct {
		scene            gitOpsScene
		set, want, words string
	}{
		"selfHeal":                  {gitOpsScene{web: argo, sources: objects{application(selfHeal)}}, pin, refused, "by selfHeal. To make it hold, add {group"},
		"selfHeal, under a hold":    {gitOpsScene{web: argo, sources: objects{application(selfHeal)}, hold: inventory.HoldInForce}, pin, silent, ""},
		"a steady is not held":      {gitOpsScene{web: argo, sources: objects{application(selfHeal)}, hold: inventory.HoldInForce}, steady, refused, "selfHeal"},
		"Git's count is allowed":    {gitOpsScene{web: argo, sources: objects{application(selfHeal)}}, floor, silent, ""},
		"Git has no count":          {gitOpsScene{web: argoWithoutCount, sources: objects{application(selfHeal)}}, pin, silent, ""},
		"no count, but Replace":     {gitOpsScene{web: argoWithoutCount, sources: objects{application(replaces)}}, pin, warned, "drops the count to 1"},
		"no selfHeal":               {gitOpsScene{web: argo, sources: objects{application("syncPolicy: {automated: {}}")}}, pin, warned, "at the next commit"},
		"automation is off":         {gitOpsScene{web: argo, sources: objects{application("syncPolicy: {automated: {enabled: false, selfHeal: true}}")}}, pin, warned, "by hand"},
		"no Application":            {gitOpsScene{web: argo}, pin, warned, "could not be read"},
		"a rule by manager":         {gitOpsScene{web: argo, sources: objects{application(respects + byManager)}}, pin, silent, ""},
		"half of the rule":          {gitOpsScene{web: argo, sources: objects{application(selfHeal + byManager)}}, pin, warned, "hold, add RespectIgnoreDifferences=true"},
		"the other half":            {gitOpsScene{web: argo, sources: objects{application(respects), noRules}}, pin, refused, "ignoreDifferences. Or"},
		"argocd-cm is unread":       {gitOpsScene{web: argo, sources: objects{application(respects)}}, pin, warned, "unless a rule in argocd-cm"},
		"a rule in argocd-cm":       {gitOpsScene{web: argo, sources: objects{application(respects), ruleInConfigMap}}, pin, silent, ""},
		"a window that opens":       {gitOpsScene{web: argo, sources: denied("0 23 * * *")}, pin, refused, "at 2030-01-01T01:00:00Z"},
		"an intent that ends first": {gitOpsScene{web: argo, sources: denied("0 23 * * *")}, pin + ", expiresAt: '2030-01-01T00:30:00Z'", warned, "synced by hand"},
		"a window that never opens": {gitOpsScene{web: argo, sources: denied("* * * * *")}, pin, warned, "sync window"},

		"a Kustomization":               {gitOpsScene{web: flux, sources: kustomization("")}, pin, refused, "every 10m. To make it hold, add {paths"},
		"a rule by annotation":          {gitOpsScene{web: flux, sources: kustomization(byMarks)}, pin, silent, ""},
		"suspended":                     {gitOpsScene{web: flux, sources: kustomization("suspend: true")}, pin, warned, "resumed"},
		"Flux applies no count":         {gitOpsScene{web: fluxWithoutCount, isAtOne: true, sources: kustomization("")}, pin, silent, ""},
		"it did before a let-go":        {gitOpsScene{web: fluxWithoutCount, serviceScale: "annotations: {servicescale.dev/in-git: replicas=true}", sources: kustomization("")}, pin, refused, "if Git has it"},
		"scaled since its run":          {gitOpsScene{web: scaledByHand, sources: ranAt("2029-12-31T22:55:00Z")}, pin, refused, "if Git has it"},
		"a scale outlasted a run":       {gitOpsScene{web: scaledByHand, sources: ranAt("2029-12-31T23:55:00Z")}, pin, silent, ""},
		"a HelmRelease":                 {gitOpsScene{web: chart, sources: helmRelease("")}, pin, warned, "at the next commit"},
		"drift detection":               {gitOpsScene{web: chart, sources: helmRelease("driftDetection: {mode: enabled}")}, pin, refused, "driftDetection.ignore"},
		"drift detection is off for it": {gitOpsScene{web: chart + ", annotations: {helm.toolkit.fluxcd.io/driftDetection: disabled}", sources: helmRelease("driftDetection: {mode: enabled}")}, pin, warned, "next commit"},

		"bounds":                      {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(minimum + maximum), sources: kustomization("")}, pin, refused, "resets the bounds"},
		"bounds that were let go":     {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(minimum), sources: kustomization("")}, pin, refused, "resets the bounds"},
		"bounds, with the rule":       {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(minimum + maximum), sources: kustomization(byMarks)}, pin, silent, ""},
		"a floor that Git leaves out": {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(maximum), sources: kustomization("")}, floor, silent, ""},
		"a floor above Git's maximum": {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(maximum), sources: kustomization(byMarks)}, pin, refused, "would stop deploying"},
		"the same, under a hold":      {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(maximum), sources: kustomization(""), hold: inventory.HoldInForce}, pin, silent, ""},
		"the same, with Flux unread":  {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(maximum)}, pin, refused, "set minReplicas in Git"},
		"the same, under Argo CD":     {gitOpsScene{web: argoWithoutCount, hpa: argoHPA, sources: objects{application("")}}, pin, refused, "would stop deploying"},
		"the same, with its rule":     {gitOpsScene{web: argoWithoutCount, hpa: argoHPA, sources: objects{application(respects + byManager)}}, pin, silent, ""},

		"kubectl applies no minimum":   {gitOpsScene{hpa: appliedByKubectl(`"maxReplicas":3`)}, pin, refused, "bounds 5 to 3"},
		"within that maximum":          {gitOpsScene{hpa: appliedByKubectl(`"maxReplicas":3`)}, floor, silent, ""},
		"above it, under a hold":       {gitOpsScene{hpa: appliedByKubectl(`"maxReplicas":3`), hold: inventory.HoldInForce}, pin, silent, ""},
		"kubectl applies both bounds":  {gitOpsScene{hpa: appliedByKubectl(`"minReplicas":1,"maxReplicas":3`)}, pin, silent, ""},
		"its minimum has no value":     {gitOpsScene{hpa: appliedByKubectl(`"minReplicas":null,"maxReplicas":3`)}, pin, silent, ""},
		"its apply is invalid already": {gitOpsScene{hpa: appliedByKubectl(`"maxReplicas":3`), bounds: "minReplicas: 4, maxReplicas: 10"}, pin, silent, ""},

		"recreated, under a hold":    {gitOpsScene{web: argo, sources: objects{application(recreates)}, hold: inventory.HoldInForce}, pin, refused, "the hold cannot stop. To make it hold, take Force=true out"},
		"recreated by an annotation": {gitOpsScene{web: recreated(argo), sources: objects{application("")}, hold: inventory.HoldInForce}, pin, warned, "the hold cannot stop"},
		"recreated, but kept Synced": {gitOpsScene{web: recreated(argo), sources: objects{comparesAfterAdmission}, hold: inventory.HoldInForce}, pin, warned, "at the next commit"},
		"its HPA is recreated":       {gitOpsScene{web: argoWithoutCount, hpa: recreated(argoHPAWithMinimum), sources: objects{application(selfHeal)}, hold: inventory.HoldInForce}, pin, refused, "resets the bounds"},
		"recreated under a held HPA": {gitOpsScene{web: recreated(argoWithoutCount), hpa: argoHPAWithMinimum, sources: objects{application(selfHeal)}, hold: inventory.HoldInForce}, pin, warned, "drops the count to 1"},
		"only replaced, and held":    {gitOpsScene{web: argo, sources: objects{application(replaces)}, hold: inventory.HoldInForce}, pin, silent, ""},

		"waiting to be pruned":      {gitOpsScene{web: argo, sources: listing(selfHeal, "status: OutOfSync, requiresPruning: true")}, pin, silent, ""},
		"Git cannot be rendered":    {gitOpsScene{web: argo, sources: listing(selfHeal, "status: Unknown, requiresPruning: true")}, pin, refused, "resets the count"},
		"in the inventory":          {gitOpsScene{web: flux, sources: withInventory("shop_web_apps_Deployment", "True")}, pin, refused, "resets the count"},
		"no longer in it":           {gitOpsScene{web: flux, sources: withInventory("shop_api_apps_Deployment", "True")}, pin, silent, ""},
		"not in it after a failure": {gitOpsScene{web: flux, sources: withInventory("shop_api_apps_Deployment", "False")}, pin, refused, "resets the count"},
		"applied since its run":     {gitOpsScene{web: flux, sources: objects{emptyAtLastRun}}, pin, refused, "resets the count"},
		"an HPA that left Git":      {gitOpsScene{web: fluxWithoutCount, hpa: appliedByFlux(maximum), sources: withInventory("shop_web_apps_Deployment", "True")}, pin, silent, ""},

		"Synced by an unread rule": {gitOpsScene{web: argoServerSide, intents: pinnedFromFour, serviceScale: noted("true", 23, 23), sources: listing(selfHeal, "status: Synced")}, pin, warned, "until the next deploy"},
		"the same, with no note":   {gitOpsScene{web: argoServerSide, intents: pinnedFromFour, sources: listing(selfHeal, "status: Synced")}, pin, warned, "may hold only"},
		"Synced with no rule":      {gitOpsScene{web: argoServerSide, intents: pinnedFromFour, sources: append(listing(selfHeal, "status: Synced"), noRules)}, pin, silent, ""},

		"unowned, with no note":         {gitOpsScene{web: fluxWithoutCount, sources: ranAt("2029-12-31T23:55:00Z")}, pin, warned, "may hold only"},
		"and then written by us":        {gitOpsScene{web: scaledByUs, serviceScale: noted("unknown", 23, 23), sources: kustomization("")}, pin, warned, "may hold only"},
		"applied since we let go":       {gitOpsScene{web: fluxWithoutCount, serviceScale: noted("true", 21, 22), sources: kustomization("")}, pin, silent, ""},
		"cleared since we let go":       {gitOpsScene{web: fluxWithoutCount, isAtOne: true, serviceScale: noted("true", 21, 22), sources: kustomization("")}, pin, silent, ""},
		"cleared, or let go at Git's 1": {gitOpsScene{web: fluxWithoutCount, isAtOne: true, serviceScale: noted("true", 21, 23), sources: kustomization("")}, pin, warned, "may hold only"},
		"let go at Git's 1":             {gitOpsScene{web: fluxWithoutCount, isAtOne: true, serviceScale: noted("true", 23, 23), sources: kustomization("")}, pin, refused, "if Git has it"},

		"a committed steady": {gitOpsScene{web: fluxWithoutCount, intents: statedSteady, serviceScale: appliedByFlux("f:intents: {f:steady: {}}"), sources: kustomization(""), hold: inventory.HoldInForce}, steady, refused, "resets intent steady"},
		"a pin beside it":    {gitOpsScene{web: fluxWithoutCount, isAtOne: true, intents: statedSteady, serviceScale: appliedByFlux("f:intents: {f:steady: {}}"), sources: kustomization("")}, pin, silent, ""},
		"a pin, and Replace": {gitOpsScene{web: argo, intents: statedSteady, serviceScale: appliedByArgoCD("servicescale.dev/ServiceScale", `"targetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"web"}`), sources: objects{application(replaces)}, hold: inventory.HoldInForce}, pin, warned, "deletes intent pin"},
	} {
		t.Run(name, func(t *testing.T) {
			view, serviceScale := test.scene.view(t)
			intentName, fields, _ := strings.Cut(test.set, ": ")
			edit, err := Set(view, serviceScale, intentName, parseIntent(t, fields), Options{DryRun: true})
			checkError(t, err, "")
			result := edit.Preview()
			warnings := strings.Join(result.Warnings, "\n")
			got := silent
			said := result.Summary()
			if edit.IsWithheld() && result.Reason == ReasonReset {
				got = refused
			} else if strings.Contains(warnings, "To make it hold") {
				got, said = warned, warnings
			}
			if got != test.want || !strings.Contains(said, test.words) || result.GoesAhead() == (got == refused) {
				t.Fatalf("got %s and %s, want %s with %q:\n%s\n%s", got, result.Outcome, test.want, test.words, result.Summary(), warnings)
			}

			allowed, err := Set(view, serviceScale, intentName, parseIntent(t, fields), Options{DryRun: true, AllowReset: true})
			checkError(t, err, "")
			if result := allowed.Preview(); !result.GoesAhead() || got == refused && len(result.Warnings) == 0 {
				t.Errorf("with the flag, got %+v", result)
			}
		})
	}
}

func TestAReconcileWithholdsAResetUnlessAnIntentHasConsent(t *testing.T) {
	const floor = "sale: {atLeast: 5}"
	for intents, want := range map[string]string{
		floor:                                  ReasonReset,
		"sale: {atLeast: 5, allowReset: true}": "",
		"sale: {atLeast: 3}":                   "",
	} {
		view, serviceScale := gitOpsScene{web: appliedByFlux(""), hpa: appliedByFlux("f:maxReplicas: {}"), intents: intents}.view(t)
		if got := blockerReason(New(view, serviceScale, Options{})); got != want {
			t.Errorf("%s: got %q, want %q", intents, got, want)
		}
	}
}

func TestEndingAnIntentIsNeverWithheldForAReset(t *testing.T) {
	scene := gitOpsScene{
		web:     fluxLabels + ", " + managedBy("kustomize-controller", "Apply", "", "servicescale", "Update", "f:replicas: {}"),
		intents: "steady: {replicas: 5}, pin: {replicas: 2, priority: 1000}",
		sources: []workload.Object{sourceOf(t, workload.KustomizationKind, "shop", "spec: {interval: 10m}")},
	}
	view, serviceScale := scene.view(t)
	withoutPin := serviceScale.WithEdit(intent.Unset("pin"))
	if got := blockerReason(New(view, withoutPin, Options{})); got != ReasonReset {
		t.Fatalf("the steady alone is withheld for %q", got)
	}
	edit, err := Unset(view, serviceScale, "pin", Options{DryRun: true})
	checkError(t, err, "")
	if result := edit.Preview(); result.Outcome != OutcomePlanned {
		t.Errorf("unset: got %+v", result)
	}

	scene.intents = "steady: {replicas: 5}, pin: {replicas: 2, priority: 1000, expiresAt: '2029-12-31T23:30:00Z'}"
	view, serviceScale = scene.view(t)
	if p := New(view, serviceScale, Options{}); p.Blocker != nil || p.Count() != 5 {
		t.Errorf("an expiry: got %d, and %+v", p.Count(), p.Blocker)
	}
}
