package safety

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestARecordedSteadyFollowsTheLiveCount(t *testing.T) {
	ns := adopted(t, 2)
	ns.Scale(web, 4)
	half := failover(t, ns, "half", "app:50")
	for _, dryRun := range []string{" --dry-run", " --dry-run=server"} {
		rig.WantIn(t, ns.WantChange(0, half+dryRun, apply.Planned, 4, 2).Message, "steady would move from 2 to 4")
	}
	rig.WantIn(t, ns.WantChange(0, half, apply.Scaled, 4, 2).Message, "steady moved from 2 to 4")
	// With a failover in force, a count that someone sets is an emergency's and no new normal.
	ns.Scale(web, 4)
	ns.WantChange(1, half, apply.Skipped, 4, 2)
	ns.WantChange(0, failback(ns, "half"), apply.Unchanged, 4, 4)

	ns.Scale(web, 3)
	ns.WantChange(0, "set web --pin 1", apply.Scaled, 3, 1)
	ns.WantChange(0, "unset web --intent pin", apply.Scaled, 1, 3)
}

// holdAfterAccepted lets requests through until the server has accepted so many, and holds the next.
// A patch that meets a conflict does not count.
func holdAfterAccepted(count int, gate *faultproxy.Gate) faultproxy.Hook {
	var accepted atomic.Int64
	return func(r *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
		if accepted.Load() >= int64(count) {
			return gate.HoldRequest(r, next)
		}
		response, err := next()
		if err == nil && response.StatusCode < http.StatusMultipleChoices {
			accepted.Add(1)
		}
		return response, err
	}
}

func TestFollowingTheLiveCountSurvivesAKill(t *testing.T) {
	// The command patches steady, the intent, the count and the status, in that order.
	const writesUpToTheCount = 3
	for writes := range writesUpToTheCount + 1 {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			ns := adopted(t, 2)
			ns.Scale(web, 4)
			user, proxy := ns.Proxied()
			gate := faultproxy.NewGate()
			proxy.Hook(faultproxy.On("patch", "*"), holdAfterAccepted(writes, gate))
			set := user.Begin("set web --intent half --percent 25")
			rig.Receive(t, gate.Arrived())
			set.Kill()
			if writes < writesUpToTheCount {
				ns.WantChange(0, "set web --intent half --percent 25", apply.Scaled, 4, 1)
			} else {
				ns.WantChange(0, "set web --intent half --percent 25", apply.Unchanged, 1, 1)
			}
			ns.WantChange(0, "unset web --intent half", apply.Scaled, 1, 4)
		})
	}
}

func TestASteadyStatedMeanwhileIsNotReplaced(t *testing.T) {
	ns := adopted(t, 1)
	ns.Scale(web, 2)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales").First(1), gate.HoldRequest)
	set := user.Begin("set web --intent more --add 1")
	rig.Receive(t, gate.Arrived())
	ns.Do("set web --intent steady --replicas 3 --reconcile=false").WantExit(0)
	gate.Release()
	set.Wait().WantExit(0)
	ns.WantReplicas(web, 4)
}

func TestAPersonsCountOverAStatedSteadyOutlastsAFailover(t *testing.T) {
	ns := cluster.Parallel(t)
	stateSteady(ns, 2)
	ns.Scale(web, 3)
	ns.WantChange(0, failover(t, ns, "double", "app:200"), apply.Scaled, 3, 4)

	ns.Do(failback(ns, "double")).WantExit(1).WantStdout("someone else had set it to 3", "run apply with --overwrite")
	ns.WantReplicas(web, 3)
	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 3, 2)
}

func TestARecordedSteadyFollowsWhetherOrNotAControllerRuns(t *testing.T) {
	ns := adopted(t, 1)
	ns.HoldLease()
	ns.Scale(web, 3)
	ns.WantChange(0, "set web --intent more --add 3", apply.Scaled, 3, 6)
}

