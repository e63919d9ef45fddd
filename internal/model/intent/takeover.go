package intent

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Share returns the intent that adds a share of a lost cluster's pods to a count.
func Share(share v1alpha1.TakeOver) v1alpha1.Intent {
	return v1alpha1.Intent{Add: &share.Replicas, TakeOver: &share, Reason: "takes over " + text.Count(share.Replicas, "pod")}
}

// ShareLimit returns the floor that stands for a share on top of a count. It is a failover's limit of 100%,
// and so is compounded with the other failovers of the same base.
func ShareLimit(share v1alpha1.TakeOver, base int32) v1alpha1.Intent {
	const unchanged = 100
	in := AsLimit(Share(share), base)
	in.Reason = fmt.Sprintf("%s on top of %d", in.Reason, base)
	in.Failover = &v1alpha1.FailoverLimit{Percent: unchanged, Base: base}
	in.TakeOver = &share
	return in
}

// IsShare reports whether an intent is what Share or ShareLimit makes of its share. One whose number someone has edited is not.
func IsShare(in v1alpha1.Intent) bool {
	return in.TakeOver != nil && (ptr.Equal(in.Add, &in.TakeOver.Replicas) || IsFailoverLimit(in))
}

// ShareOf returns the number of pods that an intent takes over.
func ShareOf(in v1alpha1.Intent) int32 {
	if in.TakeOver == nil {
		return 0
	}
	return in.TakeOver.Replicas
}
