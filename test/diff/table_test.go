package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// row is a workload of its own: its count in the last manifest, who then changed it to 5, and its count in the next.
type row struct{ kind, previous, since, next string }

func (r row) name() string {
	return strings.ToLower(strings.Join([]string{"was", r.previous, r.since, r.next, r.kind}, "-"))
}
func (r row) ref() string { return strings.ToLower(r.kind) + "/" + r.name() }

func table() (rows []row) {
	for _, previous := range []string{"3", ""} {
		for _, since := range []string{"nobody", "scale", "patch"} {
			for _, next := range []string{"3", "4", "5", "", "null"} {
				rows = append(rows, row{"Deployment", previous, since, next})
			}
		}
	}
	return append(rows, row{"CloneSet", "3", "patch", "3"}, row{"CloneSet", "3", "patch", "4"}, row{"CloneSet", "3", "nobody", "4"})
}

func TestEveryRowOfTheTable(t *testing.T) {
	t.Parallel()
	helm4ServerSide := tool{helm: controlplane.Helm4, flags: []string{"--server-side=true"}}
	for name, test := range map[string]struct {
		first, second tool
		flags         []string
	}{
		"kubectl":                {first: kubectl, second: kubectl},
		"server-side":            {first: serverSide, second: serverSide},
		"Helm 3":                 {first: helm3, second: helm3},
		"Helm 4":                 {first: helm4, second: helm4},
		"kubectl to server-side": {kubectl, serverSide, []string{"--applier=server-side"}},
		"Helm 3 to Helm 4":       {helm3, helm4, []string{"--applier=helm4"}},
		"Helm 3 to server-side":  {helm3, helm4ServerSide, []string{"--applier=server-side"}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			var before, after string
			rows := map[string]row{}
			for _, r := range table() {
				rows[r.name()], before, after = r, before+workload(r.kind, r.name(), r.previous), after+workload(r.kind, r.name(), r.next)
			}
			test.first.apply(ns, before).WantExit(0)
			for _, r := range rows {
				if r.since != "nobody" {
					subresource := map[string][]string{"scale": {"scale"}}[r.since]
					_, err := ns.Resource(strings.ToLower(r.kind)).Patch(t.Context(), r.name(), types.MergePatchType, []byte(`{"spec":{"replicas":5}}`),
						metav1.PatchOptions{FieldManager: "other"}, subresource...)
					rig.Check(t, err)
				}
			}
			check := func(force ...string) (conflicts bool) {
				// An object that conflicts is left as it is, labels and all.
				round := fmt.Sprint("r", len(force))
				after := strings.ReplaceAll(after, "metadata: {name:", "metadata: {labels: {round: "+round+"}, name:")
				diffs := predict(ns.User, 1, after, slices.Concat(test.flags, force)...)
				rig.WantEqual(t, "workloads", len(diffs), len(rows))
				dump := ns.Kubectl("get", "deploy,clonesets,secrets", "-o", "json", "--show-managed-fields").WantExit(0).Stdout
				fromDump := predict(ns.WithContexts(ns.DeadContext("dead")), 1, after, slices.Concat(test.flags, force, []string{"-n", ns.Name, "--against", save(t, dump)})...)
				result := test.second.apply(ns, after, force...)
				for i, d := range diffs {
					r := rows[d.Target.Name]
					conflicted := rig.Get[metav1.PartialObjectMetadata](ns, r.ref()).Labels["round"] != round
					if got := ns.Replicas(r.ref()); d.To == nil || *d.To != got || conflicted != (d.Outcome == diff.Conflict) || (d.Outcome == diff.Changed) != (got != *d.From) {
						t.Errorf("%+v, %v: it has %d, with a conflict: %t; predicted %s: %s", r, force, got, conflicted, d.Outcome, d.Message)
					}
					if test.flags == nil && d.Applier != test.first.applier || fromDump[i].Outcome != d.Outcome || fromDump[i].Message != d.Message {
						t.Errorf("%+v: the applier is %s, and a dump gives %+v", r, d.Applier, fromDump[i])
					}
					conflicts = conflicts || conflicted
				}
				if conflicts == (result.ExitCode == 0) {
					t.Errorf("conflicts: %t, but:\n%s", conflicts, result)
				}
				return conflicts
			}
			if check() {
				check("--force-conflicts")
			}
		})
	}
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump.json")
	rig.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
