package controller_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestRefusedConnectionsShowAsUnread(t *testing.T) {
	ns := shared.Parallel(t)
	user, proxy := ns.Proxied()
	c := start(t, user, "-n", ns.Name, "--dry-run")
	// Only a watch that is open can bring this.
	ns.Create(rig.Deployment("web", 0))
	c.waitMetric(`drift_deployments{adopted="false",verdict="Clean"}`, 1)
	c.waitMetric(`unread{resource="deployments"}`, 0)

	proxy.Stop()
	c.waitMetric(`unread{resource="deployments"}`, 1)
	c.WaitOutput("connection refused")
}
