// Package mutant builds the plugin with one safeguard taken out, to show that a
// test notices. It uses go build -overlay, so the product needs no switch and
// the checkout is not touched.
package mutant

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Mutant is one replacement of text in one source file.
type Mutant struct {
	Name string
	// File is relative to the root of the module, with forward slashes.
	File string
	// Old must occur exactly once in it.
	Old, New string
}

// Check fails if the source has changed so that the mutant no longer applies.
func (m Mutant) Check(ctx context.Context) error {
	root, err := moduleRoot(ctx)
	if err != nil {
		return err
	}
	_, _, err = m.mutate(root)
	return err
}

// Build builds the mutated plugin in an existing folder, and returns its path.
func (m Mutant) Build(ctx context.Context, dir string) (string, error) {
	root, err := moduleRoot(ctx)
	if err != nil {
		return "", err
	}
	original, source, err := m.mutate(root)
	if err != nil {
		return "", err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	mutated := filepath.Join(dir, "mutated.go")
	overlay := filepath.Join(dir, "overlay.json")
	binary := filepath.Join(dir, "kubectl-servicescale")
	replacements, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{original: mutated}})
	if err != nil {
		return "", err
	}
	for path, data := range map[string][]byte{mutated: []byte(source), overlay: replacements} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return "", err
		}
	}
	build := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-o", binary, "./cmd/kubectl-servicescale")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building mutant %s: %w\n%s", m.Name, err, out)
	}
	return binary, nil
}

func (m Mutant) mutate(root string) (path, source string, err error) {
	path = filepath.Join(root, filepath.FromSlash(m.File))
	data, err := os.ReadFile(path)
	if err != nil {
		return "", "", fmt.Errorf("mutant %s: %w", m.Name, err)
	}
	if n := strings.Count(string(data), m.Old); n != 1 {
		return "", "", fmt.Errorf("mutant %s needs %q once in %s, and found it %d times; bring the mutant up to date", m.Name, m.Old, m.File, n)
	}
	return path, strings.Replace(string(data), m.Old, m.New, 1), nil
}

func moduleRoot(ctx context.Context) (string, error) {
	goMod, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(goMod))), nil
}
