package safety

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestShrinkingACloneSetWithClaimsNeedsLeave(t *testing.T) {
	const store = "cloneset/store"
	ns := cluster.Parallel(t)
	ns.Create(rig.CloneSet("v1alpha1", "store", 3))
	ns.Patch(store, `{"spec":{"volumeClaimTemplates":[{"metadata":{"name":"data"}}]}}`)
	shed := failover(t, ns, "shed", "app:0")
	ns.Do(shed + " --adopt").WantExit(1).WantStdout("--allow-data-loss")
	ns.Do("set store --pin 1 --reconcile=false").WantExit(1).WantStdout("nothing was written")
	ns.Restricted(rig.Allow("get,list,patch", "servicescales")).Do("set store --pin 1").WantExit(1).WantStdout("could not be read")
	for _, preview := range []string{"set store --pin 1 --allow-data-loss --dry-run", "set store --pin 1 --allow-data-loss --dry-run --reconcile=false", shed + " --allow-data-loss --dry-run", "explain store --replicas 1"} {
		ns.Do(preview).WantExit(0).WantStdout("volume claims")
	}
	ns.WantReplicas(store, 3)

	ns.HoldLease()
	ns.Do("set store --intent more --add 1 --for 1h").WantExit(1).WantStdout("when intent more expires", "--allow-data-loss")
	ns.WantChange(0, "set store --intent more --add 1", apply.Scaled, 3, 4)
	ns.WantChange(1, "unset store --intent more", apply.Skipped, 4, 3)
	ns.WantChange(0, "unset store --intent more --allow-data-loss", apply.Scaled, 4, 3)
}

func TestAFlaggerTargetIsNeverScaled(t *testing.T) {
	ns := adopted(t, 0)
	ns.Create(rig.Deployment("api", 0))
	for _, name := range []string{"web", "api"} {
		primary := rig.Deployment(name+"-primary", 1)
		primary.OwnerReferences = []metav1.OwnerReference{{APIVersion: "flagger.app/v1beta1", Kind: "Canary", Name: name, UID: "canary", Controller: new(true)}}
		ns.Create(primary)
	}
	ns.Do("adopt api").WantExit(2).WantStderr("Flagger")
	ns.WithStdin(serviceScale("api", "api")).Do("apply -f -").WantExit(2).WantStderr("Flagger")
	ns.Do(failover(t, ns, "a", "app=api:200")).WantExit(1).WantStdout("Flagger")

	// One that was adopted before Flagger came must not undo a canary either.
	startController(ns)
	ns.Scale(web, 1)
	ns.WaitEvent("ServiceScale", "TargetUnsupported")
	ns.Do("apply web --overwrite").WantExit(1).WantStdout("Flagger")
	ns.WantReplicas(web, 1)

	// Flagger's manager outlasts its Canary, and its primary does not.
	ns.Create(rig.Deployment("former", 0))
	_, err := ns.Resource("deployment").Patch(t.Context(), "former", types.MergePatchType, []byte(`{"spec":{"replicas":1}}`), metav1.PatchOptions{FieldManager: "flagger"})
	rig.Check(t, err)
	ns.Do("adopt former").WantExit(0)
}

func TestAWriteToAKarmadaMemberWarns(t *testing.T) {
	ns := cluster.Parallel(t)
	d := rig.Deployment("web", 1)
	d.Labels["karmada.io/managed"] = "true"
	ns.Create(d)
	for _, line := range []string{failover(t, ns, "a", "app:200") + " --adopt --dry-run", "adopt web", "set web --pin 2"} {
		ns.Do(line).WantExit(0).WantStderr("Karmada", "retain-replicas=true")
	}
	ns.Patch(web, `{"metadata":{"labels":{"resourcetemplate.karmada.io/retain-replicas":"true"}}}`)
	rig.WantEqual(t, "stderr", ns.Do("set web --pin 1").WantExit(0).Stderr, "")
}

func TestASpecOfALaterReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	ns := (&rig.Cluster{NoCRDs: true, Options: controlplane.Options{Setup: rig.InstallCRD}}).Start(t).Namespace(t)
	adopt(ns, 1)
	ns.Kubectl("patch", "crd", "servicescales.servicescale.dev", "--type=json", "-p", `[{"op":"add","value":{"type":"string"},`+
		`"path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/intents/additionalProperties/properties/startsAt"}]`).WantExit(0)
	rig.Eventually(t, func() error {
		ns.Patch("servicescale/web", `{"spec":{"intents":{"night":{"atMost":0,"startsAt":"2099-01-01T00:00:00Z"}}}}`)
		if !strings.Contains(ns.Kubectl("get", "servicescale/web", "-o", "json").Stdout, "2099") {
			return errors.New("the new field is still pruned")
		}
		return nil
	})
	version := ns.ServiceScale("web").ResourceVersion
	for _, line := range []string{"apply web", "set web --pin 2", "wait web", "release web", failover(t, ns, "a", "app:200")} {
		ns.Do(line).WantExit(2).WantStderr("spec.intents.night.startsAt", "upgrade")
	}
	rig.WantIn(t, ns.AwaitFindings(inspect.CodeCountRefused).Findings[0].Message, "upgrade")
	startController(ns).WaitOutput("upgrade")
	ns.WantReplicas(web, 1)
	rig.WantEqual(t, "the ServiceScale's version", ns.ServiceScale("web").ResourceVersion, version)
}

func TestAFailoverSparesTheControllerAndWarnsFirst(t *testing.T) {
	ns := cluster.Parallel(t)
	labelled := rig.Deployment("batch", 1)
	own := rig.Deployment("servicescale-controller", 1)
	labelled.Labels["tier"] = "4"
	ns.Create(labelled, own, rig.Deployment("dns", 1))
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.Writes, gate.HoldRequest)
	run := user.Begin(failover(t, ns, "a", "app,tier notin (0,1):0") + " --adopt")
	run.WaitOutput("1 workload for lacking a label that its tier's selector names: " + ns.Name + "/deployment/dns")
	run.WaitOutput("own controller")
	gate.Release()
	run.Wait().WantExit(0)
	ns.WantReplicas("deployment/servicescale-controller", 1)
	ns.WantReplicas("deployment/batch", 0)
}

func TestABulkSetSaysWhatItLeftOut(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("api", 1))
	ns.Do("set --all --pin 2").WantExit(1).WantStderr("deployment/api")
	adopt(ns, 1)
	ns.Do("set -l app=wbe --pin 2").WantExit(1)
	ns.Do("set --all --pin 2").WantExit(0).WantStderr("left out 1 workload with no ServiceScale: deployment/api")
}

func TestAnAutoscalersIntentIsNeverSeededBelowItsMinimum(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0), rig.LoadedHPA("web", 2, 5, 2))
	ns.Do("adopt web --autoscaler --yes").WantExit(2).WantStderr("it is stopped")
	ns.WantReplicas(web, 0)

	seeded := strings.Replace(serviceScale("web", "web"), "steady: {replicas: 2}", "autoscaler: {replicas: 0}", 1)
	ns.WithStdin(seeded).Do("apply -f -").WantExit(2).WantStderr("it is stopped")
	ns.Scale(web, 2)
	ns.WithStdin(seeded).Do("apply -f -").WantExit(0).WantStderr("starts at 2")
	rig.WantEqual(t, "the seed", *ns.ServiceScale("web").Spec.Intents["autoscaler"].Replicas, 2)

	// The real HPA would have raised the count already, so this is seen in a dump.
	below := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {minReplicas: 3, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
	ns.WithStdin(below).WantChange(0, "adopt web --autoscaler --dry-run --local -f -", apply.Planned, 1, 3)
}
