package inspect_test

import (
	"strings"
	"testing"
)

func TestGitOps(t *testing.T) {
	const warning, info = "Warning ManifestFightsAutoscaler", "Info ManifestFightsAutoscaler"
	argo := web(5, "annotations: {argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:default/web', "+lastApplied+"}", owners(byHPA))
	application := func(policy, ignore string) string {
		return object("argoproj.io/v1alpha1", "Application", "name: shop, namespace: argocd", "spec: {syncPolicy: {"+policy+"}, ignoreDifferences: ["+ignore+"]}")
	}
	const selfHeal, replicas = "automated: {selfHeal: true}", "{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}"
	const respects = selfHeal + ", syncOptions: [RespectIgnoreDifferences=true]"
	flux := func(labels string) string {
		return web(2, "labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux"+labels+"}", owners("manager: kustomize-controller, operation: Apply")) + hpa("web", 5)
	}
	kustomization := func(spec string) string {
		return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "name: apps, namespace: flux",
			"spec: {interval: 10m, "+spec+"}, status: {history: [{lastReconciled: '2026-01-01T00:00:00Z'}]}")
	}
	for name, test := range map[string]struct{ dump, want, says string }{
		"Argo CD in another cluster":   {argo + hpa("web", 5), info, "It may keep the live count"},
		"selfHeal":                     {argo + hpa("web", 5) + application(selfHeal, ""), warning, "by selfHeal"},
		"automated":                    {argo + hpa("web", 5) + application("automated: {}", ""), warning, "at the next commit"},
		"manual":                       {argo + hpa("web", 5) + application("automated: {enabled: false, selfHeal: true}", ""), warning, "by hand"},
		"ignored but not respected":    {argo + hpa("web", 5) + application(selfHeal, replicas), warning, "since a sync applies ignored fields too"},
		"ignored and respected":        {argo + hpa("web", 5) + application(respects, replicas), "", "keeps the live count"},
		"ignored by manager":           {argo + hpa("web", 5) + application(respects, "{group: '*', kind: '*', managedFieldsManagers: [kube-controller-manager]}"), "", "keeps the live count"},
		"another workload is ignored":  {argo + hpa("web", 5) + application(respects, "{group: apps, kind: Deployment, name: api, jsonPointers: [/spec/replicas]}"), info, "by selfHeal"},
		"the rule may be in argocd-cm": {argo + hpa("web", 5) + application(respects, ""), info, "It may keep the live count"},
		"scaled by hand under Argo CD": {strings.Replace(argo, "kube-controller-manager", "kubectl", 1) + application(selfHeal, ""), "Warning ManifestDiffers", "sets it back to 2"},
		"a copied tracking id":         {web(2, "annotations: {argocd.argoproj.io/tracking-id: 'shop:x.io/Kafka:default/web', "+lastApplied+"}"), "", "kubectl apply"},
		"Flux took it from the HPA":    {flux(""), warning, "spec.ignore"},
		"Flux on its interval":         {flux("") + kustomization(""), warning, "every 10m, due at 2026-01-01T00:10:00Z"},
		"Flux suspended":               {flux("") + kustomization("suspend: true"), warning, "resumed"},
		"Flux ignores the count":       {flux("") + kustomization("ignore: [{paths: [/spec/replicas], target: {kind: Deployment}}]"), "", "keeps the live count"},
		"Flux leaves the workload":     {flux(", kustomize.toolkit.fluxcd.io/reconcile: disabled"), "", "keeps the live count"},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, test.dump, test.want, test.says) })
	}
}

