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
		lines = append(lines, alarm.Render(fit(m.describeLostClusters(lost), m.width)))
	}
	if reasons := m.whyPartial(); len(reasons) > 0 {
		label := palette.Yellow.Bold(true).Render(" Partial: ")
		lines = append(lines, label+text.Line(strings.Join(reasons, "; ")))
	}
	return lines
}

// describeLostClusters says, escaped, when and why one cluster was lost, or names several.
func (m *model) describeLostClusters(lost []*history.Entry) string {
	if len(lost) > 1 {
		return " Lost, retrying: " + m.contextsOf(lost)
	}
	cluster := cmp.Or(m.contextsOf(lost), "the cluster")
	since := lost[0].Time.In(m.zone).Format(time.TimeOnly)
	return fmt.Sprintf(" Lost %s at %s, retrying: %s", cluster, since, text.Line(lost[0].Message))
}

// whyPartial returns the reasons why the screen may be missing something.
func (m *model) whyPartial() []string {
	reasons := slices.Clone(m.notes)
	connecting := withStatus(m.frame, history.StatusConnecting)
	if len(connecting) > 0 && len(m.frame.Connections) > 1 {
		reasons = append(reasons, "no answer yet from "+m.contextsOf(connecting))
	}
	if m.frame.Replay != nil && m.frame.Replay.CutLines > 0 {
		reasons = append(reasons, "the recording was cut off mid-line")
	}
	return append(reasons, describeUnread(m.frame)...)
}

// contextsOf lists the contexts of some connections, escaped, and shortened so that several fit a banner.
func (m *model) contextsOf(connections []*history.Entry) string {
	const narrowest = 12
	width := max(m.width/2/len(connections), narrowest)
	names := make([]string, len(connections))
	for i, connection := range connections {
		names[i] = m.names.contexts.shorten(connection.Context, width)
	}
	return text.List(names)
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
