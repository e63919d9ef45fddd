package diff_test

import (
	"os"
	"strings"
	"testing"
)

// objectsOf returns the objects of a case that was captured beside the real Argo CD.
func objectsOf(t *testing.T, name string) string {
	t.Helper()
	objects, err := os.ReadFile("../../testdata/cases/gitops/" + name + "/objects.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(objects)
}

func TestArgoCDsIgnoreRulesAndReplace(t *testing.T) {
	recipe := objectsOf(t, "argocd-recipe-holds-bounds")
	replaces := objectsOf(t, "argocd-replace-wipes-pin")
	api := func(parts ...object) (file string) {
		for _, part := range parts {
			file += strings.ReplaceAll(part.String(), "web", "api")
		}
		return file
	}
	inGit := api(omitted, hpa("minReplicas: 1, maxReplicas: 3"))
	const respect = "RespectIgnoreDifferences=true"
	without := func(dump string) string { return strings.ReplaceAll(dump, respect, "Validate=true") }
	committed := serviceScale("intents: {steady: {replicas: 2}}")
	runRows(t, map[string]row{
		"the rule keeps the bounds":    {dump: recipe, manifests: inGit, want: "Unchanged 5"},
		"the rule keeps the count":     {dump: recipe, manifests: api(three), want: "Unchanged 5"},
		"a rule that is not respected": {dump: without(recipe), manifests: inGit, want: "Changed 5 then 3", reason: "undoes the intents"},
		"a replace wipes the pin":      {dump: replaces, manifests: documents(omitted, committed), want: "Changed 4 then 2", reason: "wipes intent pin"},
		"a replace drops the count":    {dump: without(replaces), manifests: documents(omitted), want: "Changed 1 then 4", reason: "Replace=true"},
	})
}
