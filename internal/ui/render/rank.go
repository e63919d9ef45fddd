package render

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Rank returns a workload's place in the order of the screen and of "get --sort-by finding", lower for worse.
// It leaves out readiness, or rows would never hold still. A drop that is only an Info comes after
// the Errors, since one tool that we do not know may make hundreds.
func Rank(r *inspect.Report) int {
	const (
		withUrgentDrop = iota
		withError
		withDrop
		withWarning
		unknown
		healthy
	)
	hasError := len(r.Findings) > 0 && r.Findings[0].Severity == inspect.SeverityError
	switch {
	case r.Drop != nil && hasError, slices.ContainsFunc(r.Findings, isDropByReset):
		return withUrgentDrop
	case hasError:
		return withError
	case r.Drop != nil:
		return withDrop
	case r.HasProblem():
		return withWarning
	case IsUnknown(r):
		return unknown
	}
	return healthy
}

// IsUnknown reports whether a workload could not be fully examined.
func IsUnknown(r *inspect.Report) bool { return r.Absent || r.Drift == inspect.DriftUnknown }

// IsDropFinding reports whether a finding is ReplicasDropped.
func IsDropFinding(finding inspect.Finding) bool { return finding.Code == inspect.CodeReplicasDropped }

func isDropByReset(finding inspect.Finding) bool {
	return IsDropFinding(finding) && finding.Severity == inspect.SeverityWarning
}
