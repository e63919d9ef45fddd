package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func (m *model) header() string {
	right := m.tally() + "  " + m.status()
	if !m.frame.Time.IsZero() {
		right += " " + m.frame.Time.In(m.zone).Format("15:04:05 MST")
	}
	left := " " + palette.Bold.Render(m.place())
	if branded := palette.Cyan.Reverse(true).Bold(true).Render(" servicescale ") + left; ansi.StringWidth(branded+right) < m.width-2 {
		left = branded
	} else if ansi.StringWidth(left+right) > m.width-2 {
		right = m.status()
	}
	return spread(left, right+" ", m.width)
}

// place names the clusters and the namespace that are shown.
func (m *model) place() string {
	connections := m.frame.Connections
	if len(connections) == 0 {
		return ""
	}
	cluster, namespace := connections[0].Context, connections[0].Namespace
	switch {
	case len(connections) > 1:
		cluster = text.Count(len(connections), "cluster")
	case connections[0].Status == history.StatusFiles:
		cluster = "files"
	}
	if slices.ContainsFunc(connections, func(c *history.Entry) bool { return c.Namespace != namespace }) {
		namespace = "each one's namespace"
	}
	return text.Line(cmp.Or(cluster, "cluster") + " › " + cmp.Or(m.fleet.namespace, namespace, "all namespaces"))
}

func (m *model) tally() string {
	var parts []string
	for severity, n := range []int{m.fleet.errors, m.fleet.warnings} {
		name := []inspect.Severity{inspect.SeverityError, inspect.SeverityWarning}[severity]
		if sign, color := badge(name); n > 0 && m.width >= 110 {
			parts = append(parts, color.Render(sign+" "+text.Count(n, strings.ToLower(string(name)))))
		} else if n > 0 {
			parts = append(parts, color.Render(fmt.Sprintf("%s %d", sign, n)))
		}
	}
	return strings.Join(parts, "  ")
}

func withStatus(frame *Frame, status history.Status) []*history.Entry {
	return slices.DeleteFunc(slices.Clone(frame.Connections), func(c *history.Entry) bool { return c.Status != status })
}

func isDump(frame *Frame) bool { return len(withStatus(frame, history.StatusFiles)) > 0 }

func (m *model) status() string {
	lost, live := len(withStatus(m.frame, history.StatusLost)), len(withStatus(m.frame, history.StatusLive))
	var status string
	switch {
	case m.frame.Replay != nil:
		return palette.Magenta.Bold(true).Render("REPLAY")
	case isDump(m.frame):
		return palette.Bold.Render("DUMP")
	case lost > 0 && len(m.frame.Connections) > 1:
		status = palette.Red.Bold(true).Render(fmt.Sprintf("%d LOST", lost))
	case lost > 0:
		status = palette.Red.Bold(true).Render("LOST")
	case live > 0:
		status = palette.Green.Bold(true).Render("● LIVE")
	default:
		status = palette.Yellow.Bold(true).Render("CONNECTING")
	}
	if m.act == nil {
		status = "read-only " + status
	}
	if m.recording {
		status += " " + palette.Red.Render("REC")
	}
	return status
}

// banners say, above everything else, why the picture may be wrong or partial.
func (m *model) banners() []string {
	var lines []string
	if m.frame.Replay != nil {
		lines = append(lines, replayBar(m.frame, m.width))
	}
	switch lost := withStatus(m.frame, history.StatusLost); len(lost) {
	case 0:
	case 1:
		since := lost[0].Time.In(m.zone).Format(time.TimeOnly)
		banner := fmt.Sprintf(" Lost %s at %s, retrying: %s", cmp.Or(lost[0].Context, "the cluster"), since, lost[0].Message)
		lines = append(lines, palette.Red.Reverse(true).Bold(true).Render(fit(text.Line(banner), m.width)))
	default:
		lines = append(lines, palette.Red.Reverse(true).Bold(true).Render(fit(" Lost, retrying: "+contextsOf(lost), m.width)))
	}
	notes := slices.Clone(m.notes)
	if waiting := withStatus(m.frame, history.StatusConnecting); len(waiting) > 0 && len(m.frame.Connections) > 1 {
		notes = append(notes, "no answer yet from "+contextsOf(waiting))
	}
	if m.frame.Replay != nil && m.frame.Replay.CutLines > 0 {
		notes = append(notes, "the recording was cut off mid-line")
	}
	if notes = append(notes, unreadIn(m.frame)...); len(notes) > 0 {
		lines = append(lines, palette.Yellow.Bold(true).Render(" Partial: ")+text.Line(strings.Join(notes, "; ")))
	}
	return lines
}

func contextsOf(connections []*history.Entry) string {
	names := make([]string, len(connections))
	for i, c := range connections {
		names[i] = c.Context
	}
	return text.Line(text.List(names))
}

// unreadIn gives each reason once, after the resources that it applies to.
func unreadIn(frame *Frame) []string {
	var reasons []string
	resources := map[string][]string{}
	for _, c := range frame.Connections {
		for _, gap := range c.Unread {
			if resources[gap.Reason] == nil {
				reasons = append(reasons, gap.Reason)
			}
			if !slices.Contains(resources[gap.Reason], gap.Resource) {
				resources[gap.Reason] = append(resources[gap.Reason], gap.Resource)
			}
		}
	}
	for i, reason := range reasons {
		reasons[i] = text.Few(resources[reason]) + ": " + reason
	}
	return reasons
}

func replayBar(frame *Frame, width int) string {
	p := frame.Replay
	played, whole := frame.Time.Sub(p.Start), p.End.Sub(p.Start)
	state := "playing"
	if p.Paused {
		state = "paused"
	} else if played >= whole {
		state = "ended"
	}
	minutes := func(d time.Duration) string { return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60) }
	left := fmt.Sprintf(" %-7s %5s ", state, fmt.Sprintf("%gx", p.Speed))
	right := fmt.Sprintf(" %s / %s ", minutes(played), minutes(whole))
	length := max(width-len(left)-len(right)-1, 0)
	done := clamp(int(float64(length)*float64(played+1)/float64(whole+1)), 0, length)
	return palette.Bold.Render(left) + palette.Magenta.Render(strings.Repeat("━", done)+"●") + palette.Faint.Render(strings.Repeat("─", length-done)) + right
}
