package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Findings lists each finding with its next command. It ends by saying if the answer is partial.
func (s Style) Findings(r *inspect.Report) string {
	var out strings.Builder
	for i := range r.Findings {
		out.WriteString(s.finding(&r.Findings[i]))
	}
	unread := unreadResources(r)
	switch {
	case len(unread) > 0:
		out.WriteString(s.Prose(indent, "This is a partial answer. Not read: "+text.List(unread)+"."))
	case len(r.Findings) == 0:
		out.WriteString(indent + "None.\n")
	}
	return out.String()
}

// finding returns a finding's title, and beneath it the message and the next command.
func (s Style) finding(f *inspect.Finding) string {
	color := severityColors[f.Severity].Bold(true)
	out := indent + s.paint(color, findingTitle(f)) + "\n"
	out += s.Prose(indent+indent, f.Message)
	if f.Fix != "" {
		out += s.command(indent+indent, f.Fix)
	}
	return out
}

// findingTitle returns "Error: WritersFighting", escaped.
func findingTitle(f *inspect.Finding) string {
	return text.Line(fmt.Sprintf("%s: %s", f.Severity, f.Code))
}

// unreadResources names what could not be read about a workload. Unknown drift counts as unread ReplicaSets.
func unreadResources(r *inspect.Report) []string {
	var unread []string
	for _, gap := range r.Unread {
		unread = append(unread, gap.Resource)
	}
	if r.Drift == inspect.DriftUnknown && !slices.Contains(unread, "replicasets") {
		unread = append(unread, "its ReplicaSets")
	}
	return unread
}
