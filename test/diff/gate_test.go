package diff_test

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// render returns what the tool is given to apply: for Helm, the output of "helm template".
func (a tool) render(ns *rig.Namespace, manifests string) string {
	if a.helm == "" {
		return manifests
	}
	return ns.Helm(a.helm, "template", "shop", ns.Chart(manifests)).WantExit(0).Stdout
}

// outcomes returns "NAME OUTCOME" for each workload, joined by commas.
func outcomes(diffs []diff.Diff) string {
	var rows []string
	for _, d := range diffs {
		rows = append(rows, d.Target.Name+" "+string(d.Outcome))
	}
	return strings.Join(rows, ", ")
}

func TestAWorkloadThatIsAddedTakenOutOrRenamed(t *testing.T) {
	eachTool(t, func(t *testing.T, ns *rig.Namespace, a tool) {
		// step predicts a deploy, makes it, and checks which workloads are left.
		step := func(manifests string, exit int, want, left string) {
			t.Helper()
			rig.WantEqual(t, "outcomes", outcomes(predict(ns.User, exit, a.render(ns, manifests), "--fail-on shrink")), want)
			a.apply(ns, manifests).WantExit(0)
			rig.WantEqual(t, "workloads", ns.Kubectl("get", "deploy", "-o", "jsonpath={.items[*].metadata.name}").WantExit(0).Stdout, left)
		}
		small := workload("Deployment", "web", "2")
		large := workload("Deployment", "web", "12")
		renamed := strings.Replace(small, "name: web", "name: web2", 1)
		step(small, 0, "web Created", "web")
		predict(ns.User, 1, large)
		step(large+workload("Deployment", "api", "2"), 0, "api Created, web Changed", "api web")
		if a.helm == "" {
			step(large, 0, "web Unchanged", "api web")
			step(renamed, 1, "web Unknown, web2 Created", "api web web2")
			return
		}
		step(large, 1, "api Changed, web Unchanged", "web")
		predict(viewer(ns), 1, a.render(ns, renamed))
		step(renamed, 1, "web Changed, web2 Created", "web2")
		step(workload("Deployment", "front", "1"), 1, "front Created, web2 Unknown", "front")
	})
}

func TestANamespaceThatDoesNotExistFails(t *testing.T) {
	ns := cluster.Parallel(t)
	manifest := workload("Deployment", "web", "3")
	typo := "-n " + ns.Name + "x"
	rig.WantIn(t, predict(ns.User, 1, manifest, typo)[0].Message, "does not exist")
	predict(ns.User, 0, "{apiVersion: v1, kind: Namespace, metadata: {name: "+ns.Name+"x}}\n"+manifest, typo)

	// Neither user may read Namespaces. The first has rights in the empty namespace alone, and the second in all.
	predict(viewer(ns), 0, manifest)
	viewer(ns).WithStdin(manifest).Do("diff -f - " + typo).WantExit(2)
	everywhere, err := cluster.RestrictedConfig(t.Context(), "", rig.Allow("list", "deployments"))
	rig.Check(t, err)
	rig.WantIn(t, predict(ns.As(everywhere), 1, manifest, typo)[0].Message, "may not exist")
}
