package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// header is the top line: the place at the left, and the counts, the status and the time at the right.
// A narrow screen loses first the plugin's name, then the time, and then parts of the place.
func (m *model) header() string {
	const spacing, roomForPlace = 4, 36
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

// problemCounts says how many workloads have dropped, how many have an Error, and how many a Warning.
// A drop's sign is also that of any scale-down, so its count keeps its word for longer.
func (m *model) problemCounts() string {
	const widthForDrops, widthForWords = 60, 110
	var parts []string
	add := func(n int, sign string, color lipgloss.Style, noun string, widthForNoun int) {
		switch {
		case n == 0:
		case m.width >= widthForNoun:
			parts = append(parts, color.Render(sign+" "+text.Count(n, noun)))
		default:
			parts = append(parts, color.Render(sign+" "+strconv.Itoa(n)))
		}
	}
	counts := m.fleet.counts
	add(counts.drops, dropSign, dropStyle, "drop", widthForDrops)
	sign, color := badge(inspect.SeverityError)
	add(counts.errors, sign, color, "error", widthForWords)
	sign, color = badge(inspect.SeverityWarning)
	add(counts.warnings, sign, color, "warning", widthForWords)
	return strings.Join(parts, "  ")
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

func lostContexts(frame *Frame) sets.Set[string] {
	lost := sets.New[string]()
	for _, connection := range withStatus(frame, history.StatusLost) {
		lost.Insert(connection.Context)
	}
	return lost
}

func isDump(frame *Frame) bool { return len(withStatus(frame, history.StatusDumpRead)) > 0 }

// anyClusterHasAnswered reports whether any connection has got past connecting, even if only to be lost.
func anyClusterHasAnswered(frame *Frame) bool {
	return len(withStatus(frame, history.StatusConnecting)) < len(frame.Connections)
}
