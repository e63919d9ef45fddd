// Package history_test asks a real control plane about its past.
package history_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// auditPolicy gives each of three namespaces a level.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: Metadata, namespaces: [metadata, metadata-bounds, metadata-evictions]}
- {level: Request, namespaces: [request, request-bounds, request-evictions]}
- {level: RequestResponse, namespaces: [requestresponse, requestresponse-bounds]}
`

// The watch cache is one for the whole cluster, so tests that count on its reach do not run in parallel.
var plane = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD, AuditPolicy: auditPolicy}}

func TestMain(m *testing.M) { plane.Main(m) }

const web = "deployment/web"

func entriesOf(t *testing.T, result rig.Result) (entries []*history.Entry) {
	t.Helper()
	for line := range strings.Lines(result.WantExit(0).Stdout) {
		var e history.Entry
		rig.Check(t, json.Unmarshal([]byte(line), &e))
		entries = append(entries, &e)
	}
	return entries
}

// counts gives each write of a count as "TYPE FROM->TO", and then what more says of it.
func counts(entries []*history.Entry, more func(*history.Entry) string) (lines []string) {
	for _, e := range entries {
		if e.IsWriteOfCount() {
			line := fmt.Sprintf("%s %s->%s %s", e.Type, history.Count(e.From), history.Count(e.To), more(e))
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func nothingMore(*history.Entry) string { return "" }

func managerOf(e *history.Entry) string { return string(e.Writer.Basis) + " " + e.Writer.Manager }

// resize scales web as a field manager. It then waits for the controller, as seconds pass between people's changes.
func resize(ns *rig.Namespace, manager string, n int) {
	patch := fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)
	if manager == "kubectl" {
		ns.Kubectl("scale", web, fmt.Sprint("--replicas=", n)).WantExit(0)
	} else {
		ns.Kubectl("patch", web, "--field-manager", manager, "-p", patch).WantExit(0)
	}
	ns.WaitObserved("web")
}
