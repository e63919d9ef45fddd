package plan

// Capacity is what one tier of a failover, or a whole cluster, frees and needs.
type Capacity struct {
	Context string
	// Tier is the selector; empty for a whole cluster.
	Tier                  string
	Percent               int32
	Workloads             int
	PodsBefore, PodsAfter int64
	Freed, Needed         Requests
}

// Requests are in millicores and bytes. They are floats, which cannot overflow, and are only ever shown rounded.
type Requests struct{ MilliCPU, Memory float64 }

// IsWholeCluster reports whether this is the sum of a cluster's tiers.
func (c *Capacity) IsWholeCluster() bool { return c.Tier == "" }

// MovesCPU reports whether any CPU is freed or needed.
func (c *Capacity) MovesCPU() bool { return c.Freed.MilliCPU > 0 || c.Needed.MilliCPU > 0 }

// MovesMemory reports whether any memory is freed or needed.
func (c *Capacity) MovesMemory() bool { return c.Freed.Memory > 0 || c.Needed.Memory > 0 }

// Balance returns what is freed less what is needed.
func (c *Capacity) Balance() Requests {
	return Requests{MilliCPU: c.Freed.MilliCPU - c.Needed.MilliCPU, Memory: c.Freed.Memory - c.Needed.Memory}
}
