package plan

import (
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// warnOfHelmCount is for a resize. A client-side Helm owns the default of 1 even when its chart has no replicas.
func warnOfHelmCount(r *Result, w *workload.Workload) {
	if i := slices.IndexFunc(w.FieldOwners, tools.IsHelm); i >= 0 && (w.FieldOwners[i].ServerSide || w.Replicas != 1) {
		r.Warn("its chart sets replicas, so a Helm upgrade or rollback " + tools.DescribeHelmUndoing(w.FieldOwners[i]))
	}
}

func isInChart(serviceScale *workload.ServiceScale) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(serviceScale.Writers)), tools.IsHelm)
}

// warnOfChart is for intents that are written to a ServiceScale which is part of a Helm release.
func (e *Edit) warnOfChart() {
	if e.Before == nil || !isInChart(e.Before) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(e.changed)) {
		if owner := e.Before.Writers[name]; tools.IsHelm(owner) {
			e.Result.Warn("intent " + name + " is its chart's, so a Helm upgrade or rollback " + tools.DescribeHelmUndoing(owner))
		} else {
			e.Result.Warn("its ServiceScale is in a chart: Helm keeps this intent, except with --force-replace (--force in Helm 3) or in a rollback to before the ServiceScale")
		}
	}
}
