// Plaincode reports Go code that does too much on one line. It holds the rules of
// CONTRIBUTING.md for which golangci-lint has no linter.
//
// Its arguments are files and folders. It exits 1 if it has anything to report.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
)

func main() {
	var reports []string
	for _, root := range os.Args[1:] {
		found, err := checkTree(root)
		if err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			os.Exit(2)
		}
		reports = append(reports, found...)
	}
	for _, report := range reports {
		fmt.Println(report)
	}
	if len(reports) > 0 {
		os.Exit(1)
	}
}

// checkTree returns a line for each problem in the Go files under root.
func checkTree(root string) ([]string, error) {
	var reports []string
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		for _, problem := range check(file) {
			reports = append(reports, fmt.Sprintf("%s: %s", files.Position(problem.at), problem.advice))
		}
		return nil
	})
	return reports, err
}
