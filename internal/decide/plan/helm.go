package plan

import (
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// warnOfHelmCount warns that Helm will undo a resize, if the workload shows that its chart sets replicas.
func warnOfHelmCount(r *Result, w *workload.Workload) {
	for _, manifest := range nextapply.RecordedManifests(w) {
		if manifest.Tool == tools.Helm {
			r.Warn("its chart sets replicas, so " + describeHelmUndoing(manifest.Applier))
			return
		}
	}
}

// isInChart reports whether Helm wrote any of a ServiceScale's intents.
func isInChart(serviceScale *workload.ServiceScale) bool {
	for _, owner := range serviceScale.Writers {
		if tools.IsHelm(owner) {
			return true
		}
	}
	return false
}

// warnOfChart warns of what Helm will do to each intent that the edit changes, if the ServiceScale is part of a release.
func (e *Edit) warnOfChart() {
	if e.Before == nil || !isInChart(e.Before) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(e.changed)) {
		if owner := e.Before.Writers[name]; tools.IsHelm(owner) {
			e.Result.Warn("intent " + name + " comes from its chart, so " + describeHelmUndoing(nextapply.ApplierOf(owner, e.Before.Ref)))
		} else {
			e.Result.Warn("its ServiceScale is in a chart. A normal upgrade keeps this intent. " +
				"It is lost with --force-replace (--force in Helm 3), or in a rollback to before the ServiceScale")
		}
	}
}

// describeHelmUndoing says what Helm does to a field of its chart that someone else has written.
func describeHelmUndoing(helm nextapply.Applier) string {
	if helm.AfterOtherWrite() == nextapply.Conflicted {
		return "a Helm upgrade or rollback fails with a conflict on it. With --force-conflicts, Helm sets it back"
	}
	return "a Helm upgrade or rollback may set it back"
}
