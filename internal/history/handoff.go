package history

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// HANDOFF: remove this file, once its callers use render.DescribeChange and writer.Writer.

// Writer is whoever made a change.
type Writer = writer.Writer

// Describe says, escaped, what a change was, and not when or where.
func (e *Entry) Describe() string {
	return text.Line(e.describe())
}

func (e *Entry) describe() string {
	switch e.Type {
	case TypeScaled:
		return fmt.Sprintf("%s -> %s by %s%s", Count(e.From), Count(e.To), e.Who(), e.Doubts())
	case TypeCreated:
		return fmt.Sprintf("created at %s by %s%s", Count(e.To), e.Who(), e.Doubts())
	case TypeDeleted:
		return fmt.Sprintf("deleted by %s%s", e.Who(), e.Doubts())
	case TypeIntent:
		return e.describeIntent() + e.Doubts()
	case TypeFinding:
		if e.Action == ActionCleared {
			return fmt.Sprintf("%s cleared", e.Finding.Code)
		}
		return fmt.Sprintf("%s: %s: %s", e.Finding.Severity, e.Finding.Code, e.Finding.Message)
	case TypeGap:
		return fmt.Sprintf("changes in the last %s may have been missed: %s",
			max(e.Time.Sub(e.Since.Time).Round(time.Second), time.Second), e.Message)
	default:
		return string(e.Type)
	}
}

// Who names the writer of a count, and the intent behind it. It is not escaped.
func (e *Entry) Who() string {
	if e.Type != TypeScaled || e.Intent == nil {
		return e.Writer.Describe()
	}
	cause := "intent " + e.Intent.Name
	if name, ok := strings.CutPrefix(e.Intent.Name, intent.FailoverPrefix); ok {
		cause = "failover " + name
	}
	switch {
	case e.Action == ActionRemoved:
		cause = "the removal of " + cause
	case e.Action == ActionExpired:
		cause = "the expiry of " + cause
	case e.Intent.Author != "":
		cause += ", set by " + e.Intent.Author
	}
	return e.Writer.Describe() + ", for " + cause
}

// Doubts is what the source leaves open, in parentheses after a space; empty if there is nothing.
func (e *Entry) Doubts() string {
	var doubts []string
	if e.Possible {
		doubts = append(doubts, "possibly no change")
	}
	if !e.Since.IsZero() {
		doubts = append(doubts, "up to "+duration.HumanDuration(e.Time.Sub(e.Since.Time))+" earlier")
	}
	if doubts == nil {
		return ""
	}
	return " (" + strings.Join(doubts, "; ") + ")"
}

func (e *Entry) describeIntent() string {
	sentence := "intent " + e.Intent.Name
	asks := intent.Describe(e.Intent.Intent)
	switch isKnown := !intent.Equal(e.Intent.Intent, v1alpha1.Intent{}); {
	case e.Action == ActionRemoved && isKnown:
		sentence += " (" + asks + ") removed"
	case e.Action == ActionRemoved:
		sentence += " removed"
	case !isKnown:
		sentence += " written"
	case e.Previous != nil:
		sentence += " " + intent.Describe(*e.Previous) + " -> " + asks
	default:
		sentence += " set to " + asks
	}
	by := e.Writer.Describe()
	if e.Action == ActionRemoved && e.Writer.Basis == writer.Unknown {
		return sentence
	} else if e.Writer.User == "" && e.Writer.Basis == writer.Recorded {
		by = intent.DescribeWriter(by, e.Intent.Author)
	}
	sentence += " by " + by
	if e.Intent.Reason != "" && e.Action != ActionRemoved {
		sentence += ": " + e.Intent.Reason
	}
	return sentence
}
