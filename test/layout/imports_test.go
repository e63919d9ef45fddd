// Package layout_test keeps the packages in their order, and the public ones
// free of what must not be frozen.
package layout_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const (
	module            = "github.com/servicescale/kubectl-servicescale/"
	controllerRuntime = "sigs.k8s.io/controller-runtime"
)

// rowOf returns a package's row, or -1. It may import only from rows below its own.
func rowOf(pkg string) int {
	return slices.IndexFunc([][]string{
		{"cmd/kubectl-servicescale"},
		{"internal/cli"},
		{"pkg/tui", "internal/controller", "internal/failover", "internal/install"},
		{"internal/screen"},
		{"internal/action", "internal/render"},
		{"internal/history", "internal/diff"},
		{"pkg/apply"},
		{"pkg/heal"},
		{"pkg/inspect"},
		{"pkg/snapshot"},
		{"internal/evidence"},
		{"internal/mirror", "internal/audit"},
		{"internal/cluster", "internal/dump", "internal/plan"},
		{"internal/removal", "internal/fight", "internal/shortfall", "internal/autoscaling"},
		{"internal/bounds"},
		{"internal/owners"},
		{"internal/drift", "internal/forecast", "internal/writer"},
		{"internal/inventory"},
		{"internal/party"},
		{"internal/workload"},
		{"internal/intent"},
		{"pkg/api/v1alpha1", "internal/palette", "internal/parallel", "internal/protofield", "internal/text", "internal/version"},
	}, func(row []string) bool { return slices.Contains(row, pkg) })
}

func TestImportsRunOneWay(t *testing.T) {
	for _, problem := range importProblems(t, os.DirFS("../..")) {
		t.Error(problem)
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	importing := func(path string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package p\nimport _ %q", path)}
	}
	got := importProblems(t, fstest.MapFS{
		"cmd/kubectl-servicescale/main.go": importing(module + "test/internal/rig"),
		"internal/cli/manager.go":          importing(controllerRuntime + "/pkg/manager"),
		"internal/controller/manager.go":   importing(controllerRuntime + "/pkg/manager"),
		"internal/dump/sideways.go":        importing(module + "internal/cluster"),
		"internal/stray/stray.go":          importing("fmt"),
		"pkg/heal/down.go":                 importing(module + "pkg/inspect"),
		"pkg/heal/up_windows.go":           importing(module + "pkg/apply"),
	})
	want := []string{
		"cmd/kubectl-servicescale/main.go imports test/internal/rig, which is not in a row below",
		"internal/cli/manager.go imports controller-runtime, which stays in internal/controller",
		"internal/dump/sideways.go imports internal/cluster, which is not in a row below",
		"internal/stray/stray.go is in no row; add its package to rowOf",
		"pkg/heal/up_windows.go imports pkg/apply, which is not in a row below",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// importProblems reads the files itself, so as to see those of every platform.
func importProblems(t *testing.T, tree fs.FS) (problems []string) {
	t.Helper()
	visit := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(name)
		if rowOf(pkg) < 0 {
			problems = append(problems, name+" is in no row; add its package to rowOf")
		}
		for _, spec := range file.Imports {
			switch imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); {
			case ours && rowOf(imported) <= rowOf(pkg):
				problems = append(problems, name+" imports "+imported+", which is not in a row below")
			case strings.HasPrefix(imported, controllerRuntime) && pkg != "internal/controller":
				problems = append(problems, name+" imports controller-runtime, which stays in internal/controller")
			}
		}
		return nil
	}
	for _, top := range []string{"cmd", "internal", "pkg"} {
		if err := fs.WalkDir(tree, top, visit); err != nil {
			t.Fatal(err)
		}
	}
	return problems
}
