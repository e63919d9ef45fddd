package inspect_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCaptures(t *testing.T) {
	const cases = "../../testdata/cases/writers"
	dirs, err := os.ReadDir(cases)
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	type answer struct {
		Target, Namespace, LastWriter string
		Findings                      []inspect.Code
	}
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			var want answer
			if err := json.Unmarshal(read(t, cases, dir.Name(), "expected.json"), &want); err != nil {
				t.Fatal(err)
			}
			s, err := snapshot.LoadFiles(t.Context(), []string{filepath.Join(cases, dir.Name(), "objects.yaml")}, nil,
				snapshot.Options{Names: []snapshot.Name{{Name: filepath.Base(want.Target)}}})
			if err != nil {
				t.Fatal(err)
			}
			report := inspect.Workloads(s)[0]
			got := answer{report.Ref().String(), report.Metadata.Namespace, report.LastWriter.Manager, []inspect.Code{}}
			for _, finding := range report.Findings {
				if finding.Severity != inspect.SeverityInfo || finding.Code == inspect.CodeOwnedByOperator {
					got.Findings = append(got.Findings, finding.Code)
				}
			}
			slices.Sort(got.Findings)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	all := func(pattern, path string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(read(t, path), -1) {
			found = append(found, string(match[1]))
		}
		slices.Sort(found)
		return found
	}
	declared := all(`Code = "(\w+)"`, "finding.go")
	documented := all("(?m)^\\| `(\\w+)` \\| (?:Info|Warning|Error)", "../../docs/findings.md")
	if diff := cmp.Diff(declared, documented); diff != "" || len(declared) == 0 {
		t.Errorf("codes (-declared +documented):\n%s", diff)
	}
}

func TestAServiceScaleStandsForItsTarget(t *testing.T) {
	const steady = "intents: {steady: {replicas: 2}}"
	dump := web(3) + serviceScale("web", steady) + serviceScale("duplicate", steady) + hpa("web", 3)
	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := inspect.Explain(s, s.Workloads()[0], inspect.ExplainOptions{})
	for _, name := range []string{"web", "duplicate"} {
		got := inspect.Explain(s, workload.ServiceScaleKind.Ref("default", name), inspect.ExplainOptions{})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("ServiceScale %s (-its target +got):\n%s", name, diff)
		}
	}
}

func TestAnyOtherReferenceIsReportedAsAbsent(t *testing.T) {
	throughScale := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web",
		"spec: {scaleTargetRef: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: missing}, maxReplicas: 9}")
	dump := web(3) + throughScale + scaledObject("") + podOf("ReplicaSet", "web", 0, "", "", "")
	s, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, ref := range []snapshot.Ref{
		{},
		workload.ServiceScaleKind.Ref("default", "missing"),
		workload.HPAKind.Ref("default", "web"),
		workload.ScaledObjectKind.Ref("default", "web"),
		workload.PodKind.Ref("default", "web"),
	} {
		if report := inspect.Explain(s, ref, inspect.ExplainOptions{ScaleTo: new(int32(1))}); !report.Absent {
			t.Errorf("%s: got %+v", ref, report)
		}
	}
}
