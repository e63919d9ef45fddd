package guard

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These are the workloads that anyone may resize.

func passesASuspendedOrReleasedWorkload(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	// As from Git: no reconcile follows, so the workload keeps its label.
	ns.Patch("servicescale/web", `{"spec":{"suspend":true}}`)
	rig.Eventually(t, func() error { return tryResize(t, ns, web, "scale") })
	ns.Do("suspend web").WantExit(0)
	waitOpen(t, ns, web)
	ns.Do("resume web").WantExit(0)
	waitGuarded(t, ns, web)

	ns.WaitRollout("web")
	ns.SetImage(web, rig.NextImage)
	ns.WaitRollout("web")
	ns.Do("release web").WantExit(0)
	// This brings the reconciler's annotations back.
	ns.Kubectl("rollout", "undo", web).WantExit(0)
	waitOpen(t, ns, web)
}

func passesAWorkloadAtRest(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	ns.Do("unset web --intent floor").WantExit(0)
	waitOpen(t, ns, web)
	ns.Scale(web, 3)

	ns.Patch("servicescale/web", `{"spec":{"intents":{"floor":{"atLeast":3}}}}`)
	ns.Do("apply web").WantExit(0)
	waitGuarded(t, ns, web)
}

func passesAWorkloadWhoseServiceScaleIsGone(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	ns.Patch("servicescale/web", `{"metadata":{"finalizers":["example.com/hold"]}}`)
	rig.Check(t, ns.Resource("servicescale").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	rig.Eventually(t, func() error { return tryResize(t, ns, web, "scale") })
	ns.Patch("servicescale/web", `{"metadata":{"finalizers":null}}`)

	// With no controller, the label outlives it.
	ns.Kubectl("patch", web, "-p", replicas(1)).WantExit(1).WantStderr("remove the label " + v1alpha1.GuardedLabel)
	ns.Kubectl("label", web, v1alpha1.GuardedLabel+"-").WantExit(0)
	waitOpen(t, ns, web)
}

// Labels come with a backup, or with a manifest that was exported.
func passesAWorkloadWithAnothersLabel(t *testing.T, ns *rig.Namespace) {
	copied := rig.Deployment("copy", 2)
	copied.Labels[v1alpha1.GuardedLabel] = "another-uid"
	restored := idleServiceScale("copy")
	restored.Labels = copied.Labels
	ns.Create(copied, restored)
	adopted(t, ns)
	waitOpen(t, ns, "deployment/copy")
}

func passesWhatAServiceScaleDoesNotSize(t *testing.T, ns *rig.Namespace) {
	ns.Create(rig.Deployment("new", 1), rig.Deployment("other", 1), rig.StatefulSet("web", 1), rig.StatefulSet("db", 1))
	ns.Apply(serviceScale("unreconciled", "apps/v1", "Deployment", "new"))
	ns.Apply(serviceScale("kruise", "apps.kruise.io/v1beta1", "StatefulSet", "db"))
	markGuarded(ns, "kruise")
	ns.Create(rig.Deployment("web", 2))
	putIntentInForce(ns, web)
	waitGuarded(t, ns, web)
	for _, ref := range []string{"deployment/new", "deployment/other", "statefulset/web", "statefulset/db"} {
		waitOpen(t, ns, ref)
	}

	// A second ServiceScale does nothing, so it does not outlast the suspension of the first.
	ns.Apply(serviceScale("younger", "apps/v1", "Deployment", "web"))
	ns.Do("apply servicescale/younger").WantExit(1)
	ns.Do("suspend servicescale/web").WantExit(0)
	waitOpen(t, ns, web)
}

func passesAnExemptNamespace(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	ns.Kubectl("label", "namespace", ns.Name, "servicescale.dev/guard=scale").WantExit(0)
	rig.Eventually(t, func() error { return tryResize(t, ns, web) })
	rig.Check(t, checkRefused(tryResize(t, ns, web, "scale")))
	ns.Kubectl("label", "namespace", ns.Name, "servicescale.dev/guard=off", "--overwrite").WantExit(0)
	waitOpen(t, ns, web)
}
