// Package nodescaler reads what the node autoscalers, cluster-autoscaler and Karpenter, say of the nodes that they may add.
// Neither tells of a cloud's quota or stock, so headroom is a ceiling and no promise.
package nodescaler

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The ConfigMap in which cluster-autoscaler reports.
const (
	StatusNamespace = "kube-system"
	StatusName      = "cluster-autoscaler-status"
	StatusKey       = "status"
)

// LowestPriority is the priority below which a pod gets no node from cluster-autoscaler, by default.
const LowestPriority = -10

// ClusterAutoscaler holds what cluster-autoscaler's status says of new nodes.
type ClusterAutoscaler struct {
	// Time is when the status was written, or zero if it does not say.
	Time time.Time
	// Headroom counts the nodes that may still be added by the node groups that are healthy and not in backoff.
	Headroom int
	// Coming counts the nodes that are asked of the cloud already, and not yet ready.
	Coming int
	// WhyNot says why it adds no node now, and completes "cluster-autoscaler ...". It is empty if it may add one.
	// In an unhealthy cluster it is set whatever the counts are.
	WhyNot string
}

// ParseStatus reads the value of StatusKey, which is YAML since cluster-autoscaler 1.30 and text before.
func ParseStatus(status string) (*ClusterAutoscaler, error) {
	report, err := decodeStatus(status)
	if err != nil {
		return nil, err
	}
	written, err := report.writtenAt()
	if err != nil {
		return nil, err
	}
	autoscaler := &ClusterAutoscaler{Time: written}
	if report.AutoscalerStatus == initializing {
		autoscaler.WhyNot = describeInitializing(report.Message)
		return autoscaler, nil
	}
	for _, group := range report.NodeGroups {
		autoscaler.Headroom += group.headroom()
		autoscaler.Coming += group.coming()
	}
	switch {
	case report.ClusterWide.Health.Status == unhealthy:
		autoscaler.WhyNot = "has stopped, because too many nodes are not ready"
	case autoscaler.Headroom+autoscaler.Coming == 0:
		autoscaler.WhyNot = describeNoHeadroom(report.NodeGroups)
	}
	return autoscaler, nil
}

// belowMaximum returns how many nodes the group's target is short of its maximum.
func (g nodeGroup) belowMaximum() int {
	return max(0, int(*g.Health.MaxSize)-int(*g.Health.CloudProviderTarget))
}

// headroom returns how many nodes the group may still add.
func (g nodeGroup) headroom() int {
	if g.isUnhealthy() || g.isInBackoff() {
		return 0
	}
	return g.belowMaximum()
}

// coming returns the part of the group's target that has neither arrived nor been given up on.
// It is zero after a failed scale-up, whose target may stay raised although no node comes.
func (g nodeGroup) coming() int {
	if g.isInBackoff() || g.ScaleUp.Status == unhealthy {
		return 0
	}
	counts := g.Health.NodeCounts
	arrived := int(counts.Registered.Ready) + int(counts.Registered.Unready.Total) + int(counts.Registered.Suspended)
	return max(0, int(*g.Health.CloudProviderTarget)-arrived-int(counts.LongUnregistered))
}

func (g nodeGroup) isUnhealthy() bool { return g.Health.Status == unhealthy }
func (g nodeGroup) isInBackoff() bool { return g.ScaleUp.Status == backoff }

// describeInitializing gives the reason, if there is one, that cluster-autoscaler has not begun its work.
func describeInitializing(message string) string {
	if message == "" {
		return "is still initializing"
	}
	return "is still initializing (" + text.Quote(message) + ")"
}

// describeNoHeadroom says what stops node groups of which none can grow.
func describeNoHeadroom(groups []nodeGroup) string {
	isAtMaximum := func(g nodeGroup) bool { return g.belowMaximum() == 0 }
	stopped := slices.DeleteFunc(slices.Clone(groups), isAtMaximum)
	hasUnhealthy := slices.ContainsFunc(stopped, nodeGroup.isUnhealthy)
	hasBackoff := slices.ContainsFunc(stopped, nodeGroup.isInBackoff)
	switch {
	case len(groups) == 0:
		return "has no node group"
	case hasUnhealthy && hasBackoff:
		return "has room only in node groups that are unhealthy or in backoff"
	case hasUnhealthy:
		return "has room only in node groups that are unhealthy"
	case hasBackoff:
		return "has room only in node groups that are in backoff after a failed scale-up"
	default:
		return "has every node group at its maximum"
	}
}
