package history_test

import (
	"os"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

func TestAnOldReleaseIsReadFromEitherDriver(t *testing.T) {
	t.Parallel()
	for driver, version := range map[string]string{"secrets": controlplane.Helm3, "configmaps": controlplane.Helm4} {
		t.Run(driver, func(t *testing.T) {
			ns := plane.Parallel(t)
			ns.Env = append(ns.Env, "HELM_DRIVER="+driver)
			chart := ns.Chart(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: {{ .Values.n }}, paused: true, ` +
				`selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`)
			ns.Helm(version, "install", "shop", chart, "--set", "n=5").WantExit(0)
			ns.Kubectl("label", driver, "-l", "owner=helm", "--overwrite", "modifiedAt=1600000000").WantExit(0)
			ns.Helm(version, "upgrade", "shop", chart, "--set", "n=2").WantExit(0)
			ns.Do("history web").WantExit(0).WantStdout("Helm release shop, revision 2")
			dump := ns.Kubectl("get", "deploy,"+driver, "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout
			ns.WithStdin(dump).Do("history --local -f -").WantExit(0).WantStdout("Helm release shop, revision 2")

			// The scale takes the chart's count off the workload, so only the record has it.
			ns.Scale(web, 7)
			ns.Do("explain web").WantExit(0).WantStdout("has replicas: 2")
			watch := ns.Start("watch", "-o", "json")
			watch.WaitOutput("has replicas: 2")
			watch.Signal(os.Interrupt)
			watch.Wait().WantExit(0)
		})
	}
}
