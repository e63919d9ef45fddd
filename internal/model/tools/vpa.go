package tools

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// IsVerticalAutoscaler reports whether an object sets the resources of pods, and not their number.
func IsVerticalAutoscaler(g *workload.Generic) bool {
	return strings.HasPrefix(g.Kind, "VerticalPodAutoscaler")
}

// SetsRequestOf reports whether a VerticalPodAutoscaler changes the request for a resource of any of a workload's containers.
func SetsRequestOf(vpa *workload.Generic, w *workload.Workload, resource string) bool {
	if vpa.Setting("spec.updatePolicy.updateMode") == "Off" {
		return false
	}
	containers := w.Template.Requests().Containers()
	if len(containers) == 0 {
		return controls(policyFor(vpa, anyContainer), resource)
	}
	return slices.ContainsFunc(containers, func(c workload.ContainerRequests) bool { return controls(policyFor(vpa, c.Name), resource) })
}

// anyContainer names the policy for the containers that have none of their own.
const anyContainer = "*"

// policyFor returns the settings of the policy that applies to a container.
func policyFor(vpa *workload.Generic, container string) []workload.Setting {
	for _, name := range []string{container, anyContainer} {
		prefix := "spec.resourcePolicy.containerPolicies[" + name + "]."
		isOfOther := func(setting workload.Setting) bool { return !strings.HasPrefix(setting.Path, prefix) }
		if policy := slices.DeleteFunc(slices.Clone(vpa.Settings), isOfOther); len(policy) > 0 {
			return policy
		}
	}
	return nil
}

// controls reports whether a container's policy lets a resource be set. Without a policy, both are.
func controls(policy []workload.Setting, resource string) bool {
	var controlled []string
	for _, setting := range policy {
		switch {
		case setting.Key() == "mode" && setting.Value == "Off":
			return false
		case setting.Key() == "controlledResources":
			controlled = append(controlled, setting.Value)
		}
	}
	return len(controlled) == 0 || slices.Contains(controlled, resource)
}
