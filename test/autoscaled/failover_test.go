package autoscaled

import (
	"encoding/json"
	"regexp"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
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
		if ns.Create(d); w.autoscaled {
			ns.Apply(hpaManifest(name, 2, 6), "--server-side")
			began[name] = hpaOf(ns, name)
		}
	}
	for range 2 {
		result := ns.WithStdin(plan).Run("failover", "-", "-n", ns.Name, "--adopt", "--wait", "--for", "1h", "--reason", "west is down").WantExit(0)
		if !regexp.MustCompile(`\nTook [\d.]+s: .*writing intents|\nTook [\d.]+s: adopting .*, shrinking .*, growing .*s\.\n$`).MatchString(result.Stderr) {
			t.Errorf("no closing line in:\n%s", result)
		}
		for name, w := range workloads {
			ns.WantReplicas("deployment/"+name, w.during)
			in := ns.ServiceScale(name).Spec.Intents["failover-west"]
			if rig.WantIn(t, in.Reason, "west is down"); in.ExpiresAt == nil {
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
	for writes, more := int32(1), true; more; writes++ {
		ns.WithStdin(plan).Do("failover - --adopt -n " + ns.Name).WantExit(0)
		ns.WantReplicas(web, 0)
		more = killedAfter(t, ns, writes, "failback west -n "+ns.Name)
		ns.Do("failback west -n " + ns.Name).WantExit(0)
		ns.WantReplicas(web, 2)
		wantOwnBounds(t, ns, 2, 6)
	}
}

func TestAFailbackByTheFirstReleaseIsFinished(t *testing.T) {
	t.Parallel()
	for tier, want := range map[string]int32{"0": 4, "4": 2} {
		t.Run("tier "+tier, func(t *testing.T) {
			ns := cluster.Parallel(t)
			d := rig.Deployment("web", 2)
			d.Labels["tier"] = tier
			ns.Create(d, rig.HPA("web", 2, 6))
			ns.WithStdin(plan).Do("failover - --adopt -n " + ns.Name).WantExit(0)

			// Until something has reconciled it, the removal may be anyone's deferred change.
			ns.Patch("servicescale/web", `{"spec":{"intents":{"failover-west":null}}}`)
			ns.Do("failback west -n " + ns.Name).WantExit(0).WantStderr("awaits apply")

			// That release finds no baseline, and keeps the condition that it does not know.
			s := ns.ServiceScale("web")
			s.Status.ObservedGeneration, s.Status.WorkflowStatus = s.Generation, v1alpha1.WorkflowFailed
			meta.SetStatusCondition(&s.Status.Conditions, metav1.Condition{
				Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: "NoBaseline", ObservedGeneration: s.Generation,
			})
			status, err := json.Marshal(s.Status)
			rig.Check(t, err)
			ns.Patch("servicescale/web", `{"status":`+string(status)+`}`, "status")

			ns.Do("failback west -n " + ns.Name).WantExit(0)
			wantOwnBounds(t, ns, 2, 6)
			ns.WantReplicas(web, want)
		})
	}
}
