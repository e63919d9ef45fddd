package controller_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestTheMetricCountsDropsFromBeforeAndAfterTheStart(t *testing.T) {
	t.Parallel()
	const infos, warnings = `dropped_workloads{severity="Info"}`, `dropped_workloads{severity="Warning"}`
	ns := shared.Namespace(t)
	ns.Create(rig.StatefulSet("db", 4))
	ns.WaitReady("statefulset/db", 4)
	ns.Scale("statefulset/db", 1)
	ns.ApplyDeployment(new(int32(2)))
	ns.Scale("deployment/web", 6)

	c := start(t, ns.User, "-n", ns.Name)
	c.waitMetric(infos, 1)
	c.waitMetric(warnings, 0)
	ns.ApplyDeployment(new(int32(2)))
	c.waitMetric(warnings, 1)
	ns.Scale("deployment/web", 6)
	ns.Kubectl("delete", "statefulset/db").WantExit(0)
	c.waitMetric(warnings, 0)
	c.waitMetric(infos, 0)
}
