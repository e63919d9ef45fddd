package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// header is the top line: the place at the left, and the counts, the status and the time at the right.
// A narrow screen loses first the plugin's name, then the time, and then parts of the place.
func (m *model) header() string {
	const spacing, roomForPlace = 3, 36
	room := m.width - spacing
	brand := palette.Cyan.Reverse(true).Bold(true).Render(" servicescale ")
	right := m.problemCounts() + "  " + m.status()
	var clock string
	if !m.frame.Time.IsZero() {
		clock = " " + m.frame.Time.In(m.zone).Format("15:04:05 MST")
	}
	placeWidth := ansi.StringWidth(m.place(room))
	if placeWidth+ansi.StringWidth(brand+right+clock) > room {
		brand = ""
	}
	if min(placeWidth, roomForPlace)+ansi.StringWidth(right+clock) <= room {
		right += clock
	}
	place := m.place(room - ansi.StringWidth(right))
	return spread(brand+" "+palette.Bold.Render(place), right+" ", m.width)
}

// place names the clusters and the namespace that are shown, as in "east › shop". It shortens a context to fit a width.
func (m *model) place(width int) string {
	const narrowestContext = 10
	connections := m.frame.Connections
	if len(connections) == 0 {
		return ""
	}
	namespace := " › " + text.Line(cmp.Or(m.fleet.namespace, watchedNamespace(connections)))
	switch {
	case len(connections) > 1:
		return text.Count(len(connections), "cluster") + namespace
	case connections[0].Status == history.StatusDumpRead:
		return "files" + namespace
	}
	room := max(width-ansi.StringWidth(namespace), narrowestContext)
	return m.names.contexts.shorten(cmp.Or(connections[0].Context, "cluster"), room) + namespace
}

// watchedNamespace names the namespace that one or more connections watch.
func watchedNamespace(connections []*history.Entry) string {
	first := connections[0].Namespace
	if slices.ContainsFunc(connections, func(c *history.Entry) bool { return c.Namespace != first }) {
		return "each one's namespace"
	}
	return cmp.Or(first, "all namespaces")
}

// problemCounts says how many workloads have an Error, and how many a Warning.
func (m *model) problemCounts() string {
	var parts []string
	if m.fleet.counts.errors > 0 {
		parts = append(parts, m.problemCount(inspect.SeverityError, m.fleet.counts.errors))
	}
	if m.fleet.counts.warnings > 0 {
		parts = append(parts, m.problemCount(inspect.SeverityWarning, m.fleet.counts.warnings))
	}
	return strings.Join(parts, "  ")
}

// problemCount returns "✗ 2 errors", or "✗ 2" on a narrow screen.
func (m *model) problemCount(severity inspect.Severity, n int) string {
	const widthForWords = 110
	count := strconv.Itoa(n)
	if m.width >= widthForWords {
		count = text.Count(n, strings.ToLower(string(severity)))
	}
	sign, color := badge(severity)
	return color.Render(sign + " " + count)
}

// status says what is shown: a replay, a dump, or a watch and how it stands.
func (m *model) status() string {
	if m.frame.Replay != nil {
		return palette.Magenta.Bold(true).Render("REPLAY")
	}
	if isDump(m.frame) {
		return palette.Bold.Render("DUMP")
	}
	status := connectionStatus(m.frame)
	if m.act == nil {
		status = "read-only " + status
	}
	if m.recording {
		status += " " + palette.Red.Render("REC")
	}
	return status
}

// connectionStatus says whether a watch is live. One lost cluster outweighs any number of live ones.
func connectionStatus(frame *Frame) string {
	lost := len(withStatus(frame, history.StatusLost))
	live := len(withStatus(frame, history.StatusLive))
	switch {
	case lost > 0 && len(frame.Connections) > 1:
		return palette.Red.Bold(true).Render(fmt.Sprintf("%d LOST", lost))
	case lost > 0:
		return palette.Red.Bold(true).Render("LOST")
	case live > 0:
		return palette.Green.Bold(true).Render("● LIVE")
	}
	return palette.Yellow.Bold(true).Render("CONNECTING")
}

// withStatus returns the frame's connections that have a status.
func withStatus(frame *Frame, status history.Status) []*history.Entry {
	var connections []*history.Entry
	for _, connection := range frame.Connections {
		if connection.Status == status {
			connections = append(connections, connection)
		}
	}
	return connections
}

func isDump(frame *Frame) bool { return len(withStatus(frame, history.StatusDumpRead)) > 0 }

// anyClusterHasAnswered reports whether any connection has got past connecting, even if only to be lost.
func anyClusterHasAnswered(frame *Frame) bool {
	return len(withStatus(frame, history.StatusConnecting)) < len(frame.Connections)
}
