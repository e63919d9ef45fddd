package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Hold describes a tool that keeps a workload down on purpose. A scale by anyone else would defeat that.
type Hold struct {
	Name string
	// Replicas is the count that it holds the workload at; nil if that varies.
	Replicas *int32
	// Restores is the count that it will go back to; nil if the workload does not say.
	Restores *int32
	// SavedIn is the annotation that holds Restores.
	SavedIn string
	// Detail says what the tool does.
	Detail string
	// Until completes "it stays there until".
	Until string
	// IsDownscaler is true of a tool that follows a schedule, and false of one that runs the workload.
	IsDownscaler bool
}

// HoldOn returns the Hold of the tool that keeps a workload down, or nil.
func HoldOn(view View, w *workload.Workload) *Hold {
	for _, tool := range known {
		if tool.holds == nil {
			continue
		}
		if hold := tool.holds(view, w); hold != nil {
			return hold
		}
	}
	return nil
}

// IsHolder reports whether a name is that of a tool which keeps workloads down on purpose.
func IsHolder(name string) bool {
	return slices.ContainsFunc(known, func(tool *Tool) bool { return tool.holds != nil && tool.Name == name })
}
