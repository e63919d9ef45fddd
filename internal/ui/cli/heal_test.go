package cli

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// repairWithPatch returns a repair that needs one patch.
func repairWithPatch(outcome heal.Outcome, message string) heal.Repair {
	return heal.Repair{Outcome: outcome, Message: message, Patches: []heal.Patch{{ReplicaSet: "web-1"}}}
}

func TestWhichRepairsMakeHealExit1(t *testing.T) {
	for name, tc := range map[string]struct {
		dryRun   apply.DryRun
		exitCode bool
		repair   heal.Repair
		want     bool
	}{
		"healed":                      {repair: repairWithPatch(heal.Healed, "")},
		"withheld":                    {repair: repairWithPatch(heal.Skipped, ""), want: true},
		"left alone":                  {repair: heal.Repair{Outcome: heal.Skipped}},
		"withheld in a dry run":       {dryRun: apply.DryRunClient, repair: repairWithPatch(heal.Skipped, "")},
		"planned with --exit-code":    {dryRun: apply.DryRunClient, exitCode: true, repair: repairWithPatch(heal.Planned, ""), want: true},
		"left alone with --exit-code": {dryRun: apply.DryRunClient, exitCode: true, repair: heal.Repair{Outcome: heal.Skipped}},
	} {
		t.Run(name, func(t *testing.T) {
			opts := healOptions{writeRun: &writeRun{dryRun: tc.dryRun}, failsOnDrift: tc.exitCode}
			if got := opts.failsOn(tc.repair); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestRepeatedHealingPrintsOnlyNews(t *testing.T) {
	healed := repairWithPatch(heal.Healed, "healed")
	withheld := repairWithPatch(heal.Skipped, "withheld")
	interrupted := repairWithPatch(heal.Failed, "cancelled")
	interrupted.Err = context.Canceled
	for name, tc := range map[string]struct {
		previous []heal.Repair
		repair   heal.Repair
		isNews   bool
	}{
		"withheld for the first time": {repair: withheld, isNews: true},
		"withheld again":              {previous: []heal.Repair{withheld}, repair: withheld},
		"withheld for another reason": {previous: []heal.Repair{withheld}, repair: repairWithPatch(heal.Skipped, "other"), isNews: true},
		"healed again":                {previous: []heal.Repair{healed}, repair: healed, isNews: true},
		"left alone":                  {repair: heal.Repair{Outcome: heal.Skipped, Message: "left alone"}},
		"interrupted":                 {repair: interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			news := newsAmong([]heal.Repair{tc.repair}, tc.previous)
			if isNews := len(news) > 0; isNews != tc.isNews {
				t.Errorf("got news: %t, want %t", isNews, tc.isNews)
			}
		})
	}
}

func TestHealKeepsToKindsThatDrift(t *testing.T) {
	web := snapshot.Name{Type: "Deployment", Name: "web"}
	db := snapshot.Name{Type: "StatefulSet", Name: "db"}
	for name, tc := range map[string]struct {
		names []snapshot.Name
		args  []string
		// want is nil if the names are refused.
		want []snapshot.Name
	}{
		"a bare name":                  {names: []snapshot.Name{{Name: "db"}}, args: []string{"db"}, want: []snapshot.Name{{Name: "db"}}},
		"a StatefulSet among files":    {names: []snapshot.Name{db, web}, want: []snapshot.Name{web}},
		"a StatefulSet as an argument": {names: []snapshot.Name{db, web}, args: []string{"sts/db", "deploy/web"}},
		"files with nothing else":      {names: []snapshot.Name{db}},
	} {
		t.Run(name, func(t *testing.T) {
			src := &source{options: snapshot.Options{Names: tc.names}}
			err := keepHealableKinds(&scope{names: tc.names, sources: []*source{src}}, tc.args)
			var got []snapshot.Name
			if err == nil {
				got = src.options.Names
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("error %v\n%s", err, diff)
			}
		})
	}
}
