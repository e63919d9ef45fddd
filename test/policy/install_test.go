package policy

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const (
	crd    = "customresourcedefinition.apiextensions.k8s.io/servicescales.servicescale.dev"
	policy = "mutatingadmissionpolicy.admissionregistration.k8s.io/servicescale-hold"
)

func TestLifecycle(t *testing.T) {
	cluster.NeedsHold(t)
	t.Parallel()
	own := (&rig.Cluster{NoCRDs: true, Options: controlplane.Options{NoControllers: true}}).Start(t)
	ns := own.Namespace(t)
	wantObjects := func(want int) {
		t.Helper()
		kinds := "mutatingadmissionpolicies,mutatingadmissionpolicybindings,validatingadmissionpolicies,validatingadmissionpolicybindings"
		rig.WantEqual(t, "the hold's objects", strings.Count(ns.Kubectl("get", kinds, "-o", "name").WantExit(0).Stdout, "\n"), want)
	}
	ns.Create(rig.Deployment("web", 10))
	ns.Kubectl("label", "deployment/web", v1alpha1.HeldLabel+"="+string(ns.Deployment("web").UID)).WantExit(0)
	wantDeployGives := func(want int32) {
		t.Helper()
		ns.Patch("deployment/web", `{"spec":{"replicas":3}}`)
		ns.WantReplicas("deployment/web", want)
	}

	ns.Do("install --dry-run").WantExit(0).WantStdout(policy + " applied (dry run)")
	ns.Do("install --dry-run=server").WantExit(0).WantStdout(policy + " created (server dry run)")
	wantObjects(0)

	// Someone who may install only the CRD still gets that.
	installer := crdInstaller(t, own, ns)
	installer.Do("install --hold=false --dry-run=server").WantExit(0)
	installer.Do("install").WantExit(0).WantStdout(crd+" created").WantStderr("you may not install or update the hold", "--hold=false")
	installer.Do("install --hold").WantExit(2).WantStderr("forbidden")
	rig.WantEqual(t, "the warnings", installer.Do("install --hold=false").WantExit(0).Stderr, "")

	// Each change is in force as soon as the command ends.
	rig.WantEqual(t, "the warnings", ns.Do("install").WantExit(0).WantStdout(policy+" created").Stderr, "")
	wantDeployGives(10)
	installer.Do("install --hold=false").WantExit(2).WantStderr("forbidden")
	ns.Do("install --hold=false --dry-run=server").WantExit(0).WantStdout(policy + " deleted (server dry run)")
	wantObjects(4)
	ns.Do("install --hold=false").WantExit(0).WantStdout(policy + " deleted").WantStderr("The next install adds it again")
	wantDeployGives(3)
	wantObjects(0)

	// The printed manifests are the hold, and install finds nothing to add to them.
	ns.Apply(ns.Do("install --dry-run -o yaml").WantExit(0).Stdout, "--server-side", "--force-conflicts")
	rig.WantEqual(t, "the objects that are unchanged", strings.Count(ns.Do("install").WantExit(0).Stdout, " unchanged\n"), 5)

	ns.Do("uninstall").WantExit(0).WantStdout(policy + " deleted")
	wantObjects(0)
}

// crdInstaller returns a user who may write CRDs and ServiceScales, and no policies.
func crdInstaller(t *testing.T, own *rig.Cluster, ns *rig.Namespace) *rig.User {
	t.Helper()
	name := metav1.ObjectMeta{Name: "installer"}
	_, err := own.Client.RbacV1().ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{
		ObjectMeta: name, Rules: []rbacv1.PolicyRule{rig.Allow("*", "customresourcedefinitions,servicescales")},
	}, metav1.CreateOptions{})
	rig.Check(t, err)
	ns.Create(&corev1.ServiceAccount{ObjectMeta: name})
	ns.Kubectl("create", "clusterrolebinding", name.Name, "--clusterrole", name.Name, "--serviceaccount", ns.Name+":"+name.Name).WantExit(0)
	config, err := own.ServiceAccountConfig(t.Context(), ns.Name, name.Name)
	rig.Check(t, err)
	return ns.As(config)
}

func TestInstallPrefersV1(t *testing.T) {
	user, proxy := begin(t).Proxied()
	isDiscoveryOfV1 := func(r *faultproxy.Request) bool { return r.Path == "/apis/admissionregistration.k8s.io/v1" }
	proxy.Hook(isDiscoveryOfV1, faultproxy.RewriteReply(func([]byte) []byte {
		return []byte(`{"kind":"APIResourceList","apiVersion":"v1","resources":[{"name":"mutatingadmissionpolicies"}]}`)
	}))
	user.Do("install --dry-run -o yaml").WantExit(0).WantStdout("admissionregistration.k8s.io/v1\nkind: MutatingAdmissionPolicy\n")
}

func TestInstallSaysWhenItCannotCheckTheHold(t *testing.T) {
	user, proxy := begin(t).Proxied()
	proxy.Hook(faultproxy.Probe, faultproxy.Fail(403))
	user.Do("install").WantExit(0).WantStderr("cannot check that the change to the hold has taken effect")
}

// The guard is one for the cluster, but no other test here resizes a workload that has its label.
func TestTheGuardPassesAHeldDeploy(t *testing.T) {
	ns := begin(t)
	o := held(t, ns, deployment, "3", floor(8), "8")
	o.patch(v1alpha1.FieldManager, fmt.Sprintf(`{metadata: {labels: {%s: %s}}}`, v1alpha1.GuardedLabel, o.stored.GetUID()))
	ns.Do("install --guard deny").WantExit(0)
	rig.Eventually(t, func() error {
		result := ns.Kubectl("patch", "deployment/"+o.name, "-p", `{"spec":{"replicas":12}}`, "--dry-run=server")
		if !strings.Contains(result.Stderr, "servicescale-guard") {
			return fmt.Errorf("the guard passed a person's patch:\n%s", result)
		}
		return nil
	})
	for _, step := range []step{{kubectlApply, "4", "8", "4"}, {flux, "12", "12", "12"}, {kubectlReplace, "5", "8", "5"}} {
		step.by(o, step.writes)
		o.want(step.size, step.notes)
	}
}
