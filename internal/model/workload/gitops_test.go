package workload

import (
	"strings"
	"testing"
	"time"
)

func TestWhetherAGitOpsObjectIgnoresACount(t *testing.T) {
	web := &Workload{
		Meta:      Meta{Ref: Deployment.Ref("shop", "web"), Labels: map[string]string{"tier": "1"}},
		Ownership: Ownership{FieldOwners: []FieldOwner{{Manager: "keda"}}},
	}
	argo := func(rule string) *GitOps {
		return decodeAs[*GitOps](t, ApplicationKind, `{"metadata":{"name":"a"},"spec":{"ignoreDifferences":[{`+rule+`}]}}`)
	}
	flux := func(rule string) *GitOps {
		return decodeAs[*GitOps](t, KustomizationKind, `{"metadata":{"name":"a"},"spec":{"ignore":[{`+rule+`}]}}`)
	}
	helmRelease := func(rule string) *GitOps {
		return decodeAs[*GitOps](t, HelmReleaseKind, `{"metadata":{"name":"a"},"spec":{"driftDetection":{"ignore":[{`+rule+`}]}}}`)
	}
	for name, test := range map[string]struct {
		gitOps *GitOps
		want   bool
	}{
		"Argo CD, by pointer":        {argo(`"group":"apps","kind":"Deployment","jsonPointers":["/spec/replicas"]`), true},
		"Argo CD, by jq and globs":   {argo(`"group":"*","kind":"{Rollout,Deploy*}","jqPathExpressions":[".spec.replicas"]`), true},
		"Argo CD, by manager":        {argo(`"group":"apps","kind":"Deployment","managedFieldsManagers":["keda"]`), true},
		"Argo CD, another manager":   {argo(`"group":"apps","kind":"Deployment","managedFieldsManagers":["helm"]`), false},
		"Argo CD, the core group":    {argo(`"kind":"*","jsonPointers":["/spec/replicas"]`), false},
		"Argo CD, no kind":           {argo(`"group":"apps","jsonPointers":["/spec/replicas"]`), false},
		"Argo CD, a name is literal": {argo(`"group":"*","kind":"*","name":"*","jsonPointers":["/spec/replicas"]`), false},
		"Argo CD, a list in jq":      {argo(`"group":"*","kind":"*","jqPathExpressions":[".spec.paused, .spec[\"replicas\"]"]`), true},
		"Argo CD, part of a path":    {argo(`"group":"*","kind":"*","jsonPointers":["/spec/replica"]`), false},
		"Flux, another version":      {flux(`"paths":["/spec"],"target":{"version":"v2"}`), false},
		"Flux, everything":           {flux(`"paths":["/spec"]`), true},
		"Flux, another path":         {flux(`"paths":["/spec/template"]`), false},
		"Flux, part of the name":     {flux(`"paths":["/spec"],"target":{"name":"we"}`), false},
		"Flux, an invalid pattern":   {flux(`"paths":["/spec"],"target":{"name":"("}`), false},
		"Flux, by label":             {flux(`"paths":["/spec"],"target":{"labelSelector":"tier=1"}`), true},
		"Flux, another annotation":   {flux(`"paths":["/spec"],"target":{"annotationSelector":"tier=1"}`), false},
		"a HelmRelease, by pattern":  {helmRelease(`"paths":["/spec/replicas"],"target":{"name":"api|web"}`), true},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, test.gitOps.Ignores(web.CountField()), test.want)
		})
	}
}

func TestARuleMaySelectAFieldOnlyOnceItIsWritten(t *testing.T) {
	hpa := decodeAs[*Autoscaler](t, HPAKind, `{"metadata":{"name":"web"},"spec":{"maxReplicas":3}}`)
	for name, gitOps := range map[string]*GitOps{
		"by manager": decodeAs[*GitOps](t, ApplicationKind, `{"metadata":{"name":"a"},"spec":{
			"ignoreDifferences":[{"group":"*","kind":"*","managedFieldsManagers":["servicescale"]}],
			"syncPolicy":{"syncOptions":["RespectIgnoreDifferences=true"]}}}`),
		"by annotation": decodeAs[*GitOps](t, KustomizationKind, `{"metadata":{"name":"a"},"spec":{
			"ignore":[{"paths":["/spec/maxReplicas"],"target":{"annotationSelector":"servicescale.dev/bounds"}}]}}`),
	} {
		t.Run(name, func(t *testing.T) {
			field := hpa.BoundField("maxReplicas")
			wantEqual(t, gitOps.KeepsLive(field), false)
			wantEqual(t, gitOps.KeepsLive(field.AfterReconcile(map[string]string{"servicescale.dev/bounds": "{}"})), true)
		})
	}
}

func TestRulesInArgoCDsConfigMap(t *testing.T) {
	web := &Workload{Meta: Meta{Ref: Deployment.Ref("shop", "web")}}
	application := decodeAs[*GitOps](t, ApplicationKind, `{"metadata":{"name":"a"}}`)
	const rule, older = `"jsonPointers: [/spec/replicas]"`, `"resource.customizations":"apps/Deployment: {ignoreDifferences: 'jsonPointers: [/spec]'}"`
	for data, want := range map[string]bool{
		`"resource.customizations.ignoreDifferences.all":` + rule:              true,
		`"resource.customizations.ignoreDifferences.apps_Deployment":` + rule:  true,
		`"resource.customizations.ignoreDifferences.apps_StatefulSet":` + rule: false,
		`"resource.customizations.ignoreDifferences.Deployment":` + rule:       false,
		`"resource.customizations.ignoreResourceUpdates.all":` + rule:          false,
		`"resource.customizations.ignoreDifferences.all":"{"`:                  false,
		older: true,
		older + `,"resource.customizations.ignoreDifferences.apps_Deployment":"{}"`: false,
	} {
		settings := decodeAs[*ArgoCDSettings](t, ConfigMapKind, `{"metadata":{"name":"argocd-cm"},"data":{`+data+`}}`)
		if got := application.WithArgoCDConfig(settings, nil).Ignores(web.CountField()); got != want {
			t.Errorf("%s: ignored is %t", data, got)
		}
	}
}

