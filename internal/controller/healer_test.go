package controller

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

func TestTheHealerCoversOnlyWhatItMay(t *testing.T) {
	for name, tc := range map[string]struct {
		scope                              HealScope
		selector                           labels.Set
		isAdopted, isSuspended, isUnlisted bool
		want                               bool
	}{
		"adopted":                     {scope: HealAdopted, isAdopted: true, want: true},
		"not adopted":                 {scope: HealAdopted},
		"not adopted, under all":      {scope: HealAll, want: true},
		"under none":                  {scope: HealNone, isAdopted: true},
		"suspended, under all":        {scope: HealAll, isAdopted: true, isSuspended: true},
		"ServiceScales were not read": {scope: HealAll, isUnlisted: true},
		"within the selector":         {scope: HealAll, selector: labels.Set{"tier": "1"}, want: true},
		"outside the selector":        {scope: HealAll, selector: labels.Set{"tier": "2"}},
	} {
		inv := inventory.New(inventory.Origin{Live: true}, time.Now())
		w, serviceScale := adopted("web", "1", nil)
		serviceScale.Spec.Suspend = tc.isSuspended
		inv.Put(w)
		if tc.isAdopted {
			inv.Put(serviceScale)
		}
		if !tc.isUnlisted {
			inv.MarkRead(workload.ServiceScaleKind)
		}
		opts := &Options{Heal: tc.scope, Selector: tc.selector.AsSelector()}
		if got := opts.heals(inv, w.Ref); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestARepairThatRecursIsLoggedOnce(t *testing.T) {
	patches := make([]heal.Patch, 1)
	for name, tc := range map[string]struct {
		repair   heal.Repair
		wantLogs int
	}{
		"healed":      {heal.Repair{Outcome: heal.Healed}, 2},
		"failed":      {heal.Repair{Outcome: heal.Failed}, 2},
		"planned":     {heal.Repair{Outcome: heal.Planned}, 1},
		"withheld":    {heal.Repair{Outcome: heal.Skipped, Patches: patches}, 1},
		"needless":    {heal.Repair{Outcome: heal.Skipped}, 0},
		"interrupted": {heal.Repair{Outcome: heal.Failed, Err: context.Canceled}, 0},
	} {
		var log strings.Builder
		c := offline(t)
		c.Log = slog.New(slog.NewTextHandler(&log, nil))
		current := newOfflineTerm(t, c)
		for range 2 {
			current.reportRepair(workload.Deployment.Ref("shop", "web"), &tc.repair)
		}
		if got := strings.Count(log.String(), "\n"); got != tc.wantLogs {
			t.Errorf("%s: logged %d times, want %d", name, got, tc.wantLogs)
		}
	}
}
