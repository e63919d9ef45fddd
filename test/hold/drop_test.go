package hold

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAFloorHidesNoDrop(t *testing.T) {
	t.Parallel()
	for by, tool := range map[string]deployTool{"kubectl apply": clientSide, "kubectl apply --server-side": forced, "Helm release shop": helm3} {
		t.Run(tool.name, func(t *testing.T) {
			f := newFixture(t)
			tool.deploy(f, plain(2, "app:v1"))
			f.must("set web --adopt --intent sale --at-least 3")
			tool.deploy(f, plain(6, "app:v1"))
			f.WaitReady(web, 6)
			tool.deploy(f, plain(2, "app:v1"))
			f.WaitReady(web, 3)
			f.wantDropByDeploy(6, 3, by)
			// A reconcile notes the count as its own.
			f.must("apply web")
			f.wantDropByDeploy(6, 3, by)
			f.must("undo web")
			f.WantReplicas(web, 6)
		})
	}
}

func TestAResetDownToAFloorIsAWarning(t *testing.T) {
	f := newFixture(t)
	helm3.deploy(f, plain(2, "app:v1"))
	f.Scale(web, 6)
	f.WaitReady(web, 6)
	f.must("set web --adopt --intent sale --at-least 3")
	helm3.deploy(f, plain(2, "app:v1"))
	f.WaitReady(web, 3)
	f.wantDropByDeploy(6, 3, "Helm release shop")
	f.Do("get --problems --exit-code").WantExit(1).WantStdout("Warning: ReplicasDropped")
}

func TestTheEndOfAnIntentIsNoDropWithoutItsEvents(t *testing.T) {
	f := newFixture(t)
	clientSide.deploy(f, plain(2, "app:v1"))
	f.must("set web --adopt --intent sale --at-least 4 --wait")
	f.must("unset web --intent sale")
	f.WaitReady(web, 2)
	f.Kubectl("delete", "events", "--field-selector", "involvedObject.kind=ServiceScale").WantExit(0)
	rig.Eventually(t, func() error {
		events := f.Kubectl("get", "events").WantExit(0).Stdout
		if !strings.Contains(events, "from 4 to 2") {
			return fmt.Errorf("no Event shows the fall:\n%s", events)
		}
		return nil
	})
	if found := f.reportFromDump().Drop; found != nil {
		t.Errorf("got the drop %+v", found)
	}
}

// reportFromDump returns the first report from a dump, which has no old versions.
func (f *fixture) reportFromDump() inspect.Report {
	f.t.Helper()
	dump := f.Kubectl("get", "deploy,rs,servicescales,events,secrets", "-o", "json", "--show-managed-fields").WantExit(0).Stdout
	return f.WithStdin(dump).Reports("--local", "-f", "-")[0]
}

// wantDropByDeploy waits until get and a dump, which has no old versions, both put a drop down to the deploy.
func (f *fixture) wantDropByDeploy(from, to int32, by string) {
	f.t.Helper()
	rig.Eventually(f.t, func() error {
		for source, report := range map[string]inspect.Report{
			"get":    f.Reports()[0],
			"a dump": f.reportFromDump(),
		} {
			found := report.Drop
			if found == nil || found.From != from || found.To != to || found.Writer.Name != by {
				return fmt.Errorf("%s has the drop %+v, want one from %d to %d by %s", source, found, from, to, by)
			}
		}
		return nil
	})
}
