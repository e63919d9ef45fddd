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

// Balance returns what is freed less what is needed.
func (c *Capacity) Balance() Requests {
	return Requests{MilliCPU: c.Freed.MilliCPU - c.Needed.MilliCPU, Memory: c.Freed.Memory - c.Needed.Memory}
}
