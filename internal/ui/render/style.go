// Package render turns results into text for people. Whatever it is given may
// come from a cluster, so it escapes all of it.
package render

import (
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/mitchellh/go-wordwrap"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Style says how text is laid out. Its methods that return whole lines end each of them in a newline.
type Style struct {
	// Color uses the terminal's own palette, and never carries meaning alone.
	Color bool
	// Width is where prose wraps; 0 leaves each sentence on one line.
	Width int
	// Now is what ages are counted from.
	Now time.Time
	// Wide has an explanation show all its evidence.
	Wide bool
}

// none stands in an empty cell.
const none = "-"

// indent is one level of indentation.
const indent = "  "

// paint colours text that is already escaped, if the style has colour.
func (s Style) paint(style lipgloss.Style, escaped string) string {
	if !s.Color || escaped == "" {
		return escaped
	}
	return style.Render(escaped)
}

// severityColors has the colour of each severity of a finding.
var severityColors = map[inspect.Severity]lipgloss.Style{
	inspect.SeverityError:   palette.Red,
	inspect.SeverityWarning: palette.Yellow,
	inspect.SeverityInfo:    palette.Plain,
}

// OutcomeColors has the colour of an outcome, of a repair or of a change. Any other outcome is plain.
var OutcomeColors = map[string]lipgloss.Style{
	"Healed":   palette.Green,
	"Scaled":   palette.Green,
	"Skipped":  palette.Yellow,
	"Deferred": palette.Yellow,
	"Failed":   palette.Red,
}

// outcome returns the name of an outcome, in its colour.
func (s Style) outcome(outcome string) string { return s.paint(OutcomeColors[outcome], outcome) }

// Prose escapes and wraps a sentence, with a prefix on each line.
func (s Style) Prose(prefix, sentence string) string { return s.wrap(prefix, prefix, sentence) }

// message returns a message, indented, and beneath it the command that fixes it. Either may be empty.
func (s Style) message(message, fix string) string {
	var out string
	if message != "" {
		out = s.Prose(indent, message)
	}
	if fix != "" {
		out += s.command(indent+indent, fix)
	}
	return out
}

// wrap escapes words and wraps them to the style's width. first leads the first line, and rest the others.
// It highlights nothing in the words: they may quote the cluster, and a quotation must not pass for a suggested command.
func (s Style) wrap(first, rest, words string) string {
	const narrowest = 30
	words = text.Line(words)
	if s.Width > 0 {
		width := max(s.Width-len(rest), narrowest)
		words = wordwrap.WrapString(words, uint(width))
	}
	return first + strings.ReplaceAll(words, "\n", "\n"+rest) + "\n"
}

// command returns a suggested command on a line of its own. It is never wrapped, or it could not be pasted.
func (s Style) command(prefix, command string) string {
	return prefix + s.paint(palette.Cyan, text.Line(command)) + "\n"
}

// section returns a body under its title, after a blank line. It returns nothing for an empty body.
func (s Style) section(title, body string) string {
	if body == "" {
		return ""
	}
	return "\n" + s.paint(palette.Bold, title) + "\n" + body
}

// Relative returns "5m ago" or "in 2h".
func (s Style) Relative(t time.Time) string {
	if ahead := t.Sub(s.Now); ahead > time.Second {
		return "in " + duration.HumanDuration(ahead)
	}
	return duration.HumanDuration(max(s.Now.Sub(t), 0)) + " ago"
}

func number(n int32) string { return strconv.Itoa(int(n)) }

// Count returns a number, or "?" if it is not known.
func Count(n *int32) string {
	return history.Count(n)
}

// Name returns TYPE/NAME, escaped.
func Name(subject *inventory.Subject) string {
	return text.Line(subject.Ref().String())
}

// Place returns "namespace shop, context prod-east", escaped.
func Place(subject *inventory.Subject) string {
	place := "namespace " + subject.Metadata.Namespace
	if subject.Context != "" {
		place += ", context " + subject.Context
	}
	return text.Line(place)
}