func TestAStoppedWorkloadIsStartedOnlyWithOverwrite(t *testing.T) {
	ns := adopted(t, 2)
	ns.Scale(web, 0)
	ns.WantChange(0, "apply web", apply.Unchanged, 0, 0)
	ns.WantChange(1, "set web --pin 3 --dry-run", apply.Skipped, 0, 3)
	ns.WantChange(1, "set web --pin 4", apply.Skipped, 0, 4)
	controller := startController(ns)
	ns.WantChange(1, "set web --pin 3 --reconcile=false", apply.Skipped, 0, 3)
	controller.WaitOutput("OverwriteWithheld")
	controller.Kill()
	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 0, 3)
	ns.WantChange(0, "unset web --intent pin", apply.Scaled, 3, 2)
}

func TestAFailoverLeavesAStoppedWorkloadStopped(t *testing.T) {
	ns := adopted(t, 2)
	ns.Scale(web, 0)
	ns.Do(failover(t, ns, "a", "app:200")).WantExit(0)
	ns.Do(failback(ns, "a")).WantExit(0)
	ns.WantChange(1, "set web --intent floor --at-least 1", apply.Skipped, 0, 2)
	ns.WantReplicas(web, 0)
}

func TestAStopIsRememberedThroughAFailoverThatAgreesWithIt(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do("set web --intent steady --replicas 2").WantExit(0)
	ns.Scale(web, 0)
	ns.Do(failover(t, ns, "a", "app:0") + " --wait").WantExit(0)
	ns.WantChange(1, failback(ns, "a"), apply.Skipped, 0, 2)
	ns.WantChange(0, failback(ns, "a")+" --overwrite", apply.Scaled, 0, 2)
}

func TestARestartAtTheOldCountIsNotUndoneByAFailback(t *testing.T) {
	ns := adopted(t, 2)
	ns.Scale(web, 0)
	ns.Do(failover(t, ns, "a", "app:0")).WantExit(0)
	ns.Scale(web, 2)
	ns.WantChange(0, failback(ns, "a"), apply.Unchanged, 2, 2)
}

func TestAnEditLeftToTheControllerNamesTheCommandThatStartsAStoppedWorkload(t *testing.T) {
	ns := adopted(t, 2)
	ns.Scale(web, 0)
	ns.Do("set web --pin 3 --reconcile=false --dry-run").WantExit(1).WantStdout("add --overwrite and leave out --reconcile=false")
	ns.Do("set web --pin 3 --reconcile=false").WantExit(1).WantStdout("run apply with --overwrite")
}

func TestAFailoverPlansWithTheControllerInMind(t *testing.T) {
	ns := cluster.Parallel(t)
	stateSteady(ns, 1)
	startController(ns)
	ns.Scale(web, 0)
	double := failover(t, ns, "a", "app:200")
	ns.WantChange(1, double+" --dry-run", apply.Skipped, 0, 2)
	ns.WantChange(0, double+" --overwrite", apply.Scaled, 0, 2)
}

func TestAFailbackThatWasRejectedIsFinishedByTheNext(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do(failover(t, ns, "a", "app:0")).WantExit(0)
	lifted := rejectAbove(ns, 1, http.StatusForbidden)
	ns.Do(failback(ns, "a")).WantExit(2)
	lifted.Store(true)
	ns.WantChange(0, failback(ns, "a"), apply.Scaled, 0, 2)
}

func TestAFinishedFailbackDoesNotStartAWorkloadThatWasStoppedSince(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do(failover(t, ns, "a", "app:200")).WantExit(0)
	ns.Do(failback(ns, "a")).WantExit(0)
	ns.Scale(web, 0)
	ns.WantChange(0, "apply web", apply.Unchanged, 0, 0)
	ns.Do(failback(ns, "a") + " --overwrite").WantExit(0).WantStderr("Nothing to do")
	ns.WantReplicas(web, 0)
}

func TestACapThatIsOnlyNamedLikeAFailoverDefeatsOne(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do("set web --intent failover-hold --at-most 2").WantExit(0)
	ns.Do(failover(t, ns, "a", "app:200") + " --wait").WantExit(1).WantStderr("failover-hold defeats the plan")
}

