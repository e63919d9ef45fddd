package layout_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPublicSignatures(t *testing.T) {
	imports, public := compiled(t)
	for _, path := range public {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, leak := range leaks(pkg) {
			t.Errorf("%s: %s, which must not be frozen with it", path, leak)
		}
	}
}

func TestLeaksAreFound(t *testing.T) {
	const source = `package p
		import ("` + module + `internal/workload"; "` + module + `internal/inventory"; "iter")
		type Opaque inventory.Inventory
		type Hidden struct{ ref workload.Ref }
		type Alias = workload.Ref
		type Field struct{ Refs map[string][]*workload.Ref }
		type Embeds struct{ inner }
		type inner struct{ Ref workload.Ref }
		type Iface interface{ Ref() workload.Ref }
		func (*Hidden) Method(func(workload.Ref)) {}
		func Generic() iter.Seq[workload.Ref] { return nil }
		var Variable chan workload.Ref`
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	imports, _ := compiled(t)
	pkg, err := (&types.Config{Importer: imports}).Check(module+"pkg/p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, name := range []string{"Alias", "Embeds", "Field", "Generic", "Hidden", "Iface", "Variable"} {
		want = append(want, name+" exposes "+module+"internal/workload.Ref")
	}
	if diff := cmp.Diff(want, leaks(pkg)); diff != "" {
		t.Error(diff)
	}
}

// compiled returns the public packages, and an importer of them and all they import.
func compiled(t *testing.T) (_ types.Importer, public []string) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", module+"pkg/...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if exports[path] = file; strings.HasPrefix(path, module+"pkg/") {
			public = append(public, path)
		}
	}
	if len(public) == 0 {
		t.Fatal("found no package under pkg/")
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }), public
}

func isPrivate(path string) bool {
	return slices.ContainsFunc([]string{module + "internal/", controllerRuntime, "charm.land/", "github.com/charmbracelet/"},
		func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// leaks lists the private types that an importer of pkg can reach. A type defined
// over an internal struct with no exported fields, as snapshot.Cluster is, shows none.
func leaks(pkg *types.Package) (found []string) {
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		seen := map[types.Type]bool{}
		for queue := []types.Type{pkg.Scope().Lookup(name).Type()}; len(queue) > 0; queue = queue[1:] {
			t := types.Unalias(queue[0])
			if seen[t] {
				continue
			}
			seen[t] = true
			if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && isPrivate(named.Obj().Pkg().Path()) {
				found = append(found, name+" exposes "+named.String())
			} else {
				queue = append(queue, visibleParts(t, pkg)...)
			}
		}
	}
	return found
}

func visibleParts(t types.Type, pkg *types.Package) (parts []types.Type) {
	addExported := func(member types.Object) {
		if member.Exported() {
			parts = append(parts, member.Type())
		}
	}
	switch t := t.(type) {
	case *types.Named:
		parts = slices.Collect(t.TypeArgs().Types())
		if t.Obj().Pkg() == pkg {
			parts = append(parts, t.Underlying())
			for method := range t.Methods() {
				addExported(method)
			}
		}
	case *types.Struct:
		for field := range t.Fields() {
			addExported(field)
			if field.Embedded() {
				parts = append(parts, promoted(field.Type())...)
			}
		}
	case *types.Interface:
		for method := range t.Methods() {
			addExported(method)
		}
	case *types.Signature:
		for _, value := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			parts = append(parts, value.Type())
		}
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	}
	return parts
}

// promoted returns what an embedded type lends to its struct, exported or not.
func promoted(embedded types.Type) []types.Type {
	if pointer, ok := embedded.(*types.Pointer); ok {
		embedded = pointer.Elem()
	}
	if named, ok := types.Unalias(embedded).(*types.Named); ok {
		return visibleParts(named, named.Obj().Pkg())
	}
	return nil
}
