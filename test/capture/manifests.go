package main

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// noReplicas leaves replicas out of a manifest.
const noReplicas = 0

// workload returns the manifest of a workload, with further lines for its spec.
func workload(kind, name, version string, replicas int, extraSpec string) string {
	if replicas != noReplicas {
		extraSpec += fmt.Sprintf("\n  replicas: %d", replicas)
	}
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s, labels: {app: %[2]s}}
spec:
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec: {containers: [{name: %[2]s, image: "shop/%[2]s:%[3]s"}]}
  %[4]s
`, kind, name, version, extraSpec)
}

func deployment(name, version string, replicas int) string {
	return workload("Deployment", name, version, replicas, "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}")
}

func statefulSet(name, version string, replicas int) string {
	return workload("StatefulSet", name, version, replicas, "serviceName: "+name)
}

// autoscaler returns the manifest of an HPA that settles at this count.
func autoscaler(name string, count int) string {
	return fmt.Sprintf(`---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: External
    external: {metric: {name: %[2]s}, target: {type: AverageValue, averageValue: "%[3]d"}}
`, name, standin.MetricName, standin.MetricValue/count)
}
