package hold

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// deployTool writes a manifest to the cluster, and must succeed.
type deployTool struct {
	name   string
	deploy func(f *fixture, manifest string) rig.Result
}

var (
	clientSide = kubectlApply("client-side")
	serverSide = kubectlApply("server-side", "--server-side")
	forced     = kubectlApply("forced", "--server-side", "--force-conflicts")
	replace    = deployTool{"replace", (*fixture).ReplaceOrCreate}
	helm3      = helm("Helm 3", controlplane.Helm3)
	helm4      = helm("Helm 4", controlplane.Helm4)

	allTools = []deployTool{clientSide, serverSide, forced, replace, helm3, helm4}
)

func kubectlApply(name string, flags ...string) deployTool {
	return deployTool{name, func(f *fixture, manifest string) rig.Result {
		args := append([]string{"apply", "--validate=false", "-f", "-"}, flags...)
		return f.WithStdin(manifest).Kubectl(args...).WantExit(0)
	}}
}

func helm(name, version string) deployTool {
	return deployTool{name, func(f *fixture, manifest string) rig.Result {
		return f.Helm(version, "upgrade", "--install", "shop", f.Chart(manifest), "--disable-openapi-validation").WantExit(0)
	}}
}

// deployment returns a manifest whose rollout never takes a pod away before its replacement is ready.
func deployment(name, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, labels: {app: %[1]s}}
spec:
  strategy: {rollingUpdate: {maxSurge: 100%%, maxUnavailable: 0}}
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: %[2]q}]}
`, name, image)
}

// plain returns the manifest of deployment/web, which states its count.
func plain(count int32, image string) string {
	return deployment("web", image) + fmt.Sprintf("  replicas: %d\n", count)
}

// autoscaled returns the manifests of deployment/api and its HPA, which leaves minReplicas out.
func autoscaled(maximum int32, image string) string {
	return deployment("api", image) + fmt.Sprintf(`---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: %d
`, maximum)
}

// both returns deployment/web at a count, and deployment/api with that count as its maximum.
func both(count int32, image string) string {
	return plain(count, image) + "---\n" + autoscaled(count, image)
}

// warningsAboutDeploys returns the lines of a command's stderr that speak of a deploy tool.
func warningsAboutDeploys(stderr string) (found string) {
	for line := range strings.Lines(stderr) {
		if strings.Contains(line, "Helm") || strings.Contains(line, "apply") {
			found += line
		}
	}
	return found
}
