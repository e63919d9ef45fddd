package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// IsGKEAutoscaler reports the manager under which GKE's HPAs appear to write, by its users' reports.
func IsGKEAutoscaler(owner workload.FieldOwner) bool {
	return owner.ViaScale && owner.Manager == "vpa-recommender"
}
