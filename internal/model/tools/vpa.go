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

// SetsRequestOf reports whether a VerticalPodAutoscaler changes the pods' requests for a resource.
func SetsRequestOf(vpa *workload.Generic, resource string) bool {
	if vpa.Setting("spec.updatePolicy.updateMode") == "Off" {
		return false
	}
	var controlled []string
	for _, setting := range vpa.Settings {
		if setting.Key() == "controlledResources" {
			controlled = append(controlled, setting.Value)
		}
	}
	isSwitchedOn := func(setting workload.Setting) bool { return setting.Key() == "mode" && setting.Value == "Auto" }
	isOffByDefault := vpa.Setting("spec.resourcePolicy.containerPolicies[*].mode") == "Off"
	isOffForAll := isOffByDefault && !slices.ContainsFunc(vpa.Settings, isSwitchedOn)
	return !isOffForAll && (len(controlled) == 0 || slices.Contains(controlled, resource))
}
