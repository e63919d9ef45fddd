// Package party holds what is known of the other tools that act on a workload,
// a file for each.
package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

// View is what has been read around a workload.
type View interface {
	Workload(workload.Ref) *workload.Workload
	IsKnownMissing(workload.Ref) bool
}
