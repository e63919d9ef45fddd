package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Go has no hook for every panic, so the screen relies on HandleCrash to restore the terminal.
func TestGoroutinesUnderTheScreenHandleCrashes(t *testing.T) {
	// These have nothing running while the screen is open.
	apart := []string{"cli", "controller", "dump", "failover", "install"}
	internal, _ := filepath.Glob("../../internal/*/*.go")
	nested, _ := filepath.Glob("../../internal/*/*/*.go")
	public, _ := filepath.Glob("../../pkg/*/*.go")
	files := token.NewFileSet()
	found := 0
	for _, path := range slices.Concat(internal, nested, public) {
		if strings.HasSuffix(path, "_test.go") || slices.Contains(apart, filepath.Base(filepath.Dir(path))) {
			continue
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if started := goroutineOf(node); started != nil {
				found++
				if !defersHandleCrash(started) {
					t.Errorf("%s: start this goroutine with a function literal that defers utilruntime.HandleCrash()", files.Position(node.Pos()))
				}
			}
		}
	}
	if found == 0 {
		t.Error("no goroutine was found")
	}
}

// goroutineOf returns the function that a go statement or a group's Go method starts.
func goroutineOf(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.GoStmt:
		return node.Call.Fun
	case *ast.CallExpr:
		if method, ok := node.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Go" && len(node.Args) == 1 {
			return node.Args[0]
		}
	}
	return nil
}

func defersHandleCrash(function ast.Expr) bool {
	literal, ok := function.(*ast.FuncLit)
	return ok && slices.ContainsFunc(literal.Body.List, func(statement ast.Stmt) bool {
		deferred, ok := statement.(*ast.DeferStmt)
		return ok && strings.HasSuffix(types.ExprString(deferred.Call.Fun), ".HandleCrash")
	})
}
