package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// banners returns the lines beneath the header: a replay's position, and why the screen may be out of date or incomplete.
func (m *model) banners() []string {
	var lines []string
	if m.frame.Replay != nil {
		lines = append(lines, replayBar(m.frame, m.width))
	}
	if lost := withStatus(m.frame, history.StatusLost); len(lost) > 0 {
		alarm := palette.Red.Reverse(true).Bold(true)
		lines = append(lines, alarm.Render(fit(describeLostClusters(lost, m.zone), m.width)))
	}
	if reasons := m.whyPartial(); len(reasons) > 0 {
		label := palette.Yellow.Bold(true).Render(" Partial: ")
		lines = append(lines, label+text.Line(strings.Join(reasons, "; ")))
	}
	return lines
}

// describeLostClusters says, escaped, when and why one cluster was lost, or names several.
func describeLostClusters(lost []*history.Entry, zone *time.Location) string {
	if len(lost) > 1 {
		return " Lost, retrying: " + contextsOf(lost)
	}
	cluster := cmp.Or(lost[0].Context, "the cluster")
	since := lost[0].Time.In(zone).Format(time.TimeOnly)
	return text.Line(fmt.Sprintf(" Lost %s at %s, retrying: %s", cluster, since, lost[0].Message))
}

// whyPartial returns the reasons why the screen may be missing something.
func (m *model) whyPartial() []string {
	reasons := slices.Clone(m.notes)
	connecting := withStatus(m.frame, history.StatusConnecting)
	if len(connecting) > 0 && len(m.frame.Connections) > 1 {
		reasons = append(reasons, "no answer yet from "+contextsOf(connecting))
	}
	if m.frame.Replay != nil && m.frame.Replay.CutLines > 0 {
		reasons = append(reasons, "the recording was cut off mid-line")
	}
	return append(reasons, describeUnread(m.frame)...)
}

// contextsOf lists the contexts of some connections, escaped.
func contextsOf(connections []*history.Entry) string {
	names := make([]string, len(connections))
	for i, connection := range connections {
		names[i] = connection.Context
	}
	return text.Line(text.List(names))
}

// describeUnread returns "pods and events: forbidden" for each reason why a resource could not be read.
func describeUnread(frame *Frame) []string {
	var reasons []string
	resourcesByReason := map[string][]string{}
	for _, connection := range frame.Connections {
		for _, gap := range connection.Unread {
			resources := resourcesByReason[gap.Reason]
			if resources == nil {
				reasons = append(reasons, gap.Reason)
			}
			if !slices.Contains(resources, gap.Resource) {
				resourcesByReason[gap.Reason] = append(resources, gap.Resource)
			}
		}
	}
	descriptions := make([]string, len(reasons))
	for i, reason := range reasons {
		descriptions[i] = text.Few(resourcesByReason[reason]) + ": " + reason
	}
	return descriptions
}
