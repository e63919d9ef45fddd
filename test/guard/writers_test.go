package guard

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These are the writers that the guard lets change a guarded count.

func passesBreakGlass(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	patch := []string{"patch", web, "--field-manager", "break-glass", "-p", replicas(5), "--as", "oncall"}
	grant(t, ns, "oncall", rig.Allow("get,patch,update", "deployments,deployments/scale"))
	rig.Eventually(t, func() error { return checkRefused(scaleAs(t, ns, "oncall", 5)) })
	ns.Kubectl(patch...).WantExit(1).WantStderr("Break-glass needs the ClusterRole servicescale-break-glass")

	ns.Kubectl("create", "rolebinding", "glass", "--clusterrole", "servicescale-break-glass", "--user", "oncall").WantExit(0)
	rig.Eventually(t, func() error {
		if result := ns.Kubectl(patch...); result.ExitCode != 0 {
			return fmt.Errorf("break-glass is refused:\n%s", result)
		}
		return nil
	})
	ns.WantReplicas(web, 5)
	rig.Check(t, checkRefused(scaleAs(t, ns, "oncall", 3)))

	// The suggestion holds although the count is now someone else's.
	ns.Paste(suggestion(t, ns.Kubectl("scale", web, "--replicas=6").WantExit(1))).WantExit(0)
	ns.WantReplicas(web, 6)
}

// leastRights cannot pass for an autoscaler, as an administrator can.
func leastRights(ns *rig.Namespace) *rig.User {
	return ns.Restricted(rig.Allow("get,list,watch", "*"), rig.Allow("create,update,patch",
		"servicescales,servicescales/status,deployments,deployments/scale,replicasets,horizontalpodautoscalers,events,leases"))
}

func passesAFailover(t *testing.T, ns *rig.Namespace) {
	const plan = `{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: west}, spec: {tiers: [
  {selector: app=web, percent: 200}, {selector: app=batch, percent: 0}]}}`
	ns.Create(rig.Deployment("batch", 2), rig.HPA("batch", 2, 6))
	ns.Do("adopt batch").WantExit(0)
	adopted(t, ns)
	user := leastRights(ns)
	user.WithStdin(plan).Do("failover - --wait -n " + ns.Name).WantExit(0)
	ns.WantReplicas(web, 4)
	ns.WantReplicas("deployment/batch", 0)
	user.Do("failback west -n " + ns.Name).WantExit(0)
	ns.WantReplicas(web, 2)
	ns.WantReplicas("deployment/batch", 2)
}

func passesTheController(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	leastRights(ns).Start("controller", "-n", ns.Name).WaitOutput("Leading")
	ns.Do("set web --pin 3 --reconcile=false --wait").WantExit(0)
	// Undoing another writer changes no annotation. Argo Rollouts is one whom the guard passes.
	ns.Kubectl("patch", web, "--field-manager", "rollouts-controller", "-p", replicas(1)).WantExit(0)
	ns.WaitReplicas(web, 3)
}

func passesHealAndARollout(t *testing.T, ns *rig.Namespace) {
	ns.Stuck("web")
	putIntentInForce(ns, web)
	waitGuarded(t, ns, web)
	ns.Do("heal web").WantExit(0)
	ns.WaitRollout("web")
	ns.WantChange(0, "set web --pin 2", apply.Scaled, 3, 2)
	ns.Kubectl("rollout", "undo", web).WantExit(0)
	ns.WaitRollout("web")
}

// The controller manager runs as an administrator here.
func passesAnHPA(t *testing.T, ns *rig.Namespace) {
	ns.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 6))
	putIntentInForce(ns, web)
	rig.Eventually(t, func() error { return checkRefused(tryResize(t, ns, web)) })
	ns.Patch("hpa/web", `{"spec":{"minReplicas":4}}`)
	ns.WaitReplicas(web, 4)
}

func passesAnAutoscalerThatNoReconcileHasSeen(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	resize := rig.Allow("get,update", "deployments/scale")
	for i, autoscaler := range []struct {
		user  string
		rules []rbacv1.PolicyRule
	}{
		// Kubernetes' own role is bound to this one.
		{"system:serviceaccount:kube-system:horizontal-pod-autoscaler", nil},
		{"system:kube-controller-manager", []rbacv1.PolicyRule{rig.Allow("*", "*")}},
		{"system:serviceaccount:keda:keda-operator", []rbacv1.PolicyRule{resize}},
		{"a-clouds-own-hpa", []rbacv1.PolicyRule{resize, rig.Allow("update", "horizontalpodautoscalers/status")}},
		{"system:serviceaccount:platform:renamed-keda", []rbacv1.PolicyRule{resize, rig.Allow("*", "scaledobjects,scaledobjects/status")}},
	} {
		grant(t, ns, autoscaler.user, autoscaler.rules...)
		count := int32(3 + i)
		rig.Eventually(t, func() error { return scaleAs(t, ns, autoscaler.user, count) })
		ns.WantReplicas(web, count)
	}
	grant(t, ns, "team", rig.Allow("*", "*"))
	rig.Eventually(t, func() error { return checkRefused(scaleAs(t, ns, "team", 1)) })
}

func passesAWorkloadsOwnController(t *testing.T, ns *rig.Namespace) {
	adopted(t, ns)
	// Argo Rollouts takes over a workloadRef Deployment so, and names no field manager.
	config := cluster.Config()
	config.UserAgent = "rollouts-controller/v0.0.0 (linux/amd64) kubernetes/$Format"
	argo := kubernetes.NewForConfigOrDie(config).AppsV1().Deployments(ns.Name)
	rig.Eventually(t, func() error {
		d := ns.Deployment("web")
		d.Spec.Replicas = new(int32)
		_, err := argo.Update(t.Context(), d, metav1.UpdateOptions{})
		return err
	})
	// That it wrote last lets nobody else through.
	waitGuarded(t, ns, web)

	// An operator takes the workload over.
	owner, err := ns.Client.CoreV1().ConfigMaps(ns.Name).Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "owner"}}, metav1.CreateOptions{})
	rig.Check(t, err)
	ns.Patch(web, fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"owner","uid":%q,"controller":true}]}}`, owner.UID))
	ns.Patch(web, replicas(1))
	// A Scale shows no owner, so for that a reconcile has to remove the label.
	ns.Do("apply web").WantExit(1)
	waitOpen(t, ns, web)
}

// grant gives a user rights in ns.
func grant(t *testing.T, ns *rig.Namespace, user string, rules ...rbacv1.PolicyRule) {
	t.Helper()
	ns.Create(&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: user}, Rules: rules}, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: user},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: user},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user}},
	})
}

// scaleAs resizes deployment/web with the request of an HPA, and of KEDA.
func scaleAs(t *testing.T, ns *rig.Namespace, user string, count int32) error {
	scale, err := ns.Client.AppsV1().Deployments(ns.Name).GetScale(t.Context(), "web", metav1.GetOptions{})
	if err != nil {
		return err
	}
	scale.Spec.Replicas, scale.ResourceVersion = count, ""
	config := cluster.Config()
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	_, err = kubernetes.NewForConfigOrDie(config).AppsV1().Deployments(ns.Name).UpdateScale(t.Context(), "web", scale, metav1.UpdateOptions{})
	return err
}
