package details

// Depth says how much to read about each workload.
type Depth int

// The values of Depth. Package snapshot exports the first three, and describes them.
const (
	DepthFindings Depth = iota
	DepthDrift
	DepthDetail
	// DepthHistory is DepthDetail without ready pods, owners and evidence, which a history does not need.
	DepthHistory
	// DepthCounts reads no pods or events, which is enough to plan a write.
	DepthCounts
)

// Topics returns the details that are read at this depth.
func (d Depth) Topics() Topic {
	switch d {
	case DepthFindings:
		return Pods | Sources | Releases | Fights | Owners
	case DepthDetail:
		return Pods | Detail | Owners | Evidence
	case DepthHistory:
		return Pods | Detail
	default:
		return 0
	}
}
