// Package guard tests "install --guard" on a real API server. The guard is one for
// the cluster, so the top-level tests run in turn.
package guard

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// The cluster cannot have the hold, which would change deploys before the guard sees them. test/policy has both.
var cluster = rig.Cluster{Options: controlplane.Options{Setup: rig.InstallCRD, NoMutatingPolicies: true}}

func TestMain(m *testing.M) {
	// The waits would log each of the guard's warnings.
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	cluster.Main(m)
}

const (
	web     = "deployment/web"
	refusal = "ValidatingAdmissionPolicy 'servicescale-guard'"
)

func isTooOld(t *testing.T) bool {
	t.Helper()
	info, err := cluster.Client.Discovery().ServerVersion()
	rig.Check(t, err)
	return version.MustParseGeneric(info.GitVersion).LessThan(version.MajorMinor(1, 30))
}

func needsPolicies(t *testing.T) {
	t.Helper()
	if isTooOld(t) {
		t.Skip("the guard needs Kubernetes 1.30")
	}
}

// adopted makes deployment/web of 2 pods, and returns once the guard denies its resize.
func adopted(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	ns.Create(rig.Deployment("web", 2))
	putIntentInForce(ns, web)
	waitGuarded(t, ns, web)
}

// putIntentInForce adopts workloads with a floor that changes nothing. At rest the guard would pass them.
func putIntentInForce(ns *rig.Namespace, workloads string) {
	ns.Do("set " + workloads + " --adopt --intent floor --at-least 0").WantExit(0)
}

func replicas(count int) string { return fmt.Sprintf(`{"spec":{"replicas":%d}}`, count) }

// tryResize is an administrator's dry run.
func tryResize(t testing.TB, ns *rig.Namespace, ref string, subresource ...string) error {
	kind, name, _ := strings.Cut(ref, "/")
	_, err := ns.Resource(kind).Patch(t.Context(), name, types.MergePatchType, []byte(replicas(77)),
		metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}}, subresource...)
	return err
}

func checkRefused(err error) error {
	if err == nil || !strings.Contains(err.Error(), refusal) {
		return errors.Join(errors.New("the guard did not refuse the write"), err)
	}
	return nil
}

// waitGuarded and waitOpen wait, because the server reads policies and ServiceScales from caches.
func waitGuarded(t testing.TB, ns *rig.Namespace, ref string) {
	t.Helper()
	rig.Eventually(t, func() error {
		return errors.Join(checkRefused(tryResize(t, ns, ref)), checkRefused(tryResize(t, ns, ref, "scale")))
	})
}

func waitOpen(t testing.TB, ns *rig.Namespace, ref string) {
	t.Helper()
	rig.Eventually(t, func() error { return errors.Join(tryResize(t, ns, ref), tryResize(t, ns, ref, "scale")) })
}

// suggestion returns the command that ends a line of a command's standard error.
func suggestion(t *testing.T, result rig.Result) string {
	t.Helper()
	match := regexp.MustCompile(`run: (kubectl .*)`).FindStringSubmatch(result.Stderr)
	if match == nil {
		t.Fatalf("no command is suggested in:\n%s", result)
	}
	return match[1]
}

// serviceScale starts with ---, or an older kubectl takes it for JSON.
func serviceScale(name, apiVersion, kind, target string) string {
	return fmt.Sprintf(`---
{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: %s},
  spec: {targetRef: {apiVersion: %s, kind: %s, name: %s}, intents: {steady: {replicas: 2}}}}`, name, apiVersion, kind, target)
}

// idleServiceScale targets a Deployment that does not exist.
func idleServiceScale(name string) *v1alpha1.ServiceScale {
	return &v1alpha1.ServiceScale{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.ServiceScaleSpec{TargetRef: v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: name}},
	}
}

// markGuarded labels a ServiceScale as the reconciler does while it sizes a workload.
func markGuarded(ns *rig.Namespace, name string) {
	ns.Patch("servicescale/"+name, fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, v1alpha1.GuardedLabel, ns.ServiceScale(name).UID))
}