func TestOtherTools(t *testing.T) {
	const spinnaker = "annotations: {moniker.spinnaker.io/application: shop, " + lastApplied
	for name, test := range map[string]struct{ dump, want, says string }{
		"scaled by hand":                     {web(5, "annotations: {"+lastApplied+"}"), "Warning ManifestDiffers", "The next apply sets it back to 2"},
		"scaled by an HPA that was not read": {web(5, "annotations: {"+lastApplied+"}", owners(byHPA)), "Info ManifestFightsAutoscaler", "an autoscaler that was not read set it to 5"},
		"Spinnaker beside an HPA":            {web(5, spinnaker+"}", owners(byHPA)) + hpa("web", 5), "Warning ManifestFightsAutoscaler", "use-source-capacity"},
		"Spinnaker keeps the capacity":       {web(5, spinnaker+", strategy.spinnaker.io/use-source-capacity: 'true'}", owners(byHPA)) + hpa("web", 5), "", "keeps the live count"},
		"Karmada retains":                    {web(5, "labels: {karmada.io/managed: 'true', resourcetemplate.karmada.io/retain-replicas: 'true'}") + hpa("web", 5), "", "Karmada"},
		"Karmada's share of a total":         {web(1, "labels: {karmada.io/managed: 'true'}, annotations: {"+lastApplied+"}"), "", "Karmada"},
		"kube-green woke it":                 {web(3, owners("manager: kube-green, operation: Apply")) + hpa("web", 3), "", "by kube-green"},
		"a downscaler below a manifest":      {web(0, "annotations: {downscaler/original-replicas: '2', "+lastApplied+"}"), "", "then 2"},
		"Flagger's target has a count":       {web(0, "annotations: {"+lastApplied+"}", owners("manager: flagger, operation: Update")), "", "web-primary serves"},
		"Terraform undid an HPA":             {web(2, owners("manager: HashiCorp, operation: Update")) + hpa("web", 5), "Warning ManifestFightsAutoscaler", "with ignore_changes"},
		"an unknown manager is as it is":     {web(2, owners("manager: acme-deployer, operation: Update")), "", "by acme-deployer"},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, test.dump, test.want, test.says) })
	}
}

func TestScaledObjects(t *testing.T) {
	keda := func(annotations, spec, conditions string) string {
		return object("keda.sh/v1alpha1", "ScaledObject", "name: web, annotations: {"+annotations+"}",
			"spec: {scaleTargetRef: {name: web}, "+spec+"}, status: {conditions: ["+conditions+"]}")
	}
	const paused, inactive = "autoscaling.keda.sh/paused", "{type: Active, status: 'False'}"
	for name, test := range map[string]struct{ dump, want, says string }{
		"idle below its minimum":    {web(0) + keda("", "minReplicaCount: 2, idleReplicaCount: 0", inactive), "", "or 0 when idle; idle"},
		"not polled yet":            {web(0) + keda("", "", ""), "", "Detail:between 0 and 100 Note"},
		"stranded by a pause":       {web(0) + keda(paused+": 'true'", "minReplicaCount: 2", inactive), "Warning AutoscalerPaused", "below its minimum of 2"},
		"paused at 0 on request":    {web(0) + keda(paused+"-replicas: '0'", "minReplicaCount: 2", inactive), "Info AutoscalerPaused", "paused at 0"},
		"a pause that is off":       {web(2) + keda(paused+": 'false'", "minReplicaCount: 2", ""), "", "between 2"},
		"paused for scaling in":     {web(4) + keda(paused+"-scale-in: 'true'", "", ""), "Info AutoscalerPaused", "only grows"},
		"paused for scaling out":    {web(4) + keda(paused+"-scale-out: 'true'", "", ""), "Info AutoscalerPaused", "only shrinks"},
		"on its fallback":           {web(6) + keda("", "fallback: {replicas: 6}", "{type: Fallback, status: 'True'}"), "Warning AutoscalerNotReady", "is on its fallback of 6 Fix"},
		"one trigger of two fails":  {web(3) + keda("", "", "{type: Ready, status: Unknown, reason: PartialTriggerError}"), "Warning AutoscalerNotReady", "has a failing trigger"},
		"paused, and not ready too": {web(1) + keda(paused+": 'true'", "", "{type: Ready, status: 'False', message: bad}"), "Warning AutoscalerNotReady, Info AutoscalerPaused", "bad"},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, test.dump, test.want, test.says) })
	}
}

func TestATotalSharedAmongPodsIsNotRoundedUpTwice(t *testing.T) {
	queue := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web", "spec: {"+target+", maxReplicas: 20, "+
		"metrics: [{type: External, external: {metric: {name: jobs}, target: {type: AverageValue, averageValue: '5'}}}]}, status: {currentReplicas: 3, desiredReplicas: 10, "+
		"currentMetrics: [{type: External, external: {metric: {name: jobs}, current: {averageValue: 16667m}}}]}")
	wantFindings(t, web(10)+queue, "", "3 pods × 16.667 / 5 = 10")
}
