package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// JSON returns the entry as one line that holds no control character.
func (e *Entry) JSON() (string, error) { return jsonLine(e) }

// JSON is as an Entry's.
func (s *Summary) JSON() (string, error) { return jsonLine(s) }

func jsonLine[T Entry | Summary](value *T) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Lines(line.String()), err
}

// Line returns a change as one escaped line for people.
func (e *Entry) Line() string {
	place := slices.DeleteFunc([]string{e.Context, e.Namespace}, func(word string) bool { return word == "" })
	if e.Type != TypeGap {
		place = append(place, e.Key().String())
	}
	return fmt.Sprintf("%s  %-7s  %s  %s\n", e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), e.Type, text.Line(strings.Join(place, " ")), e.Describe())
}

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
		return fmt.Sprintf("changes in the last %s may have been missed: %s", max(e.Time.Sub(e.Since.Time).Round(time.Second), time.Second), e.Message)
	default:
		return string(e.Type)
	}
}

// Count returns a number, or "?" if it is not known.
func Count(n *int32) string {
	if n == nil {
		return "?"
	}
	return strconv.Itoa(int(*n))
}

// Who names the writer of a count, and the intent behind it. It is not escaped.
func (e *Entry) Who() string {
	if e.Type != TypeScaled || e.Intent == nil {
		return e.Writer.String()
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
	return e.Writer.String() + ", for " + cause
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
	sentence, asks := "intent "+e.Intent.Name, intent.Describe(e.Intent.Intent)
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
	by := e.Writer.String()
	if e.Action == ActionRemoved && e.Writer.Basis == inspect.BasisUnknown {
		return sentence
	} else if e.Writer.User == "" && e.Writer.Basis == inspect.BasisRecorded {
		by = intent.DescribeWriter(by, e.Intent.Author)
	}
	if sentence += " by " + by; e.Intent.Reason != "" && e.Action != ActionRemoved {
		sentence += ": " + e.Intent.Reason
	}
	return sentence
}

// String names the writer and says if that is inferred. It is not escaped.
func (w *Writer) String() string {
	name := cmp.Or(w.Name, w.Manager)
	if w.Revision > 0 {
		name += fmt.Sprintf(", revision %d", w.Revision)
	}
	if program := w.program(); program != "" {
		name += " with " + program
	} else if w.Name == anHPA && w.User != "" && !strings.HasPrefix(w.User, "system:") {
		// Only its user agent says so, which any client can send.
		name += " running as " + w.User
	}
	return writer.Writer{Basis: writer.Basis(w.Basis), Name: name}.Describe()
}

// Label is the same for all of one writer's changes. A narrow column cuts its end, so the doubt comes first.
func (w *Writer) Label() string {
	if w.Basis == inspect.BasisInferred {
		return "probably " + w.Name
	}
	return writer.Writer{Basis: writer.Basis(w.Basis), Name: cmp.Or(w.Name, w.Manager)}.Describe()
}

const anHPA = "an HPA"

// program is what a user of an audit log ran.
func (w *Writer) program() string {
	agent, _, _ := strings.Cut(w.UserAgent, "/")
	switch {
	case w.User == "" || w.Name == anHPA:
		return ""
	case w.Manager == "" || strings.HasPrefix(w.Manager, v1alpha1.FieldManager):
		return agent
	}
	return tools.WriterName(&workload.Workload{}, workload.FieldOwner{Manager: w.Manager})
}
