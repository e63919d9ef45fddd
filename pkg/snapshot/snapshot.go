// Package snapshot reads what has a say in workloads' replica counts, from a
// cluster or from files, and records what could not be read. Packages inspect,
// heal and apply make their decisions from a Snapshot.
package snapshot

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Snapshot is what was read. It never changes, and is safe for concurrent use.
type Snapshot inventory.Inventory

// Ref identifies a workload. Group is empty for the core group.
type Ref struct {
	Group     string
	Kind      string
	Namespace string
	Name      string
}

// String returns TYPE/NAME, such as "deployment/web".
func (r Ref) String() string { return workload.Ref(r).String() }

// Unread is something that was wanted and could not be read.
type Unread struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}

func (s *Snapshot) inventory() *inventory.Inventory { return (*inventory.Inventory)(s) }

// Workloads returns the workloads that were asked for: in the order named, or
// else by namespace and name.
func (s *Snapshot) Workloads() []Ref {
	refs := []Ref{}
	for _, ref := range s.inventory().Selected() {
		refs = append(refs, Ref(ref))
	}
	return refs
}

// Unmatched returns an error for each of Options.Names that is not found or is
// ambiguous. The other names are in Workloads all the same.
func (s *Snapshot) Unmatched() []error {
	return slices.Clone(s.inventory().Missing())
}

// Unread returns what could not be read. Answers from a snapshot with any are partial.
func (s *Snapshot) Unread() []Unread {
	unread := []Unread{}
	for _, gap := range s.inventory().Unread() {
		unread = append(unread, Unread(gap))
	}
	return unread
}

// Time returns the time that expiries are judged by: the API server's when it
// was read, or for files Options.Now.
func (s *Snapshot) Time() time.Time { return s.inventory().Now() }
