package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const publicPackages = "github.com/servicescale/kubectl-servicescale/pkg"

func exportAPI() ([]byte, error) {
	dir, err := os.MkdirTemp("", "compat")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "api")
	if _, err := apidiff("-w", file, publicPackages); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

func compareAPI(recorded, current []byte) (difference, error) {
	dir, err := os.MkdirTemp("", "compat")
	if err != nil {
		return difference{}, err
	}
	defer os.RemoveAll(dir)
	before, after := filepath.Join(dir, "before"), filepath.Join(dir, "after")
	for path, content := range map[string][]byte{before: recorded, after: current} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return difference{}, err
		}
	}
	report, err := apidiff(before, after)
	return parseReport(report), err
}

// parseReport reads apidiff's output; its exit code is 0 whatever it finds.
func parseReport(report string) (diff difference) {
	section := &diff.broken
	for line := range strings.Lines(report) {
		switch line = strings.TrimSpace(line); line {
		case "", "Incompatible changes:":
		case "Compatible changes:":
			section = &diff.added
		default:
			*section = append(*section, strings.TrimPrefix(line, "- "))
		}
	}
	return diff
}

func apidiff(args ...string) (string, error) {
	cmd := exec.Command("hack/tool", append([]string{"apidiff", "-m"}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running apidiff: %w", err)
	}
	return string(out), nil
}
