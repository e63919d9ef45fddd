package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// Hold is a tool's taking a workload down on purpose. A scale by anyone else would break it.
type Hold struct {
	Name string
	// Replicas is the count that it holds the workload at; nil if that varies.
	Replicas *int32
	// Restores is the count that it will go back to, and SavedIn where that is kept, if the workload says.
	Restores *int32
	SavedIn  string
	// Detail says what the tool does, and Until completes "it stays there until".
	Detail, Until string
	// IsDownscaler tells a schedule from a tool that runs the workload.
	IsDownscaler bool
}

// HoldOn returns nil unless a tool holds the workload down.
func HoldOn(view View, w *workload.Workload) *Hold {
	for _, tool := range tools {
		if tool.holds == nil {
			continue
		}
		if hold := tool.holds(view, w); hold != nil {
			return hold
		}
	}
	return nil
}
