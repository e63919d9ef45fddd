// Package diff_test holds the predictions of "diff" to what real kubectl and Helm then do.
package diff_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var (
	cluster rig.Cluster
	held    = rig.Cluster{Hold: true, Options: controlplane.Options{Setup: rig.InstallCRD}}
)

func TestMain(m *testing.M) {
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) error {
		return errors.Join(rig.InstallCRD(ctx, plane), standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject"))
	}
	rig.Main(m, &cluster, &held)
}

// tool is a real applier.
type tool struct {
	applier nextapply.ApplierName
	// helm is empty for kubectl.
	helm  string
	flags []string
}

var (
	kubectl    = tool{applier: nextapply.Kubectl}
	serverSide = tool{applier: nextapply.ServerSide, flags: []string{"--server-side"}}
	helm3      = tool{applier: nextapply.Helm3, helm: controlplane.Helm3}
	helm4      = tool{applier: nextapply.Helm4, helm: controlplane.Helm4}
)

func eachTool(t *testing.T, test func(*testing.T, *rig.Namespace, tool)) {
	eachToolOn(t, &cluster, test)
}

func eachToolOn(t *testing.T, cluster *rig.Cluster, test func(*testing.T, *rig.Namespace, tool)) {
	t.Parallel()
	for _, tool := range []tool{kubectl, serverSide, helm3, helm4} {
		t.Run(string(tool.applier), func(t *testing.T) { test(t, cluster.Parallel(t), tool) })
	}
}

func (a tool) isServerSide() bool {
	return a.applier == nextapply.ServerSide || a.applier == nextapply.Helm4
}

func (a tool) apply(ns *rig.Namespace, manifests string, flags ...string) rig.Result {
	flags = append(flags, a.flags...)
	if a.helm == "" {
		return ns.WithStdin(manifests).Kubectl(append([]string{"apply", "--validate=false", "-f", "-"}, flags...)...)
	}
	return ns.Helm(a.helm, append([]string{"upgrade", "--install", "shop", ns.Chart(manifests), "--disable-openapi-validation"}, flags...)...)
}

func predict(user *rig.User, exit int, manifests string, flags ...string) []diff.Diff {
	return rig.Items[diff.Diff](user.WithStdin(manifests).Do("diff -f - -o json " + strings.Join(flags, " ")).WantExit(exit))
}

// workload is paused, so that it starts no pod. replicas is empty to leave it out.
func workload(kind, name, replicas string) string {
	if replicas != "" {
		replicas = "replicas: " + replicas + ", "
	}
	apiVersion := map[string]string{"Deployment": "apps/v1", "CloneSet": "apps.kruise.io/v1alpha1"}[kind]
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%spaused: true, selector: {matchLabels: {app: %[3]s}}, "+
		"template: {metadata: {labels: {app: %[3]s}}, spec: {containers: [{name: app, image: app}]}}}}\n", apiVersion, kind, name, replicas)
}

func hpa(bounds string) string {
	return "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, " +
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, " + bounds + "}}\n"
}
