package plan

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestAResizeWarnsOfAChartThatSetsReplicas(t *testing.T) {
	clientSide := workload.FieldOwner{Manager: "helm"}
	serverSide := workload.FieldOwner{Manager: "helm", ServerSide: true}
	for name, c := range map[string]struct {
		owner    workload.FieldOwner
		replicas int32
		// want is a part of the warning, or empty for no warning.
		want string
	}{
		"client-side":                    {clientSide, 4, "may set it back"},
		"client-side, at the default":    {clientSide, 1, ""},
		"server-side":                    {serverSide, 4, "conflict"},
		"server-side, at the default":    {serverSide, 1, "conflict"},
		"another tool applies the count": {workload.FieldOwner{Manager: "kubectl", ServerSide: true}, 4, ""},
	} {
		t.Run(name, func(t *testing.T) {
			target := newWorld(t).target
			target.Replicas = c.replicas
			target.FieldOwners = []workload.FieldOwner{c.owner}
			var r Result
			warnOfHelmCount(&r, target)
			got := strings.Join(r.Warnings, "; ")
			if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got the warning %q, want one with %q", got, c.want)
			}
		})
	}
}
