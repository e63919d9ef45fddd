package failover

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// fleet is one namespace in two live clusters, each behind a proxy, and a dead third.
type fleet struct {
	*rig.User
	name    string
	live    []*rig.Namespace
	proxies []*faultproxy.Proxy
}

func normal() sizes {
	return sizes{
		"deployment/batch": 2, "cloneset/feed": 5, "deployment/checkout": 2, "cloneset/cart": 3,
		"deployment/search": 2, "deployment/untiered": 1, "statefulset/db": 1,
	}
}

func failedOver() sizes {
	return sizes{
		"deployment/batch": 0, "cloneset/feed": 2, "deployment/checkout": 4, "cloneset/cart": 6,
		"deployment/search": 4, "deployment/untiered": 1, "statefulset/db": 1,
	}
}

// newFleet adopts only search, which is autoscaled.
func newFleet(t *testing.T, name string) *fleet {
	f := &fleet{name: name, live: []*rig.Namespace{east.NamespaceNamed(t, name), central.NamespaceNamed(t, name)}}
	contexts := []controlplane.Context{f.live[0].DeadContext("west")}
	for i, ns := range f.live {
		db := rig.StatefulSet("db", 1)
		db.Labels["tier"] = "4"
		ns.Create(service("batch", "4", 2), cloneSet("feed", "3", 5), service("checkout", "0", 2), cloneSet("cart", "1", 3),
			service("search", "1", 2), rig.HPA("search", 1, 20), rig.Deployment("untiered", 1), db)
		_, proxy := ns.Proxied()
		context := ns.Context([]string{"east", "central"}[i])
		context.Config = proxy.Config()
		contexts = append(contexts, context)
		f.proxies = append(f.proxies, proxy)
	}
	for _, ns := range f.live {
		normal().await(ns)
		ns.Run("adopt", "search", "--autoscaler", "--yes").WantExit(0)
	}
	f.User = f.live[0].WithContexts(contexts...)
	return f
}

func (f *fleet) args(words ...string) []string {
	return append(words, "-n", f.name, "--contexts", "*")
}

// ends runs a command to its end, and wants the dead cluster to be its only fault.
func (f *fleet) ends(t *testing.T, want sizes, args []string) rig.Result {
	t.Helper()
	result := f.Run(args...).WantExit(2).WantStderr("error: context west: ", "nothing was done in west")
	if strings.Count(result.Stderr, "error:") != 1 || strings.Contains(result.Stderr, "Skipped") {
		t.Fatalf("want no fault but the dead cluster:\n%s", result)
	}
	for _, ns := range f.live {
		want.check(t, ns)
	}
	return result
}

func (f *fleet) watch() []witness {
	return []witness{watchSizes(f.live[0]), watchSizes(f.live[1])}
}

func (f *fleet) checkReconciled(t *testing.T, wantIntent bool) {
	t.Helper()
	for _, ns := range f.live {
		for _, name := range []string{"batch", "feed", "checkout", "cart", "search"} {
			scale := ns.ServiceScale(name)
			if _, has := scale.Spec.Intents["failover-west-down"]; has != wantIntent || scale.Status.ObservedGeneration != scale.Generation {
				t.Errorf("%s has intents %v, and generation %d of %d is observed", name, scale.Spec.Intents, scale.Status.ObservedGeneration, scale.Generation)
			}
		}
	}
}

func TestFailoverAndFailbackAcrossClusters(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "across")
	failover := f.args("failover", plan(t), "--adopt")

	witnesses := f.watch()
	f.ends(t, normal(), append(f.args("failover", plan(t), "--adopt"), "--dry-run"))
	f.ends(t, failedOver(), failover)
	f.checkReconciled(t, true)
	f.Run(f.args("get")...).WantStdout("failover-west-down=200%", "failover-west-down>=4").
		WantStderr("Failover west-down is in force on 10 workloads in central and east.")

	// The autoscaler follows the floor, and its number must not be doubled in turn.
	for _, ns := range f.live {
		ns.Scale("servicescale/search", 4)
	}
	f.ends(t, failedOver(), failover).WantStderr("10 workloads: 10 unchanged")
	for _, w := range witnesses {
		w.checkOrder(t, 5)
	}

	for _, ns := range f.live {
		ns.Run("set", "checkout", "--intent", "steady", "--replicas", "3").WantExit(0)
		ns.Scale("servicescale/search", 3)
		ns.WaitReady("deployment/checkout", 6)
	}
	witnesses = f.watch()
	after := normal().with("deployment/checkout", 3).with("deployment/search", 3)
	f.ends(t, after, f.args("failback", "west-down", "--wait"))
	f.checkReconciled(t, false)
	for i, ns := range f.live {
		witnesses[i].checkOrder(t, 5)
		if ready := rig.Get[appsv1.Deployment](ns, "deployment/batch").Status.Replicas; ready != 2 {
			t.Errorf("--wait returned with %d pods of batch", ready)
		}
	}
	if result := f.Run(f.args("get")...); strings.Contains(result.String(), "west-down") {
		t.Errorf("the failover is still shown:\n%s", result)
	}
	f.live[0].Run("failback", "west-down", "-n", f.name).WantExit(0).WantStderr("Nothing to do")
}

// kill stops the command at one cluster's nth write, before or after that lands.
// It reports false if the command ended with fewer writes.
func (f *fleet) kill(random *rand.Rand, writes int, args []string) bool {
	gate := faultproxy.NewGate()
	hold := []faultproxy.Hook{gate.HoldRequest, gate.HoldReply}[random.IntN(2)]
	nth := faultproxy.Match(faultproxy.Writes).After(random.IntN(writes)).First(1)
	defer f.proxies[random.IntN(2)].Hook(nth, hold)()
	process := f.Start(args...)
	select {
	case <-gate.Arrived():
		return process.Kill().ExitCode == -1
	case <-process.Done():
		return false
	}
}

var seeds = flag.Uint64("seeds", 2, "how many seeds TestKilledAtRandomAndRunAgain tries")

func TestKilledAtRandomAndRunAgain(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, seed))
			f := newFleet(t, fmt.Sprint("killed-", seed))
			for _, leg := range []struct {
				args []string
				want sizes
				// writes is how many a cluster sees at least, before the last pass.
				writes int
			}{
				{f.args("failover", plan(t), "--adopt"), failedOver(), 18},
				{f.args("failback", "west-down"), normal(), 10},
				{f.args("failover", plan(t)), failedOver(), 10},
				{f.args("failback", "west-down"), normal(), 10},
			} {
				witnesses := f.watch()
				if !f.kill(random, leg.writes, leg.args) {
					t.Fatalf("%s ended before it was killed", leg.args)
				}
				f.kill(random, leg.writes, leg.args)
				result := f.Run(leg.args...).WantExit(2)
				if strings.Count(result.Stderr, "error:") != 1 {
					t.Fatalf("want no fault but the dead cluster:\n%s", result)
				}
				f.checkReconciled(t, leg.args[0] == "failover")
				for i, ns := range f.live {
					leg.want.check(t, ns)
					witnesses[i].checkOrder(t, 5)
				}
			}
		})
	}
}
