package install

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestRolesCoverEveryWorkloadKind(t *testing.T) {
	manifests, err := defaultController().Manifests()
	if err != nil {
		t.Fatal(err)
	}
	for name, verb := range map[string]string{"servicescale-controller": "patch", "servicescale-viewer": "watch"} {
		var role rbacv1.ClusterRole
		i := slices.IndexFunc(manifests, func(m manifest) bool { return m.GetKind() == "ClusterRole" && m.GetName() == name })
		if i < 0 {
			t.Fatalf("there is no ClusterRole %s", name)
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifests[i].Object, &role); err != nil {
			t.Fatal(err)
		}
		for _, kind := range workload.Kinds() {
			if !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.APIGroups, kind.Group) && slices.Contains(rule.Resources, kind.Resource) && slices.Contains(rule.Verbs, verb)
			}) {
				t.Errorf("%s may not %s %s; add a rule to controller.yaml", name, verb, kind.Resource)
			}
		}
	}
}
