package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Explanation is the text of "explain".
func (s Style) Explanation(explained *Explained) string {
	var out strings.Builder
	r := &explained.Report
	opening := s.wrap("", "", r.Summary)
	if latest := explained.latest(); latest != nil {
		opening = s.wrap("", "", s.RecentChange(latest)) + opening
	}
	for line := range strings.Lines(opening) {
		out.WriteString(s.paint(palette.Bold, strings.TrimSuffix(line, "\n")) + "\n")
	}
	out.WriteString(s.paint(palette.Faint, "In "+Place(&r.Subject)+".") + "\n")
	out.WriteString(s.section("Findings", s.Findings(r)))
	out.WriteString(s.section("Who wants what", s.Parties(r)))
	out.WriteString(s.section("Intents", s.Ledger(r)))
	out.WriteString(s.wrap(s.paint(palette.Bold, "Last writer:")+" ", "             ", s.lastWriter(r.LastWriter)))
	out.WriteString(s.howToFindUser(explained))
	out.WriteString(s.section("Pods", s.Tree(r)))
	out.WriteString(s.section("Recent history", s.timeline(explained)))
	out.WriteString(s.section("A scale-down removes", s.removals(r)))
	return out.String()
}

// Parties lists who has a say in the count.
func (s Style) Parties(r *inspect.Report) string {
	if len(r.Parties) == 0 && len(r.Unread) > 0 {
		return s.Prose(indent, "No manifest, autoscaler or owner is in what could be read.")
	} else if len(r.Parties) == 0 {
		return s.Prose(indent, "No manifest, autoscaler or owner was found to set its count.")
	}
	rows := make([][]string, len(r.Parties))
	for i, party := range r.Parties {
		rows[i] = []string{text.Line(party.Name), Count(party.Replicas), text.Line(party.Detail)}
	}
	var out strings.Builder
	for i, line := range Align(indent, 2, rows) {
		out.WriteString(line + metrics(r.Metrics, r.Parties[i].Name))
		if note := r.Parties[i].Note; note != "" {
			out.WriteString(s.Prose(indent+indent, note))
		}
	}
	return out.String()
}

// metrics is empty for a single one, which the party's note gives.
func metrics(all []inspect.Metric, autoscaler string) string {
	var rows [][]string
	for _, m := range all {
		row := []string{text.Line(m.Name), cmp.Or(text.Line(m.Current), "?") + " of " + text.Line(m.Target), "asks for " + Count(m.Replicas)}
		switch {
		case m.Autoscaler != autoscaler:
			continue
		case m.Failing:
			row[2] = "fails"
		case m.Decides:
			row[2] += ", and decides"
		}
		rows = append(rows, row)
	}
	if len(rows) < 2 {
		return ""
	}
	return strings.Join(Align(indent+indent, 2, rows), "")
}

func (s Style) lastWriter(w inspect.Writer) string {
	switch w.Basis {
	case inspect.BasisRecorded:
		sentence := w.Name + " (recorded"
		if w.Manager != w.Name {
			sentence += " as " + w.Manager
		}
		if sentence += ")"; !w.Time.IsZero() {
			sentence += ", active " + s.Relative(w.Time)
		}
		if w.Why != "" {
			sentence += "; " + w.Why
		}
		return sentence
	case inspect.BasisInferred:
		return w.Name + " (inferred: " + w.Why + ")"
	default:
		return "unknown, because " + w.Why
	}
}

