package nodescaler

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// textHeading starts the status of a cluster-autoscaler before 1.30. The time and a colon follow it.
const textHeading = "Cluster-autoscaler status at "

// textCount matches one count of a Health line, such as "maxSize=10".
var textCount = regexp.MustCompile(`(\w+)=(\d+)`)

// decodeTextStatus reads the text of a cluster-autoscaler before 1.30 into the shape of the later YAML.
func decodeTextStatus(status string) (*statusReport, error) {
	heading, body, _ := strings.Cut(strings.TrimPrefix(status, textHeading), "\n")
	report := &statusReport{Time: strings.TrimSuffix(strings.TrimSpace(heading), ":")}
	switch body {
	case initializing:
		report.AutoscalerStatus = initializing
	case "Cluster has no nodes.", "Cluster has no ready nodes.":
		report.AutoscalerStatus = initializing
		report.Message = body
	case "":
		return nil, errors.New("the status is truncated: it has only its heading")
	default:
		report.AutoscalerStatus = running
		report.readConditions(body)
	}
	return report, nil
}

// readConditions fills in the conditions. They are cluster-wide until a Name line starts the first node group.
func (r *statusReport) readConditions(body string) {
	current := &r.ClusterWide
	for line := range strings.Lines(body) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		status, counts, _ := strings.Cut(strings.TrimSpace(value), " ")
		switch key {
		case "Name":
			r.NodeGroups = append(r.NodeGroups, nodeGroup{})
			current = &r.NodeGroups[len(r.NodeGroups)-1]
		case "Health":
			current.Health.Status = status
			current.Health.readCounts(counts)
		case "ScaleUp":
			current.ScaleUp.Status = status
		}
	}
}

// readCounts fills in the counts of a Health line. It goes by their names, which vary with the version.
func (h *health) readCounts(counts string) {
	for _, match := range textCount.FindAllStringSubmatch(counts, -1) {
		parsed, err := strconv.ParseInt(match[2], 10, 32)
		if err != nil {
			continue
		}
		count := int32(parsed)
		switch match[1] {
		case "ready":
			h.NodeCounts.Registered.Ready = count
		case "unready", "longNotStarted":
			h.NodeCounts.Registered.Unready.Total += count
		case "longUnregistered":
			h.NodeCounts.LongUnregistered = count
		case "cloudProviderTarget":
			h.CloudProviderTarget = &count
		case "maxSize":
			h.MaxSize = &count
		}
	}
}
