//go:build mutants

package mutants

import (
	"os/exec"
	"strings"
	"testing"
)

func TestMutantsAreCaught(t *testing.T) {
	for _, s := range safeguards() {
		t.Run(s.Name, func(t *testing.T) {
			binary, err := s.Build(t.Context(), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-run", "^"+s.test+"$", "../"+s.pkg)
			cmd.Env = append(cmd.Environ(), "SERVICESCALE_BINARY="+binary)
			out, err := cmd.CombinedOutput()
			if err == nil || !strings.Contains(string(out), s.symptom) {
				t.Fatalf("%s did not report %q:\n%s", s.test, s.symptom, out)
			}
		})
	}
}