func TestReleaseGivesTheWayBackFromAnExpiredIntent(t *testing.T) {
	ns := adopted(t, 2)
	ns.Do("set web --pin 1").WantExit(0)
	ns.Patch("servicescale/web", `{"spec":{"intents":{"pin":{"expiresAt":"2020-01-01T00:00:00Z"}}}}`)
	ns.Do("release web").WantExit(0).WantStderr("--current-replicas=1 --replicas=2")
}

// withAutoscaled adds deployment/api to deployment/web, with its size as an autoscaler's intent.
func withAutoscaled(t *testing.T, replicas int32) *rig.Namespace {
	t.Helper()
	ns := adopted(t, replicas)
	ns.Deploy("api", replicas)
	ns.Do("adopt api --autoscaler --yes").WantExit(0)
	return ns
}

func TestOverlappingFailoversTreatAnAutoscaledWorkloadAsAPlainOne(t *testing.T) {
	for _, percents := range [][2]string{{"0", "200"}, {"25", "50"}, {"200", "200"}, {"200", "25"}} {
		t.Run(percents[0]+"-"+percents[1], func(t *testing.T) {
			ns := withAutoscaled(t, 3)
			a := failover(t, ns, "a", "app:"+percents[0])
			b := failover(t, ns, "b", "app:"+percents[1])
			for _, line := range []string{a, b, failback(ns, "a"), a, b, "unset --all --intent failover-b", failback(ns, "a")} {
				ns.Do(line).WantExit(0)
				ns.WantReplicas("deployment/api", ns.Replicas(web))
			}
		})
	}
}

func TestAFailoverDoesNotBringBackOneThatHasJustEnded(t *testing.T) {
	ns := withAutoscaled(t, 1)
	ns.Do(failover(t, ns, "a", "app:200")).WantExit(0)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales").Named("api").First(1), gate.HoldRequest)
	second := user.Begin(failover(t, ns, "b", "app:300"))
	rig.Receive(t, gate.Arrived())
	ns.Do(failback(ns, "a")).WantExit(0)
	gate.Release()
	second.Wait().WantExit(0)
	ns.WantReplicas("deployment/api", 3)
}

func TestAFailoverStopsWhenItsIntentsAreRemoved(t *testing.T) {
	for name, held := range map[string]faultproxy.Match{
		"before growth": faultproxy.On("patch", "deployments").Named("batch"),
		"after growth":  faultproxy.On("patch", "deployments").Named("web"),
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 1)
			ns.Deploy("batch", 2)
			ns.Do("adopt batch").WantExit(0)
			user, proxy := ns.Proxied()
			gate := faultproxy.NewGate()
			proxy.Hook(held, func(request *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
				response, err := next()
				if err != nil || response.StatusCode != http.StatusOK {
					return response, err
				}
				return gate.HoldRequest(request, func() (*http.Response, error) { return response, nil })
			})
			run := user.Begin(failover(t, ns, "a", "app=batch:0", "app=web:200") + " --shed-timeout 1h")
			rig.Receive(t, gate.Arrived())
			ns.Do(failback(ns, "a")).WantExit(0)
			gate.Release()
			run.Wait().WantExit(1).WantStderr("someone removed intent failover-a")
			ns.WantReplicas(web, 1)
			ns.WantReplicas("deployment/batch", 2)
		})
	}
}

func TestAFailbackCarriesOutOnlyItsOwnChange(t *testing.T) {
	ns := adopted(t, 2)
	ns.HoldLease()
	ns.Do(failover(t, ns, "west-down", "app:0") + " --reconcile=false").WantExit(0)
	ns.Do(failback(ns, "west-dwon")).WantExit(0).WantStderr("these are: west-down")
	ns.WantReplicas(web, 2)
	ns.Do(failback(ns, "west-down")+" -l app=api").WantExit(0).WantStderr("stays in force on 1 workload", "that -l selects")

	ns.Do("apply web").WantExit(0)
	ns.Do(failback(ns, "west-down") + " --reconcile=false").WantExit(0)
	ns.Do(failback(ns, "west-dwon")).WantExit(0)
	ns.WantReplicas(web, 0)
	ns.WantChange(0, failback(ns, "west-down"), apply.Scaled, 0, 2)
}

