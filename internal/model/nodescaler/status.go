package nodescaler

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Values of autoscalerStatus and of the conditions.
const (
	running      = "Running"
	initializing = "Initializing"
	healthy      = "Healthy"
	unhealthy    = "Unhealthy"
	backoff      = "Backoff"
)

// The values that each condition can have.
var (
	healthStatuses  = []string{healthy, unhealthy}
	scaleUpStatuses = []string{"NoActivity", "InProgress", "Needed", "NotNeeded", backoff, unhealthy}
)

// statusReport is the part of cluster-autoscaler's status that bears on new nodes, in the shape of its YAML.
type statusReport struct {
	Time             string `json:"time"`
	AutoscalerStatus string `json:"autoscalerStatus"`
	Message          string `json:"message"`
	// ClusterWide has the conditions of a node group, without its sizes.
	ClusterWide nodeGroup   `json:"clusterWide"`
	NodeGroups  []nodeGroup `json:"nodeGroups"`
}

type nodeGroup struct {
	Health  health `json:"health"`
	ScaleUp struct {
		Status string `json:"status"`
	} `json:"scaleUp"`
}

type health struct {
	Status     string     `json:"status"`
	NodeCounts nodeCounts `json:"nodeCounts"`
	// The sizes are written even when they are zero, so nil means that the status is incomplete.
	CloudProviderTarget *int32 `json:"cloudProviderTarget"`
	MaxSize             *int32 `json:"maxSize"`
}

type nodeCounts struct {
	Registered struct {
		Ready     int32 `json:"ready"`
		Suspended int32 `json:"suspended"`
		Unready   struct {
			Total int32 `json:"total"`
		} `json:"unready"`
	} `json:"registered"`
	LongUnregistered int32 `json:"longUnregistered"`
}

// decodeStatus reads a status of either format, and checks that it is complete.
func decodeStatus(status string) (*statusReport, error) {
	status = strings.TrimSpace(status)
	if status == "" {
		return nil, errors.New("the status is empty")
	}
	decode := decodeYAMLStatus
	if strings.HasPrefix(status, textHeading) {
		decode = decodeTextStatus
	}
	report, err := decode(status)
	if err != nil {
		return nil, err
	}
	if err := report.checkComplete(); err != nil {
		return nil, fmt.Errorf("the status is truncated or in an unknown format: %w", err)
	}
	return report, nil
}

func decodeYAMLStatus(status string) (*statusReport, error) {
	var report statusReport
	if err := yaml.Unmarshal([]byte(status), &report); err != nil {
		// The decoder's own words are left out, since they have Go types.
		return nil, errors.New("the status is truncated or in an unknown format: it is neither cluster-autoscaler's YAML nor its text")
	}
	return &report, nil
}

// checkComplete names the first thing that the report lacks. A status that is cut short often still parses,
// and would pass for one with less headroom.
func (r *statusReport) checkComplete() error {
	if r.AutoscalerStatus == initializing {
		return nil
	}
	if r.AutoscalerStatus != running {
		return errors.New("its autoscalerStatus is neither Running nor Initializing")
	}
	if missing := r.ClusterWide.missingCondition(); missing != "" {
		return fmt.Errorf("it has no known cluster-wide %s", missing)
	}
	for i, group := range r.NodeGroups {
		if missing := group.missingField(); missing != "" {
			return fmt.Errorf("node group %d has no known %s", i+1, missing)
		}
	}
	return nil
}

// missingField names a size or a condition that the group lacks, or returns "".
func (g nodeGroup) missingField() string {
	switch {
	case g.Health.CloudProviderTarget == nil:
		return "cloudProviderTarget"
	case g.Health.MaxSize == nil:
		return "maxSize"
	default:
		return g.missingCondition()
	}
}

// missingCondition names a condition that is absent or has an unknown value, or returns "".
func (g nodeGroup) missingCondition() string {
	switch {
	case !slices.Contains(healthStatuses, g.Health.Status):
		return "health status"
	case !slices.Contains(scaleUpStatuses, g.ScaleUp.Status):
		return "scale-up status"
	default:
		return ""
	}
}

// writtenAt returns the report's time in UTC, or zero if it has none.
func (r *statusReport) writtenAt() (time.Time, error) {
	const layout = "2006-01-02 15:04:05.999999999 -0700 MST"
	if r.Time == "" {
		return time.Time{}, nil
	}
	written, err := time.Parse(layout, r.Time)
	if err != nil {
		return time.Time{}, fmt.Errorf("the status has the time %q, which is truncated or in an unknown format", text.Quote(r.Time))
	}
	return written.UTC(), nil
}
