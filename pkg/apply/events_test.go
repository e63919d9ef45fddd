package apply

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestTheOldCountInAScaledEvent(t *testing.T) {
	const readCount, statusCount = 4, 5
	resized := writeHistory{mayHaveResized: true}
	for name, tc := range map[string]struct {
		writes    writeHistory
		overwrote *inspect.Writer
		workflow  v1alpha1.WorkflowStatus
		want      int32
	}{
		"its own resize":                {writes: resized, want: readCount},
		"an earlier reconcile's resize": {want: statusCount},
		"a revert of another writer":    {writes: resized, overwrote: &inspect.Writer{}, want: statusCount},
		"a count that was withheld":     {workflow: v1alpha1.WorkflowFailed, want: readCount},
	} {
		t.Run(name, func(t *testing.T) {
			r := &reconciler{operation: begin(nil, load(t, deployment(readCount)), web, Options{}), writes: tc.writes}
			r.change.Overwrote = tc.overwrote
			status := v1alpha1.ServiceScaleStatus{DesiredReplicas: new(int32(statusCount)), WorkflowStatus: tc.workflow}
			got := r.countBeforeResize(&plan.Plan{ServiceScale: &workload.ServiceScale{Status: status}})
			if *got != tc.want {
				t.Errorf("got %d, want %d", *got, tc.want)
			}
		})
	}
}
