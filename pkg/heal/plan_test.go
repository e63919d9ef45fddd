package heal_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestPlanOnCaptures(t *testing.T) { planCases(t, "../../testdata/cases/drift") }

func TestPlanOnRollouts(t *testing.T) { planCases(t, "../../testdata/cases/rollouts") }

func planCases(t *testing.T, cases string) {
	dirs, err := os.ReadDir(cases)
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			var want struct {
				Deployment, Target, Verdict string
				Patches                     []heal.Patch
			}
			data, err := os.ReadFile(filepath.Join(cases, dir.Name(), "expected.json"))
			if err == nil {
				err = json.Unmarshal(data, &want)
			}
			if err != nil {
				t.Fatal(err)
			}
			kind, name := "deployment", want.Deployment
			if want.Target != "" {
				kind, name, _ = strings.Cut(want.Target, "/")
			}
			s, err := snapshot.LoadFiles(t.Context(), []string{filepath.Join(cases, dir.Name(), "objects.yaml")}, nil,
				snapshot.Options{Names: []snapshot.Name{{Type: kind, Name: name}}})
			if err != nil {
				t.Fatal(err)
			}
			drift := inspect.Workloads(s)[0].Drift
			if want.Verdict != "" && !strings.EqualFold(string(drift), want.Verdict) {
				t.Errorf("drift is %s, want %s", drift, want.Verdict)
			}

			repairs := heal.Plan(s, heal.Options{AllowDowntime: true})
			if drift == inspect.DriftClean || drift == "" {
				if len(repairs) > 0 {
					t.Errorf("want no repair, got %+v", repairs)
				}
				return
			}
			got := repairs[0]
			if diff := cmp.Diff(want.Patches, got.Patches, cmpopts.IgnoreFields(heal.Patch{}, "Before"), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("patches (-want +got):\n%s", diff)
			}
			if got.Drift != drift || (got.Outcome == heal.Planned) != (len(want.Patches) > 0) {
				t.Errorf("the repair is %s and %s", got.Drift, got.Outcome)
			}
			withheld := heal.Plan(s, heal.Options{})[0].Outcome != got.Outcome
			if withheld != strings.Contains(dir.Name(), "recreate") {
				t.Errorf("withheld without AllowDowntime: %t", withheld)
			}
		})
	}
}
