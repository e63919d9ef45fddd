package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// story is a held object, and what becomes of it under a series of writes.
type story struct {
	own     size
	allowed limits
	live    size
	steps   []step
}

// step is a write, with the size and the notes that it leaves.
type step struct {
	by                  tool
	writes, size, notes size
}

func tell(t *testing.T, ns *rig.Namespace, kinds []kind, stories map[string]story) {
	t.Helper()
	for name, s := range stories {
		for _, k := range kinds {
			t.Run(name+"/"+k.String(), func(t *testing.T) {
				o := held(t, ns, k, s.own, s.allowed, s.live)
				for _, step := range s.steps {
					step.by(o, step.writes)
					o.want(step.size, step.notes)
				}
			})
		}
	}
}

func TestEveryKindOfWorkloadIsHeld(t *testing.T) {
	tell(t, begin(t), workloadKinds(), map[string]story{
		"a pin": {"3", pin(10), "10", []step{
			{kubectlApply, "4", "10", "4"}, {flux, "5", "10", "5"}, {helm3, "20", "10", "20"}, {kubectlReplace, "0", "10", "0"},
			{kubectlReplace, "none", "10", "0"},
		}},
	})
}

func TestCounts(t *testing.T) {
	tell(t, begin(t), []kind{deployment, rollout}, map[string]story{
		"a floor follows deploys above it": {"3", floor(8), "8", []step{{helm3, "12", "12", "12"}, {helm3, "5", "8", "5"}}},
		"a cap follows deploys below it":   {"9", between(0, 5), "5", []step{{flux, "2", "2", "2"}, {flux, "7", "5", "7"}}},
		"a stop":                           {"3", stop, "0", []step{{kubectlApply, "4", "0", "4"}, {helm4, "1", "0", "1"}}},
		"an autoscaler's count is kept": {"3", autoscaled, "8", []step{
			{scale, "25", "25", "3"}, {kubectlApply, "3", "25", "3"}, {flux, "40", "25", "40"}, {kubectlReplace, "none", "25", "40"},
		}},
		"a person's raise outlasts deploys": {"3", pin(10), "10", []step{{scale, "20", "20", "3"}, {kubectlApply, "4", "20", "4"}}},
		"a person's patch passes":           {"3", pin(10), "10", []step{{person, "20", "20", "3"}, {flux, "3", "20", "3"}}},
		"break-glass passes":                {"3", pin(10), "10", []step{{patchAs("break-glass"), "2", "2", "3"}}},
		"an edit passes":                    {"3", pin(10), "10", []step{{patchAs("kubectl-edit"), "2", "2", "3"}}},
		"a person's 0 outlasts deploys":     {"3", pin(10), "10", []step{{scale, "0", "0", "3"}, {helm3, "4", "0", "4"}}},
		"a person's cut does not":           {"3", pin(10), "10", []step{{scale, "5", "5", "3"}, {helm3, "4", "10", "4"}}},
		"a person's start of a stop stays":  {"3", stop, "0", []step{{scale, "3", "3", "3"}, {helm3, "4", "3", "4"}}},
		"a person's count within the range": {"3", floor(8), "8", []step{
			{scale, "12", "12", "3"}, {helm3, "10", "12", "10"}, {helm3, "15", "15", "15"}, {helm3, "5", "8", "5"},
		}},
		"an unknown writer is a deploy": {"3", pin(10), "10", []step{{patchAs(""), "4", "10", "4"}, {patchAs("cron"), "5", "10", "5"}}},
		"a workload's own controller passes": {"3", pin(10), "10", []step{
			{patchAs("rollouts-controller"), "0", "0", "3"}, {patchAs("kruise-manager"), "10", "10", "3"},
			{patchAs("flagger"), "11", "11", "3"}, {helm3, "4", "11", "4"},
		}},
		"a dropped count asks for nothing": {"12", floor(8), "12", []step{
			{kubectlApply, "none", "12", "12"}, {helm3, "none", "12", "12"},
			{flux, "13", "13", "13"}, {flux, "none", "13", "13"}, {kubectlReplace, "none", "13", "13"},
		}},
		"a manifest with no count": {"none", pin(10), "10", []step{{kubectlApply, "none", "10", "none"}, {flux, "none", "10", "none"}}},
	})
}

func TestACountOfOne(t *testing.T) {
	seen := func(by tool) story { return story{"12", floor(8), "12", []step{{by, "1", "8", "1"}}} }
	unseen := func(by tool) story { return story{"12", floor(8), "12", []step{{by, "1", "12", "12"}}} }
	ns := begin(t)
	tell(t, ns, []kind{deployment}, map[string]story{
		"client-side": seen(kubectlApply), "Argo CD": seen(argoCD), "server-side": seen(flux),
		"Helm 3": unseen(helm3), "replace": unseen(kubectlReplace),
		"an old record says nothing": {"1", floor(8), "8", []step{{helm3, "12", "12", "12"}, {helm3, "none", "12", "12"}}},
	})
	withSteps := rollout
	withSteps.rest += ", strategy: {canary: {steps: [{setCanaryScale: {replicas: 1}}]}}"
	tell(t, ns, []kind{withSteps}, map[string]story{
		"a canary's count is not the workload's": {"12", floor(8), "12", []step{{kubectlApply, "none", "12", "12"}, {kubectlApply, "1", "8", "1"}}},
	})
}

