package autoscaled

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// killedAfter runs a command and kills it once the server has taken this many of its
// writes, Events aside. It reports whether the command had that many.
func killedAfter(t *testing.T, ns *rig.Namespace, writes int32, line string) bool {
	t.Helper()
	user, proxy := ns.Proxied()
	defer proxy.Stop()
	var taken atomic.Int32
	gate := faultproxy.NewGate()
	proxy.Hook(func(r *faultproxy.Request) bool { return faultproxy.Writes(r) && r.Resource != "events" }, func(r *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
		response, err := next()
		if err == nil && response.StatusCode < http.StatusMultipleChoices && taken.Add(1) == writes {
			return gate.HoldReply(r, func() (*http.Response, error) { return response, nil })
		}
		return response, err
	})
	process := user.Begin(line)
	select {
	case <-gate.Arrived():
		process.Kill()
		return true
	case <-process.Done():
		process.Wait().WantExit(0)
		return false
	}
}

func TestACommandCanBeKilledAfterAnyWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		begin, end   string
		count, after int32
	}{
		"pin":     {"set web --pin 1 --adopt", "unset web --intent pin", 1, 2},
		"stop":    {"set web --pin 0 --adopt", "unset web --intent pin", 0, 4},
		"release": {"set web --pin 3 --adopt", "release web", 3, 3},
	} {
		t.Run(name, func(t *testing.T) {
			ns := autoscaled(t, 4)
			more := true
			for writes := int32(1); more; writes++ {
				more = killedAfter(t, ns, writes, c.begin)
				ns.Do(c.begin).WantExit(0)
				ns.WantReplicas(web, c.count)
				more = killedAfter(t, ns, writes, c.end) || more
				ns.Do(c.end).WantExit(0)
				wantOwnBounds(t, ns, 2, 6)
				ns.WantReplicas(web, c.after)
				if !more && writes < 4 {
					t.Errorf("no command made %d writes", writes)
				}
			}
		})
	}
}

func TestAnOlderDecisionNeverLandsOnANewerOne(t *testing.T) {
	t.Parallel()
	count := "deployments/scale"
	if cluster.HasHold() {
		count = "deployments"
	}
	for name, c := range map[string]struct{ held, older, newer string }{
		"bounds after an unset":  {"horizontalpodautoscalers", "set web --pin 5", "unset web --intent pin"},
		"bounds after a release": {"horizontalpodautoscalers", "set web --pin 5", "release web"},
		"a stop after an unset":  {count, "set web --pin 0", "unset web --intent pin"},
		"a stop after a release": {count, "set web --pin 0", "release web"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 3)
			// Their own controllers must not be what changes the two objects.
			ns.WaitRollout("web")
			rig.Eventually(t, func() error {
				if len(hpaOf(ns, "web").Status.Conditions) == 0 {
					return errNotYet
				}
				return nil
			})
			user, proxy := ns.Proxied()
			gate := faultproxy.NewGate()
			proxy.Hook(faultproxy.On("patch", c.held).First(1), gate.HoldRequest)
			older := user.Begin(c.older)
			rig.Receive(t, gate.Arrived())
			ns.Do(c.newer).WantExit(0)
			gate.Release()
			older.Wait()
			if held := proxy.Log(faultproxy.On("patch", c.held))[0]; held.Status != http.StatusConflict {
				t.Errorf("the older write got %d", held.Status)
			}
			wantOwnBounds(t, ns, 2, 6)
			ns.WantReplicas(web, 3)
		})
	}
}

func TestAStaleHPANeverGivesSucceeded(t *testing.T) {
	ns := adopted(t, 3)
	ns.WaitRollout("web")
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "horizontalpodautoscalers"), faultproxy.Replay())
	user.Do("apply web").WantExit(0)
	// Whether or not the write is taken, no read shows it.
	user.Do("set web --intent cap --at-most 4")
	if s := ns.ServiceScale("web"); s.Status.ObservedGeneration == s.Generation && s.Status.WorkflowStatus == v1alpha1.WorkflowSucceeded {
		t.Errorf("false Succeeded: %+v", s.Status)
	}
	ns.Do("apply web --wait").WantExit(0)
	wantBounds(t, ns, 2, 4)
}
