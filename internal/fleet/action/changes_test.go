package action

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// adoptedAt4 returns the manifests of a Deployment with 4 replicas, and of its ServiceScale.
func adoptedAt4(name string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, status: {replicas: 4},
 spec: {replicas: 4, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app}]}}}}
---
{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: %[1]s},
 spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, intents: {steady: {replicas: 4}}}}
`, name)
}

func load(t *testing.T, manifests string) *inventory.Inventory {
	t.Helper()
	opts := snapshot.Options{Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	snap, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(manifests), opts)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

// changeIn returns a change of Deployment web in a namespace.
func changeIn(namespace string, result apply.Result) apply.Change {
	empty := inventory.New(inventory.Origin{}, time.Time{})
	return apply.NewChange(empty, workload.Deployment.Ref(namespace, "web"), result)
}

func TestAPreviewIsADryRunThatWaitsForNothing(t *testing.T) {
	snap := load(t, adoptedAt4("a")+adoptedAt4("b"))
	batch := &Changes{
		Snapshot: snap,
		Refs:     snap.Workloads(),
		Op:       Set("sale", v1alpha1.Intent{AtLeast: new(int32(9))}, 0),
		Wait:     &Wait{Progress: func(workload.Ref, string) { t.Error("the preview waited") }},
	}
	var got []string
	for _, change := range batch.Preview(t.Context()) {
		got = append(got, fmt.Sprint(change.Ref().Name, " ", change.Outcome, " ", *change.To))
	}
	if want := []string{"a Planned 9", "b Planned 9"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if batch.Options.DryRun != apply.DryRunNone || batch.Wait == nil {
		t.Error("the preview changed the batch that is to be run")
	}
}

func TestALifetimeCountsFromTheSnapshot(t *testing.T) {
	snap := load(t, adoptedAt4("web"))
	set := Set("sale", v1alpha1.Intent{AtLeast: new(int32(9))}, time.Hour)
	change := set(t.Context(), nil, snap, snap.Workloads()[0], apply.Options{DryRun: apply.DryRunClient})
	sale := change.Intents[len(change.Intents)-1]
	if want := snap.Now().Add(time.Hour); sale.ExpiresAt == nil || !sale.ExpiresAt.Time.Equal(want) {
		t.Errorf("intent %s expires at %v, want %v", sale.Name, sale.ExpiresAt, want)
	}
}

func TestOnlyTheWorkloadUnderABudgetIsWarnedOfIt(t *testing.T) {
	snap := load(t, adoptedAt4("a")+adoptedAt4("b")+`---
{apiVersion: v1, kind: ResourceQuotaList, items: []}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {matchLabels: {app: b}}, minAvailable: 3}}`)
	batch := &Changes{Snapshot: snap, Policies: snap, Refs: snap.Workloads(), Op: Set("cut", v1alpha1.Intent{AtMost: new(int32(2))}, 0)}
	changes := batch.Preview(t.Context())
	if len(changes[0].Warnings) != 0 || len(changes[1].Warnings) != 1 {
		t.Errorf("a has the warnings %q, and b has %q; want one for b alone", changes[0].Warnings, changes[1].Warnings)
	}
}

func TestWithheldAndFailedChangesAreNotWaitedFor(t *testing.T) {
	changes := []apply.Change{changeIn("a", apply.Result{Outcome: apply.Skipped}), changeIn("b", apply.Result{Outcome: apply.Failed})}
	// A wait would fail with an error, since there is no cluster.
	batch := &Changes{Snapshot: load(t, adoptedAt4("web")), Wait: &Wait{Progress: func(workload.Ref, string) {}}}
	for i, change := range batch.Finish(t.Context(), changes) {
		if change.Outcome != changes[i].Outcome || change.Err != nil {
			t.Errorf("%s became %s: %v", changes[i].Outcome, change.Outcome, change.Err)
		}
	}
}

func TestWhichChangesNeedAController(t *testing.T) {
	scaled := apply.Result{Outcome: apply.Scaled}
	deferred := apply.Result{Outcome: apply.Deferred}
	for name, tc := range map[string]struct {
		expires bool
		results []apply.Result
		want    string
	}{
		"a lasting intent":              {results: []apply.Result{scaled}},
		"a deferred change":             {results: []apply.Result{deferred}, want: sizeStays},
		"an expiry":                     {expires: true, results: []apply.Result{scaled}, want: expiryHasNoEffect},
		"an expiry, then a deferral":    {expires: true, results: []apply.Result{scaled, deferred}, want: sizeStays},
		"a deferral, then an expiry":    {expires: true, results: []apply.Result{deferred, scaled}, want: sizeStays},
		"an expiry that was not stored": {expires: true, results: []apply.Result{{Outcome: apply.Failed}}},
		"an expiry that was refused":    {expires: true, results: []apply.Result{{Outcome: apply.Skipped, Reason: plan.ReasonNoController}}},
	} {
		t.Run(name, func(t *testing.T) {
			var changes []apply.Change
			for _, result := range tc.results {
				changes = append(changes, changeIn("shop", result))
			}
			batch := &Changes{Expires: tc.expires}
			if got := batch.consequencesWithoutController(changes)["shop"]; got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestResizesLeaveOutWhatWillNotHappen(t *testing.T) {
	from4To9 := func(outcome apply.Outcome) apply.Result {
		return apply.Result{Outcome: outcome, From: new(int32(4)), To: new(int32(9))}
	}
	for name, tc := range map[string]struct {
		result apply.Result
		want   int
	}{
		"planned":          {result: from4To9(apply.Planned), want: 1},
		"deferred":         {result: from4To9(apply.Deferred), want: 1},
		"withheld":         {result: from4To9(apply.Skipped)},
		"failed":           {result: from4To9(apply.Failed)},
		"an unknown count": {result: apply.Result{Outcome: apply.Planned, From: new(int32(4))}},
	} {
		t.Run(name, func(t *testing.T) {
			resizes := Resizes(load(t, adoptedAt4("web")), []apply.Change{changeIn("default", tc.result)})
			if len(resizes) != tc.want {
				t.Errorf("got %v, want %d resizes", resizes, tc.want)
			}
		})
	}
}

func TestTheNamespacesWhosePoliciesAreRead(t *testing.T) {
	names := []snapshot.Name{{Name: "a"}, {Name: "b", Namespace: "bank"}, {Name: "c", Namespace: "bank"}, {Name: "d", Namespace: "shop"}}
	for name, tc := range map[string]struct {
		scope snapshot.Options
		want  []string
	}{
		"one namespace":             {scope: snapshot.Options{Namespace: "shop"}, want: []string{"shop"}},
		"names in other namespaces": {scope: snapshot.Options{Namespace: "shop", Names: names}, want: []string{"shop", "bank"}},
		"all namespaces":            {scope: snapshot.Options{Names: names}, want: []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := namespacesOf(tc.scope); !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
