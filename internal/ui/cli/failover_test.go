package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

// runPlugin runs a command line in this process, with a kubeconfig of the given content.
func runPlugin(t *testing.T, kubeconfig, line string) (code int, stdout, stderr string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	writeTestFile(t, path, kubeconfig)
	t.Setenv("KUBECONFIG", path)
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	code = run(t.Context(), strings.Fields(line), streams, time.Now)
	return code, out.String(), errOut.String()
}

func writeTestFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestForecastCases(t *testing.T) {
	answers, err := filepath.Glob("../../../testdata/cases/forecast/*/expected.json")
	if err != nil || len(answers) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range answers {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var expected struct {
				Command  string   `json:"command"`
				Mentions []string `json:"mentions"`
			}
			if err := json.Unmarshal(data, &expected); err != nil || len(expected.Mentions) == 0 {
				t.Fatalf("the answer has no mentions: %v", err)
			}

			t.Chdir(folder)
			code, stdout, stderr := runPlugin(t, "", expected.Command)
			if code != 0 {
				t.Fatalf("exit code %d:\n%s", code, stderr)
			}
			for _, mention := range expected.Mentions {
				if !strings.Contains(stdout, mention) {
					t.Errorf("no %q in:\n%s", mention, stdout)
				}
			}
		})
	}
}

// These refusals need a kubeconfig, so no script can make them.
func TestFlagsThatAreRefusedBeforeAnyRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("it sent %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	kubeconfig := fmt.Sprintf(`{current-context: west, clusters: [{name: c, cluster: {server: %q}}],
contexts: [{name: west, context: {cluster: c}}, {name: east, context: {cluster: c}}]}`, server.URL)
	const planOf = "{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: west-down}, spec: {tiers: [{selector: tier=0, %s}]}}"
	t.Chdir(t.TempDir())
	writeTestFile(t, "double.yaml", fmt.Sprintf(planOf, "percent: 200"))
	writeTestFile(t, "take-over.yaml", fmt.Sprintf(planOf, "takeOver: true"))

	const needsDryRun = "--without-nodes only supposes that the nodes are gone, so it needs --dry-run"
	const isLost = "context west is the lost cluster, which is never written"
	for line, want := range map[string]string{
		"failover double.yaml -A --exit-code":                        "--exit-code is for a drill, so it needs --dry-run",
		"failover double.yaml -A --exit-code --dry-run=none":         "--exit-code is for a drill, so it needs --dry-run",
		"failover double.yaml -A --without-nodes zone=a":             needsDryRun,
		"set web --intent oncall --add 1 --without-nodes zone=a":     needsDryRun,
		"failover take-over.yaml -A --from west":                     isLost,
		"failover take-over.yaml -A --from west --context west":      isLost,
		"failover take-over.yaml -A --from west --contexts w*":       isLost,
		"failover take-over.yaml -A --from wets --contexts east":     "--from: ",
		"failover take-over.yaml -A --from west --bind-timeout=-10s": "--bind-timeout must not be negative",
	} {
		t.Run(line, func(t *testing.T) {
			code, stdout, stderr := runPlugin(t, kubeconfig, line)
			isRefused := code == 2 && stdout == ""
			if !isRefused || !strings.Contains(stderr, want) {
				t.Errorf("want exit code 2 and %q, got %d:\n%s%s", want, code, stdout, stderr)
			}
		})
	}
}
