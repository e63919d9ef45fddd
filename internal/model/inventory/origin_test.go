package inventory

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestPluginCommand(t *testing.T) {
	origin := Origin{KubectlFlags: []string{"--context", "us east"}}
	operated := workload.Ref{Group: "example.com", Kind: "Database", Namespace: "shop", Name: "db"}
	for name, test := range map[string]struct {
		verb   string
		target workload.Ref
		want   string
	}{
		"a read":          {"explain", web, "kubectl servicescale explain deployment/web -n shop --context 'us east'"},
		"a write":         {"heal", web, "kubectl servicescale heal deployment/web --dry-run -n shop --context 'us east'"},
		"an unknown kind": {"get", operated, "kubectl servicescale get database.example.com/db -n shop --context 'us east'"},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, origin.PluginCommand(test.verb, test.target), test.want)
		})
	}
}
