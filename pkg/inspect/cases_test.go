package inspect_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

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
