// Package fight tells from a workload's changes of count whether writers keep
// undoing each other. It reads no clock.
package fight

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// Window is how long a change counts. It holds several rounds of a GitOps
	// tool that syncs every ten minutes.
	Window = time.Hour
	// maxChanges bounds a Detector's memory.
	maxChanges = 64
	// minUndos leaves room for someone to try a count twice.
	minUndos = 3
	// A fight is over after this many periods without a round, but never sooner than minQuiet.
	quietPeriods, minQuiet = 3, 30 * time.Second
	// Writers that share a name give themselves away by minFlaps changes between
	// two counts, each within maxFlapPause. An HPA waits five minutes to scale down.
	minFlaps, maxFlapPause = 6, time.Minute
)

// Change is one write that changed the count.
type Change struct {
	Time     time.Time
	From, To int32
	// Writer is the name to show. Changes with equal names count as one writer's.
	Writer string
	// Sole is set if only one writer is known to be behind the name, such as a
	// workload's only HPA. It is then never taken to fight itself.
	Sole bool
}

// Party is one side of a fight.
type Party struct {
	Writer string
	// Low and High span the counts that it set.
	Low, High int32
}

// Fight is a count that keeps going back and forth.
type Fight struct {
	// Parties are ordered by count. Two that share a name are listed apart.
	Parties []Party
	// Period is the usual time from a party's write to its next.
	Period time.Duration
	// Until is when the fight is over, unless there is another round.
	Until time.Time
}

// String names the parties, their numbers and the period. It is not escaped.
func (f Fight) String() string {
	sides := make([]string, len(f.Parties))
	for i, p := range f.Parties {
		if sides[i] = fmt.Sprintf("%s sets %d", p.Writer, p.Low); p.High != p.Low {
			sides[i] += fmt.Sprintf(" to %d", p.High)
		}
	}
	pace := "more than once a second"
	if f.Period >= time.Second {
		pace = "about every " + duration.HumanDuration(f.Period.Round(time.Second))
	}
	return fmt.Sprintf("the count goes back and forth %s: %s", pace, text.List(sides))
}

// Detector follows one workload. The zero value is ready for use.
type Detector struct {
	changes []Change
	latest  Fight
}

// Add takes the next change, in the order written.
func (d *Detector) Add(c Change) {
	if c.From == c.To {
		return
	}
	if d.latest.Parties != nil && !c.Time.Before(d.latest.Until) {
		// One late write must not revive a fight that was over.
		*d = Detector{}
	}
	d.changes = slices.DeleteFunc(append(d.changes, c), func(old Change) bool { return c.Time.Sub(old.Time) > Window })
	d.changes = slices.Delete(d.changes, 0, max(len(d.changes)-maxChanges, 0))
	d.shortenRun()
	if f, ok := betweenWriters(d.changes); ok {
		d.latest = f
	} else if f, ok := underOneName(d.changes); ok {
		d.latest = f
	}
}

// shortenRun joins the start of a long run by one writer, which is one turn
// anyway. A workload that nobody fights over then costs a few changes.
func (d *Detector) shortenRun() {
	first := len(d.changes) - minFlaps - 2
	if first >= 0 && !slices.ContainsFunc(d.changes[first:], func(c Change) bool { return c.Writer != d.changes[first].Writer }) {
		d.changes[first].To = d.changes[first+1].To
		d.changes = slices.Delete(d.changes, first+1, first+2)
	}
}

// Fight returns the fight that is on at the given time, if there is one.
func (d *Detector) Fight(now time.Time) (Fight, bool) {
	if d.latest.Parties == nil || !now.Before(d.latest.Until) {
		return Fight{}, false
	}
	return d.latest, true
}
