package render

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// longestReason is how many bytes of a reason a table shows, unless it is wide.
const longestReason = 60

// Overrides returns the table of "intents", with each row's notes beneath it. Without headers
// there are no notes, so that a script gets one line for each intent.
func (s Style) Overrides(overrides []override.Override, columns Columns) string {
	titles := []string{"INTENT", "ASKS", "NOW", "WITHOUT", "AUTHOR", "REASON", "AGE", "EXPIRES", "STATE"}
	return table(columns, overrides, titles, func(o *override.Override) ([]string, string) {
		now, without := countsOf(o)
		asks := intent.Describe(o.Intent)
		reason := text.Cut(o.Intent.Reason, longestReason)
		if columns.Wide {
			asks = intentRule(o.Intent)
			reason = o.Intent.Reason
		}
		author := intent.DescribeWriter(o.Manager, o.Intent.Author)
		cells := columns.row(&o.Subject, text.Line(o.Name), asks, now, without,
			cmp.Or(text.Line(author), none), cmp.Or(text.Line(reason), none), s.ageOf(o), s.expiryOf(o), s.OverrideState(o))
		if columns.NoHeaders {
			return cells, ""
		}
		return cells, s.message(strings.Join(o.Notes, " "), "")
	})
}

// countsOf returns the count now and the count without the intent, each followed by the autoscaler's bounds if there is one.
func countsOf(o *override.Override) (now, without string) {
	if o.Bounds == nil {
		return Count(o.Replicas), Count(o.Without)
	}
	withBounds := func(count *int32, bounds override.Range) string {
		return fmt.Sprintf("%s (%d to %d)", Count(count), bounds.Min, bounds.Max)
	}
	return withBounds(o.Replicas, o.Bounds.Current), withBounds(o.Without, o.Bounds.Without)
}

func (s Style) ageOf(o *override.Override) string {
	if o.Time.IsZero() {
		return none
	}
	return duration.HumanDuration(max(s.Now.Sub(o.Time), 0))
}

func (s Style) expiryOf(o *override.Override) string {
	if o.Intent.ExpiresAt == nil {
		return "never"
	}
	return s.Relative(o.Intent.ExpiresAt.Time)
}

// OverrideState returns an override's state, or that its ServiceScale is suspended. Every state but Active is coloured.
func (s Style) OverrideState(o *override.Override) string {
	state := cmp.Or(text.Line(string(o.State)), "Unknown")
	switch {
	case o.Suspended:
		state = "Suspended"
	case o.State == intent.Active:
		return state
	case o.By != "":
		state += " by " + text.Line(o.By)
	}
	return s.paint(palette.Yellow, state)
}
