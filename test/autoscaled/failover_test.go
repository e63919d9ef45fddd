package autoscaled

import (
	"regexp"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const plan = `{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: west}, spec: {tiers: [
  {selector: tier=0, percent: 200}, {selector: tier=3, percent: 50}, {selector: tier=4, percent: 0}]}}`

func TestAFailoverAndFailbackLeaveEveryHPAAsItBegan(t *testing.T) {
	ns := cluster.Parallel(t)
	workloads := map[string]struct {
		tier           string
		autoscaled     bool
		during, failed int32
	}{
		"web": {"0", true, 4, 4}, "api": {"0", false, 4, 2}, "search": {"3", true, 1, 2}, "batch": {"4", true, 0, 2}, "reports": {"4", false, 0, 2},
	}
	began := map[string]*autoscalingv2.HorizontalPodAutoscaler{}
	for name, w := range workloads {
		d := rig.Deployment(name, 2)
		d.Labels["tier"] = w.tier
		ns.Create(d)
		if w.autoscaled {
			ns.Apply(hpaManifest(name, 2, 6), "--server-side")
			began[name] = hpaOf(ns, name)
		}
	}
	ns.HoldLease()
	for range 2 {
		result := ns.WithStdin(plan).Run("failover", "-", "-n", ns.Name, "--adopt", "--wait", "--for", "1h", "--reason", "west is down").WantExit(0)
		if !regexp.MustCompile(`\nTook [\d.]+s: .*writing intents|\nTook [\d.]+s: adopting .*, shrinking .*, growing .*s\.\n$`).MatchString(result.Stderr) {
			t.Errorf("no closing line in:\n%s", result)
		}
		for name, w := range workloads {
			ns.WantReplicas("deployment/"+name, w.during)
			in := ns.ServiceScale(name).Spec.Intents["failover-west"]
			rig.WantIn(t, in.Reason, "west is down")
			if in.ExpiresAt == nil {
				t.Errorf("the intent of %s does not expire", name)
			}
		}
	}
	wantBounds(t, ns, 4, 6)

	// The owner of one raises its maximum meanwhile.
	ns.Patch("hpa/web", `{"spec":{"maxReplicas":9}}`)
	began["web"].Spec.MaxReplicas = 9
	ns.Do("failback west -n " + ns.Name).WantExit(0)
	for name, w := range workloads {
		ns.WantReplicas("deployment/"+name, w.failed)
	}
	for name, was := range began {
		now := hpaOf(ns, name)
		rig.WantEqual(t, "the spec of HPA "+name, now.Spec, was.Spec)
		rig.WantEqual(t, "the annotations of HPA "+name, now.Annotations, was.Annotations)
		rig.Check(t, checkNoTrace(ns, "hpa/"+name))
		ns.Apply(hpaManifest(name, 1, 9), "--server-side")
	}
}

func TestAFailbackThatWasKilledIsFinished(t *testing.T) {
	ns := cluster.Parallel(t)
	d := rig.Deployment("web", 2)
	d.Labels["tier"] = "4"
	ns.Create(d, rig.HPA("web", 2, 6))
	more := true
	for writes := int32(1); more; writes++ {
		ns.WithStdin(plan).Do("failover - --adopt -n " + ns.Name).WantExit(0)
		ns.WantReplicas(web, 0)
		more = killedAfter(t, ns, writes, "failback west -n "+ns.Name)
		ns.Do("failback west -n " + ns.Name).WantExit(0)
		ns.WantReplicas(web, 2)
		wantOwnBounds(t, ns, 2, 6)
	}
}
