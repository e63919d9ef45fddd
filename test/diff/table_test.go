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

// deploys are two in a row, perhaps by different tools.
type deploys struct {
	first, second tool
	// flags tell diff of the second tool, where it is not the first.
	flags []string
}

func TestEveryRowOfTheTable(t *testing.T) {
	t.Parallel()
	helm4ServerSide := tool{helm: controlplane.Helm4, flags: []string{"--server-side=true"}}
	for name, test := range map[string]deploys{
		"kubectl":                {first: kubectl, second: kubectl},
		"server-side":            {first: serverSide, second: serverSide},
		"Helm 3":                 {first: helm3, second: helm3},
		"Helm 4":                 {first: helm4, second: helm4},
		"kubectl to server-side": {first: kubectl, second: serverSide, flags: []string{"--applier=server-side"}},
		"Helm 3 to Helm 4":       {first: helm3, second: helm4, flags: []string{"--applier=helm4"}},
		"Helm 3 to server-side":  {first: helm3, second: helm4ServerSide, flags: []string{"--applier=server-side"}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			test.deployFirst(t, ns)
			if anyConflicted := test.checkSecond(t, ns); anyConflicted {
				test.checkSecond(t, ns, "--force-conflicts")
			}
		})
	}
}

// deployFirst applies the previous manifest of each row, and then lets the row's other writer change the count.
func (d deploys) deployFirst(t *testing.T, ns *rig.Namespace) {
	var manifests string
	for _, r := range table() {
		manifests += workload(r.kind, r.name(), r.previous)
	}
	d.first.apply(ns, manifests).WantExit(0)
	for _, r := range table() {
		if r.since == "nobody" {
			continue
		}
		var subresource []string
		if r.since == "scale" {
			subresource = []string{"scale"}
		}
		_, err := ns.Resource(strings.ToLower(r.kind)).Patch(t.Context(), r.name(), types.MergePatchType, []byte(`{"spec":{"replicas":5}}`),
			metav1.PatchOptions{FieldManager: "other"}, subresource...)
		rig.Check(t, err)
	}
}

// checkSecond predicts the next manifests, from the cluster and from a dump of it, and then applies them and compares.
func (d deploys) checkSecond(t *testing.T, ns *rig.Namespace, force ...string) (anyConflicted bool) {
	// An object that conflicts is left as it is, so it does not get this round's label.
	round := fmt.Sprint("r", len(force))
	var manifests string
	rows := map[string]row{}
	for _, r := range table() {
		rows[r.name()] = r
		manifests += strings.Replace(workload(r.kind, r.name(), r.next), "metadata: {name:", "metadata: {labels: {round: "+round+"}, name:", 1)
	}
	flags := slices.Concat(d.flags, force)
	predictions := predict(ns.User, 1, manifests, flags...)
	rig.WantEqual(t, "workloads", len(predictions), len(rows))
	dump := ns.Kubectl("get", "deploy,clonesets,secrets", "-o", "json", "--show-managed-fields").WantExit(0).Stdout
	offline := ns.WithContexts(ns.DeadContext("dead"))
	fromDump := predict(offline, 1, manifests, append(flags, "-n", ns.Name, "--against", save(t, dump))...)

	result := d.second.apply(ns, manifests, force...)
	for i, predicted := range predictions {
		r := rows[predicted.Target.Name]
		conflicted := rig.Get[metav1.PartialObjectMetadata](ns, r.ref()).Labels["round"] != round
		anyConflicted = anyConflicted || conflicted
		if count := ns.Replicas(r.ref()); !cameTrue(predicted, count, conflicted) {
			t.Errorf("%+v, %v: it has %d, with a conflict: %t; predicted %s: %s", r, force, count, conflicted, predicted.Outcome, predicted.Message)
		}
		if d.flags == nil && predicted.Applier != d.first.applier {
			t.Errorf("%+v: the applier is %s", r, predicted.Applier)
		}
		if fromDump[i].Outcome != predicted.Outcome || fromDump[i].Message != predicted.Message {
			t.Errorf("%+v: a dump gives %+v", r, fromDump[i])
		}
	}
	if anyConflicted == (result.ExitCode == 0) {
		t.Errorf("conflicts: %t, but:\n%s", anyConflicted, result)
	}
	return anyConflicted
}

// cameTrue reports whether a prediction has the count and the outcome that the apply had.
func cameTrue(predicted diff.Diff, count int32, conflicted bool) bool {
	if predicted.To == nil || *predicted.To != count {
		return false
	}
	changed := count != *predicted.From
	return conflicted == (predicted.Outcome == diff.Conflict) && changed == (predicted.Outcome == diff.Changed)
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump.json")
	rig.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