// Tree shows the workload's pods, and under it its ReplicaSets that matter.
func (s Style) Tree(r *inspect.Report) string {
	if r.Absent || r.NoStatus {
		return ""
	}
	counts := func(n inspect.Replicas) string {
		return fmt.Sprintf("%d wanted, %d current, %s ready", n.Spec, n.Current, Count(n.Ready))
	}
	rows := [][]string{{Name(&r.Subject), counts(r.Replicas), s.driftNote(r)}}
	shown := slices.DeleteFunc(slices.Clone(r.ReplicaSets), func(rs inspect.ReplicaSet) bool {
		return !rs.New && rs.Replicas.Spec == 0 && rs.Replicas.Current == 0
	})
	idle := len(r.ReplicaSets) - len(shown)
	branch := func(isLast bool) (head, tail string) {
		if isLast {
			return "└─ ", "   "
		}
		return "├─ ", "│  "
	}
	notes := []string{""}
	if r.Drift != "" && len(r.ReplicaSets) > 0 && !slices.ContainsFunc(shown, func(rs inspect.ReplicaSet) bool { return rs.New }) {
		head, tail := branch(false)
		rows = append(rows, []string{head + "(new template)", "has no ReplicaSet"})
		notes = append(notes, s.images(tail, r.Images))
	}
	for i, rs := range shown {
		head, tail := branch(i == len(shown)-1 && idle == 0)
		rows = append(rows, []string{head + text.Line(rs.Name), counts(rs.Replicas), revisionNote(&rs)})
		var note string
		if len(shown) > 1 || !rs.New {
			note = s.images(tail, rs.Images)
		}
		if rs.Drift != "" {
			note += indent + tail + indent + s.paint(palette.Yellow, "drift: "+text.Line(rs.Drift)) + "\n"
		}
		notes = append(notes, note)
	}
	var out strings.Builder
	for i, line := range Align(indent, 2, rows) {
		out.WriteString(line + notes[i])
	}
	if idle > 0 {
		head, _ := branch(true)
		out.WriteString(indent + head + s.paint(palette.Faint, text.Count(idle, "old ReplicaSet")+" at 0") + "\n")
	}
	return out.String() + s.unreadyPods(r.UnreadyPods)
}

// unreadyPods leaves the cluster's words about a problem to its finding.
func (s Style) unreadyPods(groups []inspect.PodGroup) string {
	const shown = 3
	var out strings.Builder
	for _, g := range groups {
		names := g.Names[:min(len(g.Names), shown)]
		if more := g.Count - len(names); more > 0 {
			names = append(slices.Clone(names), fmt.Sprintf("%d more", more))
		}
		line := text.List(names) + ": " + g.State
		if !g.Problem && g.Detail != "" {
			line += "; " + g.Detail
		}
		out.WriteString(s.wrap(indent+"not ready: ", indent+indent, line))
	}
	return out.String()
}

func (s Style) images(trunk string, images []string) string {
	if len(images) == 0 {
		return ""
	}
	return indent + trunk + indent + s.paint(palette.Faint, text.Line(strings.Join(images, ", "))) + "\n"
}

func (s Style) driftNote(r *inspect.Report) string {
	switch r.Drift {
	case "":
		return ""
	case inspect.DriftClean:
		return "no drift"
	case inspect.DriftStuck:
		return s.paint(palette.Red, "drift: Stuck")
	case inspect.DriftLatent:
		return s.paint(palette.Yellow, "drift: Latent")
	default:
		return "drift: " + text.Line(string(r.Drift))
	}
}

func revisionNote(rs *inspect.ReplicaSet) string {
	age := "old"
	if rs.New {
		age = "new"
	}
	if rs.Role != "" {
		age = text.Line(rs.Role)
	}
	if rs.Revision == "" {
		return age
	}
	return age + ", revision " + text.Line(rs.Revision)
}

// Findings lists each finding with its next command, which is never wrapped.
func (s Style) Findings(r *inspect.Report) string {
	var out strings.Builder
	for _, f := range r.Findings {
		out.WriteString(indent + s.paint(severityColors[f.Severity].Bold(true), text.Line(fmt.Sprintf("%s: %s", f.Severity, f.Code))) + "\n")
		out.WriteString(s.wrap(indent+indent, indent+indent, f.Message))
		if f.Fix != "" {
			out.WriteString(s.command(indent+indent, f.Fix))
		}
	}
	var unread []string
	for _, gap := range r.Unread {
		unread = append(unread, gap.Resource)
	}
	if r.Drift == inspect.DriftUnknown && !slices.Contains(unread, "replicasets") {
		unread = append(unread, "its ReplicaSets")
	}
	switch {
	case len(unread) > 0:
		out.WriteString(s.Prose(indent, "This is a partial answer. Not read: "+text.List(unread)+"."))
	case len(r.Findings) == 0:
		out.WriteString(indent + "None.\n")
	}
	return out.String()
}

func (s Style) removals(r *inspect.Report) string {
	rows := make([][]string, len(r.Removals))
	for i, removal := range r.Removals {
		rows[i] = []string{fmt.Sprintf("%d.", i+1), text.Line(removal.Pod), text.Line(removal.Reason)}
	}
	out := block(rows)
	for _, note := range r.RemovalNotes {
		out += s.Prose(indent, "Note: "+note+".")
	}
	return out
}
