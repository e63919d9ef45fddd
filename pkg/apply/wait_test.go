package apply

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestWhetherAnEditIsInForce(t *testing.T) {
	floorOf9 := changeRecord{edit: intent.Set("sale", atLeast(9))}
	removal := changeRecord{edit: intent.Unset("sale")}
	seed := intent.Set(v1alpha1.IntentAutoscaler, replicas(5))
	for name, tc := range map[string]struct {
		record    changeRecord
		intents   string
		isInForce bool
	}{
		"an intent as it was written":    {record: floorOf9, intents: "sale: {atLeast: 9}", isInForce: true},
		"an intent that was removed":     {record: floorOf9},
		"an intent that was changed":     {record: floorOf9, intents: "sale: {atLeast: 8}"},
		"an intent that a cap limits":    {record: floorOf9, intents: "sale: {atLeast: 9}, budget: {atMost: 6, priority: 9}"},
		"a removal":                      {record: removal, isInForce: true},
		"a removal that was undone":      {record: removal, intents: "sale: {atLeast: 9}"},
		"a set of the autoscaler intent": {record: changeRecord{edit: seed}, intents: "autoscaler: {replicas: 7}"},
		"a manifest's autoscaler intent": {record: changeRecord{edit: seed, isManifest: true}, intents: "autoscaler: {replicas: 7}", isInForce: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := planOf(t, deployment(4), serviceScale("intents: {steady: {replicas: 4}, "+tc.intents+"}"))
			why := tc.record.whyNotInForce(p)
			if isInForce := why == ""; isInForce != tc.isInForce {
				t.Errorf("in force is %t (%s), want %t", isInForce, why, tc.isInForce)
			}
		})
	}
}

func TestANamedIntentMustStayAsItWasFirstRead(t *testing.T) {
	first := planOf(t, deployment(4), serviceScale("intents: {steady: {replicas: 4}, sale: {atLeast: 9}}"))
	later := planOf(t, deployment(4), serviceScale("intents: {steady: {replicas: 4}, sale: {atLeast: 8}}"))
	callers := changeRecord{edit: intent.Set("steady", replicas(4))}
	record := callers
	record.expectIntentUnchanged(first, "sale")
	record.expectIntentUnchanged(later, "sale")
	if why := record.whyNotInForce(first); why != "" {
		t.Errorf("the intent as first read is not in force: %s", why)
	}
	if record.whyNotInForce(later) == "" {
		t.Error("the change of the intent went unnoticed")
	}
	if len(callers.edit.Set) != 1 {
		t.Errorf("the caller's own record was changed to %v", callers.edit.Set)
	}
}

func TestTheOptionsOfAWaitsReconciles(t *testing.T) {
	all := &Options{AllowDowntime: true, AllowDataLoss: true, Overwrite: true, Defer: true, DryRun: DryRunServer}
	for name, tc := range map[string]struct {
		opts WaitOptions
		want Options
	}{
		"a wait that only reads": {},
		"a wait of its own":      {opts: WaitOptions{Reconcile: all}, want: Options{AllowDowntime: true, AllowDataLoss: true, Overwrite: true}},
		"a wait after a change":  {opts: WaitOptions{Reconcile: all, After: &Change{}}, want: Options{AllowDowntime: true, AllowDataLoss: true}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := tc.opts.reconcileOptions(); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestTheOutcomeOfAWait(t *testing.T) {
	change := func(outcome Outcome, from, to int32) *Change {
		return &Change{Result: Result{Outcome: outcome, From: &from, To: &to}}
	}
	for name, tc := range map[string]struct {
		after    *Change
		workflow v1alpha1.WorkflowStatus
		want     Outcome
	}{
		"a wait of its own":          {workflow: v1alpha1.WorkflowSucceeded, want: Unchanged},
		"a deferred resize":          {after: change(Deferred, 4, 6), workflow: v1alpha1.WorkflowSucceeded, want: Scaled},
		"a deferred edit, no resize": {after: change(Deferred, 4, 4), workflow: v1alpha1.WorkflowSucceeded, want: Unchanged},
		"a resize that came back":    {after: change(Scaled, 4, 4), workflow: v1alpha1.WorkflowSucceeded, want: Scaled},
		"a timeout":                  {after: change(Scaled, 4, 6), workflow: v1alpha1.WorkflowProgressing, want: Failed},
	} {
		t.Run(name, func(t *testing.T) {
			w := &waiter{
				operation: begin(nil, load(t, deployment(4)), web, Options{}),
				waitOpts:  WaitOptions{After: tc.after},
				latest:    plan.Progress{Workflow: tc.workflow},
			}
			if tc.after != nil {
				w.continueFrom(tc.after)
			}
			w.fillVerdict()
			if w.change.Outcome != tc.want {
				t.Errorf("got %s, want %s", w.change.Outcome, tc.want)
			}
		})
	}
}
