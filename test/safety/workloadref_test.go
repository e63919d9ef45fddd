package safety

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestADeploymentThatRunsBesideItsRolloutIsAWorkloadOfItsOwn(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 2)
	ns.Deploy("autoscaled", 2)
	ns.Create(rig.HPA("autoscaled", 2, 4))
	ns.Create(rig.RolloutOf("web", "canary", 1), rig.RolloutOf("autoscaled", "other", 1))

	ns.Do("adopt web").WantExit(0)
	ns.WantChange(0, "set web --intent sale --at-least 3", apply.Scaled, 2, 3)
	ns.WantChange(0, "unset web --intent sale", apply.Scaled, 3, 2)

	// At 0 they look like mere templates, and must come back all the same.
	ns.Do(failover(t, ns, "west", "app:0") + " --adopt --yes").WantExit(0)
	for _, ref := range []string{web, "deployment/autoscaled", "rollout/canary"} {
		ns.WantReplicas(ref, 0)
	}
	ns.Do(failback(ns, "west") + " --yes").WantExit(0)
	ns.WantReplicas(web, 2)
	ns.WantReplicas("deployment/autoscaled", 2)
	ns.WantReplicas("rollout/canary", 1)
}

func TestADeploymentThatOnlyLendsItsTemplateIsNotStarted(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("template", 0), rig.RolloutOf("template", "web", 1))
	ns.WaitReady(rollout, 1)

	for _, step := range []struct {
		command string
		want    int32
	}{
		{failover(t, ns, "west", "app:200") + " --adopt --yes", 2},
		{"adopt --all", 2},
		{"set --all --intent sale --at-least 3 --yes", 3},
		{"set --all --adopt --intent sale --at-least 4 --yes", 4},
	} {
		result := ns.Do(step.command).WantExit(0)
		if strings.Contains(result.Stdout+result.Stderr, "deployment/template") {
			t.Errorf("a false alarm:\n%s", result)
		}
		ns.WantReplicas(rollout, step.want)
	}
	ns.WantReplicas("deployment/template", 0)
	if report := ns.Explain("deployment/template"); report.HasProblem() {
		t.Errorf("a false alarm: %+v", report.Findings)
	}
}
