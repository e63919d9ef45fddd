package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ChangeLine returns a change as one escaped line of "watch": when, where and what.
func ChangeLine(e *history.Entry) string {
	place := slices.DeleteFunc([]string{e.Context, e.Namespace}, func(word string) bool { return word == "" })
	if e.Type != history.TypeGap {
		place = append(place, e.Key().String())
	}
	when := e.Time.UTC().Format(history.TimeLayout)
	where := text.Line(strings.Join(place, " "))
	return fmt.Sprintf("%s  %-7s  %s  %s\n", when, e.Type, where, DescribeChange(e))
}

// DescribeChange says what a change was, and not when or where. The text is escaped.
func DescribeChange(e *history.Entry) string {
	return text.Line(unescapedChange(e))
}

func unescapedChange(e *history.Entry) string {
	switch e.Type {
	case history.TypeScaled:
		return fmt.Sprintf("%s -> %s by %s%s", history.Count(e.From), history.Count(e.To), writerAndCause(e), doubtsAbout(e))
	case history.TypeBounds:
		return fmt.Sprintf("%s %s by %s%s", e.Bounds.Autoscaler, movedBounds(e.Bounds), writerAndCause(e), doubtsAbout(e))
	case history.TypeCreated:
		return fmt.Sprintf("created at %s by %s%s", history.Count(e.To), writerAndCause(e), doubtsAbout(e))
	case history.TypeDeleted:
		return fmt.Sprintf("deleted by %s%s", writerAndCause(e), doubtsAbout(e))
	case history.TypeIntent:
		return intentEdit(e) + intentEditor(e) + doubtsAbout(e)
	case history.TypeDisrupted:
		return describeDisruption(e)
	case history.TypeFinding:
		if e.Action == history.ActionCleared {
			return fmt.Sprintf("%s cleared", e.Finding.Code)
		}
		return fmt.Sprintf("%s: %s: %s", e.Finding.Severity, e.Finding.Code, e.Finding.Message)
	case history.TypeGap:
		length := max(e.Time.Sub(e.Since.Time).Round(time.Second), time.Second)
		return fmt.Sprintf("changes in the last %s may have been missed: %s", length, e.Message)
	default:
		return string(e.Type)
	}
}

// describeDisruption says who took which pod away, and on what grounds.
func describeDisruption(e *history.Entry) string {
	did := e.Disruption
	d := disruption.Disruption{Action: did.Action, Pod: did.Pod, Node: did.Node, Reason: did.Reason, Message: did.Message}
	if e.Writer.Basis != writer.Unknown {
		d.By = e.Writer.Describe()
	}
	description := d.Subject() + " " + d.Action.Verb() + " " + d.Actor()
	if grounds := d.Grounds(); grounds != "" {
		description += " (" + grounds + ")"
	}
	if e.Possible {
		description += " (possibly a dry run)"
	}
	return description
}

// movedBounds says what happened to an autoscaler's bounds, such as "maximum 10 -> 3".
func movedBounds(change *history.BoundsChange) string {
	from := ptr.Deref(change.From, history.Range{})
	var moved []string
	describe := func(name string, bound workload.Bound) {
		switch {
		case !change.Moves(bound):
		case from.Of(bound) == nil:
			moved = append(moved, fmt.Sprintf("%s set to %d", name, *change.To.Of(bound)))
		default:
			moved = append(moved, fmt.Sprintf("%s %d -> %d", name, *from.Of(bound), *change.To.Of(bound)))
		}
	}
	describe("minimum", workload.Minimum)
	describe("maximum", workload.Maximum)
	if moved == nil {
		return "written"
	}
	return strings.Join(moved, " and ")
}

// writerAndCause names the writer of a count or of bounds, and any moved bounds or intent behind the write. The text is not escaped.
func writerAndCause(e *history.Entry) string {
	by := e.Writer.Describe()
	if e.Type == history.TypeScaled && e.Bounds != nil && !e.Bounds.To.IsUnknown() {
		by += " (" + movedBounds(e.Bounds) + ")"
	}
	if e.Intent == nil {
		return by
	}
	cause := "intent " + e.Intent.Name
	if name, isFailover := strings.CutPrefix(e.Intent.Name, intent.FailoverPrefix); isFailover {
		cause = "failover " + name
	}
	switch {
	case e.Action == history.ActionRemoved:
		cause = "the removal of " + cause
	case e.Action == history.ActionExpired:
		cause = "the expiry of " + cause
	case e.Intent.Author != "":
		cause += ", set by " + e.Intent.Author
	}
	return by + ", for " + cause
}

// doubtsAbout returns what a change's source leaves open, in parentheses after a space, or "".
func doubtsAbout(e *history.Entry) string {
	var doubts []string
	if e.Possible {
		doubts = append(doubts, "possibly no change")
	}
	if !e.Since.IsZero() {
		doubts = append(doubts, "may have happened up to "+duration.HumanDuration(e.Time.Sub(e.Since.Time))+" earlier")
	}
	if doubts == nil {
		return ""
	}
	return " (" + strings.Join(doubts, "; ") + ")"
}

// intentEdit says what happened to an intent, such as "intent oncall set to at least 4".
func intentEdit(e *history.Entry) string {
	subject := "intent " + e.Intent.Name
	rule := intent.Describe(e.Intent.Intent)
	// An audit log without bodies has only the intent's name.
	isKnown := !intent.Equal(e.Intent.Intent, v1alpha1.Intent{})
	switch {
	case e.Action == history.ActionRemoved && isKnown:
		return subject + " (" + rule + ") removed"
	case e.Action == history.ActionRemoved:
		return subject + " removed"
	case !isKnown:
		return subject + " written"
	case e.Previous != nil:
		return subject + " " + intent.Describe(*e.Previous) + " -> " + rule
	}
	return subject + " set to " + rule
}

// intentEditor says who edited an intent and why, such as " by alice: a long queue". It returns "" for a removal by an unknown writer.
func intentEditor(e *history.Entry) string {
	isRemoval := e.Action == history.ActionRemoved
	if isRemoval && e.Writer.Basis == writer.Unknown {
		return ""
	}
	editor := e.Writer.Describe()
	isOnlyFieldManager := e.Writer.Basis == writer.Recorded && e.Writer.User == ""
	if isOnlyFieldManager {
		editor = intent.DescribeWriter(editor, e.Intent.Author)
	}
	if isRemoval || e.Intent.Reason == "" {
		return " by " + editor
	}
	return " by " + editor + ": " + e.Intent.Reason
}