// A policy that passes the server's limit on cost would be skipped in silence.
func TestALargeManifestIsHeld(t *testing.T) {
	var env []string
	for i := range 2000 {
		env = append(env, fmt.Sprintf("{name: SETTING_%d, value: %s}", i, strings.Repeat("x", 80)))
	}
	large := deployment
	large.rest = strings.Replace(large.rest, "name: app,", "name: app, env: ["+strings.Join(env, ", ")+"],", 1)
	tell(t, begin(t), []kind{large}, map[string]story{
		"a pin": {"3", pin(10), "10", []step{{kubectlApply, "1", "10", "1"}, {flux, "10", "10", "10"}, {kubectlReplace, "4", "10", "4"}}},
	})
}

func TestAManifestThatStatesTheHeldCount(t *testing.T) {
	raised := func(by tool, note size) story { return story{"3", pin(10), "10", []step{{by, "10", "10", note}}} }
	lowered := func(by tool, note size) story { return story{"3", stop, "0", []step{{by, "0", "0", note}}} }
	tell(t, begin(t), []kind{deployment}, map[string]story{
		"raised client-side":     raised(kubectlApply, "10"),
		"raised by Argo CD":      raised(argoCD, "10"),
		"raised by Flux":         raised(flux, "10"),
		"raised by Helm 4":       raised(helm4, "10"),
		"raised by a replace":    raised(helm3Force, "10"),
		"Helm 3 sends nothing":   raised(helm3, "3"),
		"lowered client-side":    lowered(kubectlApply, "0"),
		"lowered server-side":    lowered(kubectlSSA, "0"),
		"lowered by a replace":   lowered(kubectlReplace, "0"),
		"Argo CD may copy it":    lowered(argoCD, "3"),
		"Flux may copy it":       lowered(flux, "3"),
		"Helm may copy it":       lowered(helm3Force, "3"),
		"a patch after an apply": {"3", pin(10), "10", []step{{helm4, "4", "10", "4"}, {helm3, "10", "10", "4"}}},
	})
}

func TestBounds(t *testing.T) {
	tell(t, begin(t), autoscalerKinds, map[string]story{
		"a floor": {"3 30", floor(8), "8 30", []step{
			{kubectlApply, "4 40", "8 40", "4 40"}, {flux, "12 20", "12 20", "12 20"}, {kubectlReplace, "2 5", "8 8", "2 5"},
		}},
		"a pin":  {"3 30", pin(20), "20 20", []step{{helm3, "4 40", "20 20", "4 40"}}},
		"a cap":  {"3 30", between(0, 2), "2 2", []step{{helm4, "1 40", "1 2", "1 40"}}},
		"a stop": {"3 30", stop, "3 30", []step{{kubectlApply, "2 20", "2 20", "2 20"}}},
		"no minimum in the manifest": {"none 3", floor(8), "8 8", []step{
			{kubectlApply, "none 3", "8 8", "none 3"}, {flux, "none 5", "8 8", "none 5"}, {flux, "none 30", "8 30", "none 30"},
		}},
		"a person's bounds": {"3 30", floor(8), "8 30", []step{{person, "20 30", "20 30", "3 30"}, {flux, "3 10", "20 30", "3 10"}}},
		"a minimum above a person's maximum": {"3 30", floor(8), "8 30", []step{
			{person, "8 10", "8 10", "3 30"}, {flux, "15 none", "15 15", "15 30"},
		}},
		"the notes never cross": {"12 30", pin(10), "10 10", []step{{helm3, "10 11", "10 10", "10 11"}, {helm3, "2 5", "10 10", "2 5"},
			{helm3, "8 10", "10 10", "8 10"}}},
		"an invalid manifest asks for nothing": {"3 30", floor(8), "8 30", []step{{flux, "20 10", "8 30", "3 30"}}},
	})
}

func TestBoundsThatKEDALeavesOut(t *testing.T) {
	tell(t, begin(t), []kind{scaledObject}, map[string]story{
		"both": {"3 30", pin(200), "200 200", []step{{kubectlApply, "none", "200 200", "none"}}},
		"a floor keeps the idle count out": {"3 30", floor(8), "8 30", []step{
			{flux, "3 30 0", "8 30", "3 30 0"}, {helm3, "4 30", "8 30", "4 30 0"}, {flux, "4 30", "8 30", "4 30"},
		}},
		"a cap leaves it in": {"3 30 0", between(0, 5), "3 5 0", []step{{flux, "3 40 0", "3 5 0", "3 40 0"}}},
	})
}
