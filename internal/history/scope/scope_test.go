package scope

import (
	"slices"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

var (
	web    = workload.Deployment.Ref("shop", "web")
	ledger = workload.StatefulSet.Ref("bank", "ledger")
)

// newInventory has web, which is labelled, and ledger, which has a ServiceScale.
func newInventory() *inventory.Inventory {
	inv := inventory.New(inventory.Origin{Live: true}, time.Time{})
	inv.Put(
		&workload.Workload{Meta: workload.Meta{Ref: web, Labels: map[string]string{"tier": "1"}}},
		&workload.Workload{Meta: workload.Meta{Ref: ledger}},
		&workload.ServiceScale{
			Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref("bank", "sizing")},
			Spec: v1alpha1.ServiceScaleSpec{TargetRef: v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "ledger"}},
		},
	)
	return inv
}

func TestWhatAScopeCovers(t *testing.T) {
	deleted := workload.Deployment.Ref("shop", "cart")
	type names = []snapshot.Name
	for name, test := range map[string]struct {
		opts           snapshot.Options
		selected       []workload.Ref
		unmatched      []error
		wantNamespaces []string
		want           []workload.Ref
	}{
		"everything":         {wantNamespaces: []string{""}, want: []workload.Ref{web, ledger, deleted}},
		"a selector":         {opts: snapshot.Options{Selector: "tier=1"}, wantNamespaces: []string{""}, want: []workload.Ref{web}},
		"a kind":             {opts: snapshot.Options{Names: names{{Type: "sts"}}}, wantNamespaces: []string{""}, want: []workload.Ref{ledger}},
		"all that's adopted": {opts: snapshot.Options{Names: names{{Type: "servicescales"}}}, wantNamespaces: []string{""}, want: []workload.Ref{ledger}},
		"a name, in its own namespace": {
			opts: snapshot.Options{Names: names{{Name: "web"}}}, selected: []workload.Ref{web},
			wantNamespaces: []string{"shop"}, want: []workload.Ref{web},
		},
		"a name that was not found": {
			opts:           snapshot.Options{Namespace: "shop", Names: names{{Name: "cart"}}},
			unmatched:      []error{&inventory.MissingError{Name: "cart", Err: inventory.ErrNameNotFound}},
			wantNamespaces: []string{"shop"}, want: []workload.Ref{deleted},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inv := newInventory()
			inv.Select(test.selected, test.unmatched)
			s, err := OfSnapshot(inv, test.opts)
			if err != nil {
				t.Fatal(err)
			}
			got := slices.DeleteFunc([]workload.Ref{web, ledger, deleted}, func(ref workload.Ref) bool { return !s.Selects(inv, ref) })
			if !slices.Equal(got, test.want) || !slices.Equal(s.Namespaces, test.wantNamespaces) {
				t.Errorf("got %v in %q, want %v in %q", got, s.Namespaces, test.want, test.wantNamespaces)
			}
		})
	}
}

func TestAScopeFallsBackAsItsSnapshotDid(t *testing.T) {
	var opts snapshot.Options
	opts.Internal.FallbackNamespace = "shop"
	for unread, want := range map[string]string{inventory.NamespacesGap: "shop", "pods": ""} {
		inv := newInventory()
		inv.AddUnread(unread, "forbidden")
		s, err := OfSnapshot(inv, opts)
		if err != nil || !slices.Equal(s.Namespaces, []string{want}) {
			t.Errorf("with %s unread: got %q, %v", unread, s.Namespaces, err)
		}
	}
}

func TestIsCalled(t *testing.T) {
	for name, want := range map[snapshot.Name]bool{
		{}:                               true,
		{Name: "web"}:                    true,
		{Type: "deploy"}:                 true,
		{Type: "deploy", Name: "web"}:    true,
		{Type: "sts", Name: "web"}:       false,
		{Name: "cart"}:                   false,
		{Name: "web", Namespace: "bank"}: false,
	} {
		if got := IsCalled(web, name); got != want {
			t.Errorf("%+v: got %t", name, got)
		}
	}
}
