package workload

import "testing"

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
		"Argo CD, by pointer":       {argo(`"group":"apps","jsonPointers":["/spec/replicas"]`), true},
		"Argo CD, by jq and globs":  {argo(`"group":"*","name":"w*","jqPathExpressions":[".spec.replicas"]`), true},
		"Argo CD, by manager":       {argo(`"group":"apps","managedFieldsManagers":["keda"]`), true},
		"Argo CD, another manager":  {argo(`"group":"apps","managedFieldsManagers":["helm"]`), false},
		"Argo CD, the core group":   {argo(`"jsonPointers":["/spec/replicas"]`), false},
		"Flux, everything":          {flux(`"paths":["/spec"]`), true},
		"Flux, another path":        {flux(`"paths":["/spec/template"]`), false},
		"Flux, part of the name":    {flux(`"paths":["/spec"],"target":{"name":"we"}`), false},
		"Flux, an invalid pattern":  {flux(`"paths":["/spec"],"target":{"name":"("}`), false},
		"Flux, by label":            {flux(`"paths":["/spec"],"target":{"labelSelector":"tier=1"}`), true},
		"Flux, another annotation":  {flux(`"paths":["/spec"],"target":{"annotationSelector":"tier=1"}`), false},
		"a HelmRelease, by pattern": {helmRelease(`"paths":["/spec/replicas"],"target":{"name":"api|web"}`), true},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, test.gitOps.Ignores(web), test.want)
		})
	}
}
