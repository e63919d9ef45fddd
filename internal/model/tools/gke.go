package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// IsGKEAutoscaler reports whether an entry has the manager under which, by its users' reports, GKE's HPAs write.
func IsGKEAutoscaler(owner workload.FieldOwner) bool {
	return owner.ViaScale && owner.Manager == "vpa-recommender"
}
