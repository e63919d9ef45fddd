package apply

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// A client dry run needs no cluster, so it shows what each function decides.
func TestClientDryRuns(t *testing.T) {
	ctx := t.Context()
	dryRun := Options{DryRun: DryRunClient}
	adopting := Options{DryRun: DryRunClient, Adopt: true}
	set := func(in v1alpha1.Intent, opts Options) func(*snapshot.Snapshot) Change {
		return func(snap *snapshot.Snapshot) Change { return Set(ctx, nil, snap, web, "sale", in, opts) }
	}
	reconcile := func(snap *snapshot.Snapshot) Change { return Reconcile(ctx, nil, snap, web, dryRun) }
	unset := func(snap *snapshot.Snapshot) Change { return Unset(ctx, nil, snap, web, "sale", dryRun) }
	suspend := func(snap *snapshot.Snapshot) Change { return Suspend(ctx, nil, snap, web, dryRun) }
	resume := func(snap *snapshot.Snapshot) Change { return Resume(ctx, nil, snap, web, dryRun) }
	adopt := func(snap *snapshot.Snapshot) Change {
		return Adopt(ctx, nil, snap, web, AdoptOptions{DryRun: DryRunClient})
	}
	release := func(snap *snapshot.Snapshot) Change {
		return Release(ctx, nil, snap, web, ReleaseOptions{DryRun: DryRunClient})
	}

	at4 := serviceScale("intents: {steady: {replicas: 4}}")
	at6 := serviceScale("intents: {steady: {replicas: 6}}")
	suspendedAt6 := serviceScale("suspend: true, intents: {steady: {replicas: 6}}")
	cappedAt4 := serviceScale("intents: {steady: {replicas: 6}, sale: {atMost: 4}}")

	// The workload has 4 replicas in each case.
	for name, tc := range map[string]struct {
		serviceScale string
		call         func(*snapshot.Snapshot) Change
		outcome      Outcome
		to           int32
		reason       string
		err          error
	}{
		"a reconcile with nothing to do": {serviceScale: at4, call: reconcile, outcome: Unchanged, to: 4},
		"a reconcile that resizes":       {serviceScale: at6, call: reconcile, outcome: Planned, to: 6},
		"a suspended reconcile":          {serviceScale: suspendedAt6, call: reconcile, outcome: Skipped, to: 6, reason: plan.ReasonSuspended},
		"an unadopted reconcile":         {call: reconcile, outcome: Failed, to: 4, err: ErrNotAdopted},
		"a floor":                        {serviceScale: at4, call: set(atLeast(9), dryRun), outcome: Planned, to: 9},
		"a floor with no ServiceScale":   {call: set(atLeast(9), dryRun), outcome: Failed, to: 4, err: ErrNotAdopted},
		"a floor that adopts":            {call: set(atLeast(7), adopting), outcome: Planned, to: 7},
		"the end of a cap":               {serviceScale: cappedAt4, call: unset, outcome: Planned, to: 6},
		"an unset of nothing":            {serviceScale: at4, call: unset, outcome: Unchanged, to: 4},
		"a suspension":                   {serviceScale: at6, call: suspend, outcome: Planned, to: 4, reason: plan.ReasonSuspended},
		"a resumption":                   {serviceScale: suspendedAt6, call: resume, outcome: Planned, to: 6},
		"an adoption":                    {call: adopt, outcome: Planned, to: 4},
		"a second adoption":              {serviceScale: at6, call: adopt, outcome: Unchanged, to: 4},
		"a release":                      {serviceScale: at6, call: release, outcome: Planned, to: 4},
		"a second release":               {call: release, outcome: Unchanged, to: 4},
	} {
		t.Run(name, func(t *testing.T) {
			change := tc.call(load(t, deployment(4), tc.serviceScale))
			if change.Outcome != tc.outcome || change.Reason != tc.reason || !errors.Is(change.Err, tc.err) {
				t.Fatalf("got %s (%s): %s; want %s (%s), %v", change.Outcome, change.Reason, change.Message, tc.outcome, tc.reason, tc.err)
			}
			if *change.From != 4 || *change.To != tc.to {
				t.Errorf("got %d to %d, want 4 to %d", *change.From, *change.To, tc.to)
			}
		})
	}
}

func TestAManifestKeepsTheIntentsThatItLeavesOut(t *testing.T) {
	snap := load(t, deployment(4), serviceScale("intents: {steady: {replicas: 4}, budget: {atMost: 7}}"))
	manifest := &v1alpha1.ServiceScale{
		ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: web.Name},
		Spec: v1alpha1.ServiceScaleSpec{
			TargetRef: snap.Workload(web).TargetRef(),
			Intents:   map[string]v1alpha1.Intent{"steady": replicas(10)},
		},
	}
	change := Manifest(t.Context(), nil, snap, manifest, Options{DryRun: DryRunClient})
	if change.Outcome != Planned || *change.To != 7 {
		t.Errorf("got %s to %d (%s), want Planned to 7", change.Outcome, *change.To, change.Message)
	}
}

func TestAChangeShowsItsResultsView(t *testing.T) {
	snap := load(t, deployment(4), hpaFrom2To40, serviceScale("intents: {sale: {atLeast: 9}}"))
	result := plan.NewResult(snap, web)
	plan.New(snap, snap.ServiceScale(web), plan.Options{DryRun: true}).FillPreview(&result)
	result.Fail(errors.New("the cause"))

	change := NewChange(snap, web, result)
	if len(change.Intents) != 1 || change.Generation != 3 {
		t.Errorf("got the intents %v of generation %d, want sale of generation 3", change.Intents, change.Generation)
	}
	if want := (inspect.Range{Min: 9, Max: 40}); change.Bounds.Desired != want {
		t.Errorf("got the bounds %v, want %v", change.Bounds.Desired, want)
	}
	if want := text.Sentences(change.Notes...) + ". The cause"; change.Message != want {
		t.Errorf("got the message %q, want %q", change.Message, want)
	}
	if change.View != nil {
		t.Error("the change keeps the view alive")
	}
}

func TestARefusedSetNamesEachMissingFlag(t *testing.T) {
	const deletesClaims = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 4,
 persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}}`
	snap := load(t, deletesClaims)
	shrink := v1alpha1.Intent{AtMost: new(int32(1))}
	change := Set(t.Context(), nil, snap, snap.Workloads()[0], "budget", shrink, Options{DryRun: DryRunClient})
	if !errors.Is(change.Err, ErrNotAdopted) || !strings.Contains(change.Message, "--adopt --allow-data-loss") {
		t.Errorf("got %s: %s", change.Outcome, change.Message)
	}
}
