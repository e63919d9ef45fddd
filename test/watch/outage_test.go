package watch_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestACutWatchMissesNothingAndAnExpiredOneLeavesAGap(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	user, proxy := ns.Proxied()
	p := watching(user)
	watches := faultproxy.On("watch", "deployments")
	// interrupted hides two writes from the watch, and then ends it.
	interrupted := func(end func(faultproxy.Match) int, first, second int) {
		release := proxy.HoldWatches(watches)
		defer release()
		resize(ns, "web", first)
		resize(ns, "web", second)
		rig.Eventually(t, func() error {
			if end(watches) == 0 {
				return errors.New("no watch is open")
			}
			return nil
		})
	}
	interrupted(proxy.CutWatches, 2, 3)
	p.WaitOutput(`"to":3`)
	if strings.Contains(p.Stdout(), "Gap") {
		t.Errorf("a gap although nothing was missed:\n%s", p.Stdout())
	}
	interrupted(proxy.ExpireWatches, 4, 5)
	p.WaitOutput(`"to":5`)
	resize(ns, "web", 6)
	p.WaitOutput(`"to":6`)

	out := interrupt(p).WantExit(0).Stdout
	want(t, writes(t, out), "web 1->2 Recorded test", "web 2->3 Recorded test", "web 3->5 Inferred", "web 5->6 Recorded test")
	if gaps := entriesOf(t, out, history.TypeGap); len(gaps) != 1 || strings.Index(out, "Gap") > strings.Index(out, `"to":5`) {
		t.Errorf("want one gap, before the change that was pieced together:\n%s", out)
	}
}

// An object that came in an event must compare equal to the same one in a list.
func TestCutWatchesLeaveNoGapForObjectsOfAnyKind(t *testing.T) {
	ns := plane.Parallel(t)
	user, proxy := ns.Proxied()
	p := watching(user)
	createIdle(ns, "web")
	ns.Create(rig.StatefulSet("db", 0), rig.HPA("db", 1, 3), rig.Rollout("canary", 0), rig.CloneSet("v1alpha1", "clones", 0))
	ns.Create(rig.Rollout("garbled", 0))
	ns.Patch("rollout/garbled", `{"spec":{"paused":"perhaps"}}`)
	ns.Do("adopt rollout/canary").WantExit(0)
	p.WaitOutput(`"type":"Intent"`)
	p.WaitOutput("cannot decode rollout/garbled")

	proxy.ResetLog()
	cut := proxy.CutWatches(faultproxy.Any)
	rig.Eventually(t, func() error {
		lists := proxy.Log(faultproxy.On("list", "*"))
		answered := slices.DeleteFunc(lists, func(e faultproxy.Entry) bool { return e.Status != http.StatusOK || e.End.IsZero() })
		if len(answered) < cut {
			return fmt.Errorf("%d lists after %d cuts", len(answered), cut)
		}
		return nil
	})
	resize(ns, "web", 2)
	p.WaitOutput(`"to":2`)
	if out := interrupt(p).WantExit(0).Stdout; len(entriesOf(t, out, history.TypeGap)) > 0 {
		t.Errorf("a gap although nothing was missed:\n%s", out)
	}
}

func TestASilentServerShowsAsLost(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	user, proxy := ns.Proxied()
	p := watching(user, "--request-timeout=30s")
	resize(ns, "web", 2)
	p.WaitOutput(`"to":2`)
	// Every connection stays open, and nothing comes down any.
	release := proxy.HoldWatches(faultproxy.Any)
	// A request that was sent meanwhile is answered later. Left hanging, it would time out after the reconnection.
	gate := faultproxy.NewGate()
	proxy.Hook(func(r *faultproxy.Request) bool { return r.Verb != "watch" }, gate.HoldRequest)
	resize(ns, "web", 3)
	p.WaitOutput("no answer for 3s")
	gate.Release()
	release()
	p.WaitOutput("Reconnected")
	p.WaitOutput(`"to":3`)
	want(t, writes(t, interrupt(p).WantExit(0).Stdout), "web 1->2 Recorded test", "web 2->3 Recorded test")
}

func TestAnAPIServerRestartWithoutTheCRD(t *testing.T) {
	t.Parallel()
	own := (&rig.Cluster{Options: controlplane.Options{NoControllers: true}, NoCRDs: true}).Start(t)
	ns := own.Namespace(t)
	createIdle(ns, "web")
	p := watching(ns.User)
	resize(ns, "web", 2)
	p.WaitOutput(`"to":2`)

	own.StopAPIServer()
	p.WaitOutput("Warning: lost ")
	rig.Check(t, own.StartAPIServer(t.Context()))
	resize(ns, "web", 3)
	p.WaitOutput(`"to":3`)
	p.WaitOutput("Reconnected")
	resize(ns, "web", 4)
	p.WaitOutput(`"to":4`)

	// Whether the watch can resume is up to the server. Either way the output says so.
	out := interrupt(p).WantExit(0).Stdout
	during := "web 2->3 Recorded test"
	if got := writes(t, out); len(got) > 1 && got[1] != during && len(entriesOf(t, out, history.TypeGap)) > 0 {
		during = "web 2->3 Inferred"
	}
	want(t, writes(t, out), "web 1->2 Recorded test", during, "web 3->4 Recorded test")
	if findings := entriesOf(t, out, history.TypeFinding); len(findings) != 1 {
		t.Errorf("want RolloutPaused to appear once and stay:\n%s", out)
	}
}

func TestDeadClustersAreNamedAndDelayNobody(t *testing.T) {
	t.Parallel()
	east := plane.Namespace(t)
	west := plane.Namespace(t)
	createIdle(east, "web")
	createIdle(west, "web")
	user := east.WithContexts(east.Context("east"), west.Context("west"), east.DeadContext("dead"), east.SilentContext("silent"))
	// With no time limit, waiting for the silent cluster would never end.
	p := watching(user, "--contexts", "*", "--request-timeout=0")
	for _, text := range []string{"of context east.", "of context west.", "lost context dead"} {
		p.WaitOutput(text)
	}
	resize(east, "web", 2)
	p.WaitOutput(`"to":2`)
	resize(west, "web", 3)
	p.WaitOutput(`"to":3`)
	result := interrupt(p).WantExit(2).WantStderr("error: context dead: cannot reach", "error: context silent: ")
	var contexts []string
	for _, e := range entriesOf(t, result.Stdout, history.TypeScaled) {
		contexts = append(contexts, e.Context)
	}
	want(t, contexts, "east", "west")

	user.Run("watch", "--context", "dead").WantExit(2).WantStderr("cannot reach the cluster")
}
