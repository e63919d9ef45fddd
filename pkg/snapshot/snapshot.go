// Package snapshot reads what has a say in workloads' replica counts, from a
// cluster or from files, and records what could not be read. Packages inspect,
// heal and apply make their decisions from a Snapshot.
package snapshot

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Snapshot is what was read. It is safe for concurrent reading.
//
// Programs may rely on these of its methods:
//
//	Workloads() []Ref   // those asked for: in the order named, or else by namespace and name
//	Unmatched() []error // one for each of Options.Names that is not found or is ambiguous
//	Unread() []Unread   // what could not be read; if there is any, answers are partial
//	Now() time.Time     // what expiries are judged by: the API server's time, or Options.Now
type Snapshot = inventory.Inventory

// Ref identifies a workload by its Group, Kind, Namespace and Name. Group is empty
// for the core group. A Ref prints as TYPE/NAME, such as "deployment/web".
type Ref = workload.Ref

// Unread is a Resource that was wanted, with the Reason why it could not be read.
type Unread = inventory.Unread
