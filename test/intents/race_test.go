package intents

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func wantGenerationsInOrder(t *testing.T, versions []rig.Version[appsv1.Deployment]) {
	t.Helper()
	newest := 0
	for _, v := range versions {
		annotation, isWritten := v.Object.Annotations[v1alpha1.GenerationAnnotation]
		if !isWritten && newest == 0 {
			// It is still at rest.
			continue
		}
		_, number, _ := strings.Cut(annotation, "/")
		generation, err := strconv.Atoi(number)
		rig.Check(t, err)
		if generation < newest {
			t.Errorf("generation %d was written over generation %d", generation, newest)
		}
		newest = max(newest, generation)
	}
	if first := versions[0].Object; first.Generation == versions[len(versions)-1].Object.Generation {
		t.Error("the watch saw no write")
	}
}

func TestEightOrchestratorsAtOnce(t *testing.T) {
	ns := adopted(t, 1)
	deployments := rig.Record[appsv1.Deployment](ns, web)
	// All start together in each round, and half of them end with an intent.
	rounds := [][2]string{{"set --add 1", "set --add 1"}, {"unset", "set --add 0"}, {"set --add 1", "unset"}}
	for _, round := range rounds {
		var running []*rig.Process
		for i := range 8 {
			running = append(running, ns.Begin(fmt.Sprintf("%s web --intent o%d", round[i%2], i)))
		}
		for _, process := range running {
			process.Wait().WantExit(0)
		}
		var sum int32
		for _, in := range ns.ServiceScale("web").Spec.Intents {
			sum += *cmp.Or(in.Add, in.Replicas)
		}
		ns.WantReplicas(web, sum)
	}
	wantIntents(t, ns, "o0", "o2", "o4", "o6", "steady")
	ns.WantReplicas(web, 5)
	wantGenerationsInOrder(t, deployments.Versions())
}

// Each case holds one request of a slow reconciler while a newer decision lands.
func TestAnOlderDecisionNeverLandsOnANewerOne(t *testing.T) {
	t.Parallel()
	for name, hold := range map[string]func(*faultproxy.Proxy, *faultproxy.Gate){
		"write of the target": func(p *faultproxy.Proxy, g *faultproxy.Gate) {
			p.Hook(faultproxy.On("patch", "deployments"), g.HoldRequest)
		},
		"reply to the intent": func(p *faultproxy.Proxy, g *faultproxy.Gate) {
			p.Hook(faultproxy.On("patch", "servicescales"), g.HoldReply)
		},
		"read after a conflict": func(p *faultproxy.Proxy, g *faultproxy.Gate) {
			p.Hook(faultproxy.On("patch", "deployments").First(1), faultproxy.Fail(http.StatusConflict))
			p.Hook(faultproxy.On("get", "servicescales"), g.HoldReply)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 1)
			deployments := rig.Record[appsv1.Deployment](ns, web)
			user, proxy := ns.Proxied()
			gate := faultproxy.NewGate()
			hold(proxy, gate)
			slow := user.Begin("set web --intent slow --add 1")
			rig.Receive(t, gate.Arrived())
			ns.Do("set web --intent quick --add 2").WantExit(0)
			gate.Release()
			slow.Wait().WantExit(0)
			wantGenerationsInOrder(t, deployments.Versions())
			ns.WantReplicas(web, 4)
		})
	}
}

func TestAnIntentIsNotWrittenToAReplacedServiceScale(t *testing.T) {
	ns := adopted(t, 1)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales"), gate.HoldRequest)
	set := user.Begin("set web --pin 0")
	rig.Receive(t, gate.Arrived())
	remove(t, ns, "servicescale/web")
	ns.Do("adopt web").WantExit(0)
	gate.Release()
	set.Wait().WantExit(2).WantStderr("deleted and created again")
	wantIntents(t, ns, "steady")
}

func TestALostReplyChangesNothing(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	lossy := func() *rig.User {
		user, proxy := ns.Proxied()
		for _, resource := range []string{"servicescales", "servicescales/status", "deployments", "events"} {
			for _, verb := range []string{"create", "patch", "delete"} {
				proxy.Hook(faultproxy.On(verb, resource).First(1), faultproxy.DropReply)
			}
		}
		return user
	}
	lossy().WantChange(0, "adopt web", apply.Unchanged, 1, 1)
	lossy().WantChange(0, "set web --intent more --add 2 --wait", apply.Scaled, 1, 3)
	ns.WantReplicas(web, 3)
	lossy().WantChange(0, "unset web --intent more", apply.Scaled, 3, 1)
	lossy().WantChange(0, "release web", apply.Unchanged, 1, 1)
	wantNoScales(t, ns)
	wantNoStamp(t, ns)
}
