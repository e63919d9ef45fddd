package workload

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	countOnly     = `{"f:spec":{"f:replicas":{}}}`
	templateOnly  = `{"f:spec":{"f:template":{"f:spec":{"f:replicas":{}}}}}`
	wholeManifest = `{"f:metadata":{"f:annotations":{"f:a/b":{}}},"f:spec":{".":{},"f:replicas":{},"f:selector":{}}}`
)

func updateBy(manager, fields string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager:   manager,
		Operation: metav1.ManagedFieldsOperationUpdate,
		FieldsV1:  metav1.NewFieldsV1(fields),
	}
}

func applyBy(manager, fields string) metav1.ManagedFieldsEntry {
	entry := updateBy(manager, fields)
	entry.Operation = metav1.ManagedFieldsOperationApply
	return entry
}

func through(subresource string, entry metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry {
	entry.Subresource = subresource
	return entry
}

func writtenAt(second int64, entry metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry {
	entry.Time = &metav1.Time{Time: time.Unix(second, 0)}
	return entry
}

func TestFieldSetHas(t *testing.T) {
	for name, test := range map[string]struct {
		fields string
		path   []string
		want   bool
	}{
		"a field":                   {countOnly, []string{"spec", "replicas"}, true},
		"a field after others":      {wholeManifest, []string{"spec", "selector"}, true},
		"a parent of a field":       {countOnly, []string{"spec"}, true},
		"a key with a slash":        {wholeManifest, []string{"metadata", "annotations", "a/b"}, true},
		"an escaped key":            {`{"f:a\/b": {}}`, []string{"a/b"}, true},
		"the same name, deeper":     {templateOnly, []string{"spec", "replicas"}, false},
		"the same name, in a later": {`{"f:spec":{},"f:status":{"f:replicas":{}}}`, []string{"spec", "replicas"}, false},
		"a longer name":             {`{"f:spec":{"f:replicasets":{}}}`, []string{"spec", "replicas"}, false},
		"no fields":                 {``, []string{"spec"}, false},
		"malformed":                 {`{"f:spec":["f:replicas"]}`, []string{"spec", "replicas"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, fieldSet(test.fields).has(test.path...), test.want)
		})
	}
}

// The oracle is the API server's own reader of these entries.
func FuzzManagedFields(f *testing.F) {
	for _, seed := range []string{countOnly, templateOnly, wholeManifest, `{"f:status":{"f:replicas":{}}}`, `{"f:spec":[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// Whatever the data, these must not panic.
		fieldSet(data).has("spec", "replicas")
		fieldSet(data).namesUnder("spec")
		fieldSet(data).withoutSpecFields("replicas")

		var set fieldpath.Set
		if !json.Valid(data) || set.FromJSON(bytes.NewReader(data)) != nil {
			return
		}
		stored, err := set.ToJSON()
		if err != nil || !json.Valid(stored) {
			return
		}
		replicas := fieldpath.MakePathOrDie("spec", "replicas")
		hasFieldsBeneath := !set.WithPrefix(replicas[0]).WithPrefix(replicas[1]).Empty()
		want := set.Has(replicas) || hasFieldsBeneath
		entry := updateBy("anyone", string(stored))
		if got := ownsReplicas(&entry); got != want {
			t.Errorf("%s owns replicas: got %t, want %t", stored, got, want)
		}
		if got := slices.Contains(fieldSet(stored).namesUnder("spec"), "replicas"); got != want {
			t.Errorf("%s names replicas: got %t, want %t", stored, got, want)
		}
	})
}

func TestWhoOwnsTheCount(t *testing.T) {
	ownership := newOwnership(&metav1.ObjectMeta{ManagedFields: ManagedFields{
		applyBy("argocd", wholeManifest),
		applyBy("handover", countOnly),
		through("scale", updateBy(HPAManager, countOnly)),
		updateBy("kubectl-set", templateOnly),
		updateBy("kubectl-label", `{"f:metadata":{"f:labels":{}}}`),
		through("status", updateBy("controller", countOnly)),
		{Manager: "no fields"},
	}})
	wantEqual(t, ownership.FieldOwners, []FieldOwner{
		{Manager: "argocd", ServerSide: true},
		{Manager: "handover", ServerSide: true, IsPartial: true},
		{Manager: HPAManager, ViaScale: true},
	})
	wantEqual(t, ownership.OtherManagers, []FieldOwner{{Manager: "kubectl-set"}})
}

func TestLastOwner(t *testing.T) {
	update := FieldOwner{Manager: "update"}
	datedApply := FieldOwner{Manager: "dated", ServerSide: true, Time: time.Unix(1, 0)}
	undatedApply := FieldOwner{Manager: "undated", ServerSide: true}
	placeholder := FieldOwner{Manager: PlaceholderManager}
	for name, test := range map[string]struct {
		ownership Ownership
		want      FieldOwner
	}{
		"no owner":                        {},
		"an update beats a later apply":   {Ownership{FieldOwners: []FieldOwner{datedApply, update}}, update},
		"an apply that changed something": {Ownership{FieldOwners: []FieldOwner{undatedApply, datedApply}}, datedApply},
		"anyone beats the placeholder":    {Ownership{FieldOwners: []FieldOwner{placeholder, undatedApply}}, undatedApply},
		"the count is elsewhere":          {Ownership{FieldOwners: []FieldOwner{update}, CountIsElsewhere: true}, FieldOwner{}},
	} {
		t.Run(name, func(t *testing.T) {
			got, ok := (&Workload{Ownership: test.ownership}).LastOwner()
			wantEqual(t, got, test.want)
			wantEqual(t, ok, test.want != FieldOwner{})
		})
	}
}

func TestEachIntentsWriterIsItsLatest(t *testing.T) {
	writers := intentWriters(ManagedFields{
		writtenAt(2, applyBy("later", `{"f:spec":{"f:intents":{"f:pin":{}},"f:targetRef":{}}}`)),
		writtenAt(1, updateBy("earlier", `{"f:spec":{"f:intents":{".":{},"f:pin":{},"f:steady":{}}}}`)),
	})
	wantEqual(t, writers, map[string]FieldOwner{
		"pin":    {Manager: "later", ServerSide: true, Time: time.Unix(2, 0)},
		"steady": {Manager: "earlier", Time: time.Unix(1, 0)},
	})
}

func TestOwnersOfAFieldByName(t *testing.T) {
	entries := ManagedFields{
		updateBy(v1alpha1.FieldManager, countOnly),
		updateBy("helm", wholeManifest),
		through("scale", updateBy("kubectl", countOnly)),
	}
	for field, wantReconciler := range map[string]bool{"replicas": true, "a/b": false} {
		reconciler, others := entries.OwnersOf(field)
		wantEqual(t, reconciler, wantReconciler)
		wantEqual(t, others, []FieldOwner{{Manager: "helm"}})
	}
}

func TestTheReconcilerGivesUpFields(t *testing.T) {
	const bounds = `{"f:metadata":{"f:annotations":{}},"f:spec":{"f:maxReplicas":{},"f:minReplicas":{}}}`
	entriesWith := func(reconcilers string) ManagedFields {
		return ManagedFields{applyBy("helm", bounds), updateBy(v1alpha1.FieldManager, reconcilers)}
	}
	for name, test := range map[string]struct {
		fields []string
		want   ManagedFields
	}{
		"one that it does not own": {[]string{"behavior"}, nil},
		"one of two": {
			[]string{"minReplicas", "behavior"},
			entriesWith(`{"f:metadata":{"f:annotations":{}},"f:spec":{"f:maxReplicas":{}}}`),
		},
		"all, and so the spec too": {
			[]string{"minReplicas", "maxReplicas"},
			entriesWith(`{"f:metadata":{"f:annotations":{}}}`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			stored := entriesWith(bounds)
			wantEqual(t, stored.Without(test.fields...), test.want)
			wantEqual(t, stored, entriesWith(bounds))
		})
	}
}

func TestWithoutReconciler(t *testing.T) {
	reconcilers := updateBy(v1alpha1.FieldManager, countOnly)
	helms := updateBy("helm", wholeManifest)
	for name, test := range map[string]struct{ stored, want ManagedFields }{
		"the reconciler has none": {},
		"others remain":           {ManagedFields{reconcilers, helms}, ManagedFields{helms}},
		"it was the only one":     {ManagedFields{reconcilers}, ManagedFields{{}}},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, test.stored.WithoutReconciler(), test.want)
		})
	}
}
