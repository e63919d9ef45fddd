package install

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func TestAdditionsAreFoundAtAnyDepth(t *testing.T) {
	ours := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal([]byte(CRD), ours); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ old, edited, want string }{
		{"name: v1alpha1", "name: v1", "version v1"},
		{" suspend:", " later:", "the field spec.later"},
		{" atMost:", " later:", "the field spec.intents.*.later"},
		{" lastTransitionTime:", " later:", "the field status.conditions[*].later"},
		{"- Succeeded", "- Later", `the value "Later" of status.workflowStatus`},
		{"x-kubernetes-map-type: atomic", "x-kubernetes-preserve-unknown-fields: true", "fields of any name at .spec.intents.*"},
		// An earlier release has less, or other words and limits.
		{"- Succeeded", "", ""},
		{"maxProperties: 32", "maxProperties: 16", ""},
		{"description: A floor.", "description: The least.", ""},
	} {
		var installed apiextensionsv1.CustomResourceDefinition
		edited := strings.Replace(CRD, test.old, test.edited, 1)
		if err := yaml.Unmarshal([]byte(edited), &installed); err != nil || edited == CRD {
			t.Fatalf("cannot replace %q: %v", test.old, err)
		}
		if got := strings.Join(additions(&installed, ours), ", "); got != test.want {
			t.Errorf("with %q: got %q, want %q", test.edited, got, test.want)
		}
	}
}