func TestAFailbackThatCouldNotWriteIsNeverTakenForDone(t *testing.T) {
	ns := adopted(t, 4)
	ns.Do(failover(t, ns, "west", "app:25")).WantExit(0)
	ns.Do(failover(t, ns, "east", "app:100")).WantExit(0)
	lifted := rejectAbove(ns, 2, http.StatusForbidden)
	ns.Do(failback(ns, "west")).WantExit(2)
	// Neither another failback nor a later edit hides it.
	ns.Do(failback(ns, "east")).WantExit(2)
	ns.Do("set web --intent steady --replicas 3").WantExit(2)
	ns.Do(failback(ns, "west")).WantExit(2)
	lifted.Store(true)
	ns.WantChange(0, failback(ns, "west"), apply.Scaled, 1, 3)
	ns.Do(failback(ns, "east")).WantExit(0).WantStderr("Nothing to do")
}

func TestOverwriteCoversOnlyTheFirstWrite(t *testing.T) {
	for name, test := range map[string]struct {
		// The emergency comes once this has been answered.
		after faultproxy.Match
		line  func(*testing.T, *rig.Namespace) string
	}{
		"set":                          {faultproxy.On("patch", "deployments"), func(*testing.T, *rig.Namespace) string { return "set web --pin 2" }},
		"a failover's check for drift": {faultproxy.On("patch", "deployments"), func(t *testing.T, ns *rig.Namespace) string { return failover(t, ns, "a", "app=web:200") }},
		"a failover's adoption": {faultproxy.On("create", "servicescales"), func(t *testing.T, ns *rig.Namespace) string {
			ns.Do("set web --intent steady --replicas 1").WantExit(0)
			ns.Deploy("new", 1)
			return failover(t, ns, "a", "app:200") + " --adopt"
		}},
		"a failover's growth": {faultproxy.On("patch", "deployments").Named("batch"), func(t *testing.T, ns *rig.Namespace) string {
			// This is the count that --overwrite is meant for.
			ns.Do("set web --intent steady --replicas 1").WantExit(0)
			ns.Scale(web, 0)
			return failover(t, ns, "a", "app=batch:0", "app=web:200")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 1)
			ns.Deploy("batch", 1)
			ns.Do("adopt batch").WantExit(0)
			ns.WaitRollout("web")
			ns.WaitRollout("batch")
			user, proxy := ns.Proxied()
			gate := faultproxy.NewGate()
			proxy.Hook(test.after.First(1), gate.HoldReply)
			run := user.Begin(test.line(t, ns) + " --overwrite")
			rig.Receive(t, gate.Arrived())
			ns.Scale(web, 5)
			gate.Release()
			run.Wait().WantExit(1).WantStdout("--overwrite")
			ns.WantReplicas(web, 5)
		})
	}
}

func TestReleasePrintsTheWayBackBeforeItActs(t *testing.T) {
	ns := adopted(t, 3)
	ns.Do(failover(t, ns, "a", "app:0")).WantExit(0)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.Writes, gate.HoldRequest)
	release := user.Begin("release web")
	release.WaitOutput("steady (3) and failover-a (0%)")
	rig.Receive(t, gate.Arrived())
	// What was printed is no longer all that would be deleted.
	ns.Do("set web --intent floor --at-least 1").WantExit(0)
	gate.Release()
	release.Wait().WantExit(2).WantStderr("intents have changed")

	ns.Paste(suggestion.FindStringSubmatch(ns.Do("release web").WantExit(0).Stderr)[1]).WantExit(0)
	ns.WantReplicas(web, 3)
}
