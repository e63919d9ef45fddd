package plan

// Capacity is what one tier of a failover, or a whole cluster, frees and needs.
type Capacity struct {
	Context string
	// Tier is the selector; empty for a whole cluster.
	Tier    string
	Percent int32
	// TakesOver marks a tier that has no Percent.
	TakesOver             bool
	Workloads             int
	PodsBefore, PodsAfter int64
	Freed, Needed         Requests
	// PodsPlaced counts the pods of the workloads that have a forecast, and PodsThatFit those of them that find a node.
	PodsPlaced, PodsThatFit int64
}

// Requests are in millicores and bytes. They are floats, which cannot overflow, and are only ever shown rounded.
type Requests struct{ MilliCPU, Memory float64 }

// IsWholeCluster reports whether this is the sum of a cluster's tiers.
func (c *Capacity) IsWholeCluster() bool { return c.Tier == "" }

// MovesCPU reports whether any CPU is freed or needed.
func (c *Capacity) MovesCPU() bool { return c.Freed.MilliCPU > 0 || c.Needed.MilliCPU > 0 }

// MovesMemory reports whether any memory is freed or needed.
func (c *Capacity) MovesMemory() bool { return c.Freed.Memory > 0 || c.Needed.Memory > 0 }