func TestSyncWindows(t *testing.T) {
	application := decodeAs[*GitOps](t, ApplicationKind,
		`{"metadata":{"name":"shop"},"spec":{"destination":{"namespace":"prod","server":"https://kubernetes.default.svc"}}}`)
	now := time.Date(2026, 1, 1, 10, 30, 0, 0, time.UTC)
	window := func(kind, schedule, more string) string {
		return `{"kind":"` + kind + `","schedule":"` + schedule + `","duration":"1h",` + more + `}`
	}
	const all, never = `"applications":["*"]`, "never"
	for name, test := range map[string]struct{ windows, want string }{
		"none":                 {"", "10:30"},
		"denied":               {window("deny", "0 10 * * *", all), "11:00"},
		"denied later":         {window("deny", "0 12 * * *", all), "10:30"},
		"denied twice":         {window("deny", "0 10,11 * * *", all), "12:00"},
		"always denied":        {window("deny", "* * * * *", all), never},
		"denied with a gap":    {strings.Replace(window("deny", "0-40,42-59 * * * *", all), "1h", "1m", 1), "10:41"},
		"denied until noon":    {strings.Replace(window("deny", "*/5 0-11 * * *", all), "1h", "5m", 1), "12:00"},
		"denied in India":      {strings.Replace(window("deny", "0-9 16 * * *", all+`,"timeZone":"Asia/Kolkata"`), "1h", "1m", 1), "10:40"},
		"allowed":              {window("allow", "0 10 * * *", all), "10:30"},
		"allowed later":        {window("allow", "0 14 * * *", all), "14:00"},
		"never allowed":        {window("allow", "0 0 30 2 *", all), never},
		"deny wins":            {window("allow", "15 10 * * *", all) + "," + window("deny", "0 10 * * *", all), "11:00"},
		"in a time zone":       {window("deny", "0 19 * * *", all+`,"timeZone":"Asia/Tokyo"`), "11:00"},
		"for another":          {window("deny", "0 10 * * *", `"applications":["bank"]`), "10:30"},
		"by cluster":           {window("deny", "0 10 * * *", `"applications":["bank"],"clusters":["https://*"]`), "11:00"},
		"by all its selectors": {window("deny", "0 10 * * *", all+`,"namespaces":["dev"],"andOperator":true`), "10:30"},
		"a bad schedule":       {window("deny", "TZ=UTC", all), "10:30"},
	} {
		t.Run(name, func(t *testing.T) {
			project := decodeAs[*AppProject](t, AppProjectKind, `{"metadata":{"name":"p"},"spec":{"syncWindows":[`+test.windows+`]}}`)
			got := never
			if at, ok := application.WithArgoCDConfig(nil, project).ArgoCD.Windows.NextOpen(now); ok {
				got = at.UTC().Format("15:04")
			}
			wantEqual(t, got, test.want)
		})
	}
}

func BenchmarkAWindowThatIsAlwaysClosed(b *testing.B) {
	windows := SyncWindows{{isDeny: true, schedule: parseSchedule("* * * * *"), duration: time.Minute, location: time.UTC}}
	for b.Loop() {
		windows.NextOpen(time.Date(2026, 1, 1, 10, 30, 0, 0, time.UTC))
	}
}

func TestWhatAnApplicationSaysOfItsLastSync(t *testing.T) {
	application := decodeAs[*GitOps](t, ApplicationKind, `{
		"metadata":{"name":"a","annotations":{"argocd.argoproj.io/skip-reconcile":"true",
			"argocd.argoproj.io/compare-options":"ServerSideDiff=true, IncludeMutationWebhook=true"}},
		"spec":{"syncPolicy":{"syncOptions":["ServerSideApply=true"]}},
		"status":{"sync":{"status":"OutOfSync","revisions":["c","d"]},
			"resources":[{"group":"apps","kind":"Deployment","name":"web","status":"OutOfSync"},
				{"group":"apps","kind":"Deployment","name":"api","status":"Synced"},{"kind":"Service","name":"web"}],
			"operationState":{"phase":"Failed","finishedAt":"2026-01-01T00:00:00Z","syncResult":{"revisions":["a","b"],"resources":[
				{"group":"apps","kind":"Deployment","name":"web","status":"SyncFailed","message":"denied"},
				{"group":"apps","kind":"Deployment","name":"api","status":"SyncFailed","message":"mended since"}]}}}}`)
	state := &application.ArgoCD
	web := Deployment.Ref("", "web")
	wantEqual(t, application.Resources, map[Ref]SyncStatus{web: OutOfSync, Deployment.Ref("", "api"): Synced})
	wantEqual(t, application.Failures, []Failure{{Object: web, Message: "denied"}})
	wantEqual(t, state.LastSync, SyncOperation{Revision: "a,b", Phase: "Failed", Finished: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)})
	wantEqual(t, state.Revision, "c,d")
	wantEqual(t, application.Frozen && state.ComparesAfterAdmission, true)
	wantEqual(t, state.Replaces(nil), false)
	wantEqual(t, state.Replaces(map[string]string{syncOptionsAnnotation: "Prune=false,Replace=true"}), true)
}
