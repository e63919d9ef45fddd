package controller_test

import (
	"net/http"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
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

func TestTheMetricGivesNoAllClearUntilThePastIsRead(t *testing.T) {
	t.Parallel()
	const infos, warnings = `dropped_workloads{severity="Info"}`, `dropped_workloads{severity="Warning"}`
	ns := shared.Namespace(t)
	ns.Deploy("web", 4)
	ns.Scale("deployment/web", 1)
	user, proxy := ns.Proxied()
	restoreEvents := proxy.Hook(faultproxy.On("list", "events"), faultproxy.Fail(http.StatusForbidden))

	// The old versions show this drop, but only Events could show that there is no other.
	c := start(t, user, "-n", ns.Name)
	c.waitMetric(infos, 1)
	if count, err := c.metric(warnings); err == nil {
		t.Errorf("it counts %v Warnings without the Events", count)
	}
	restoreEvents()
	c.waitMetric(warnings, 0)
	c.waitMetric(infos, 1)
}
