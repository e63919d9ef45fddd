package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

// JSON returns the entry as one line that holds no control character.
func (e *Entry) JSON() (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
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
		return fmt.Sprintf("%d -> %d by %s", *e.From, *e.To, e.Writer)
	case TypeIntent:
		return e.describeIntent()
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

func (e *Entry) describeIntent() string {
	asks := intent.Describe(e.Intent.Intent)
	if e.Action == ActionRemoved {
		return fmt.Sprintf("intent %s (%s) removed", e.Intent.Name, asks)
	}
	if e.Previous != nil {
		asks = intent.Describe(*e.Previous) + " -> " + asks
	} else {
		asks = "set to " + asks
	}
	sentence := fmt.Sprintf("intent %s %s by %s", e.Intent.Name, asks, e.Writer)
	if e.Intent.Reason != "" {
		sentence += ": " + e.Intent.Reason
	}
	return sentence
}

// String names the writer and says if that is inferred. It is not escaped.
func (w *Writer) String() string {
	return writer.Writer{Basis: writer.Basis(w.Basis), Name: cmp.Or(w.Name, w.Manager)}.Describe()
}
