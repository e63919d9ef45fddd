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
	// minUndos is how many undone writes make a fight. It leaves room for someone to try a count twice.
	minUndos = 3
	// minUndosByHand is the same if a party may be a person, who can repair a deploy twice without being in a fight.
	minUndosByHand = 5

	// A fight is over after quietPeriods of its periods without a round, but never sooner than minQuiet.
	quietPeriods = 3
	minQuiet     = 30 * time.Second

	// Writers that share a name give themselves away by minFlaps changes between two counts,
	// each within maxFlapPause. One HPA cannot do that, as it waits five minutes to scale down.
	minFlaps     = 6
	maxFlapPause = time.Minute
)

// Change is one write that changed the count.
type Change struct {
	Time     time.Time
	From, To int32
	// Writer is the name to show. Changes with equal names count as one writer's.
	Writer string
	// Sole is set if only one writer is known to be behind the name, such as a
	// workload's only HPA. That writer is then never taken to fight itself.
	Sole bool
	// MayBeByHand is set if the writer is a command that people run.
	MayBeByHand bool
}

// Party is one side of a fight.
type Party struct {
	Writer string
	// Low and High span the counts that the writer set.
	Low, High int32
	// foughtFor is the count with which the writer last undid another's. It is nil if it never did.
	foughtFor *int32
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
	for i, party := range f.Parties {
		sides[i] = party.describe()
	}
	pace := "more than once a second"
	if f.Period >= time.Second {
		pace = "about every " + duration.HumanDuration(f.Period.Round(time.Second))
	}
	return fmt.Sprintf("the count goes back and forth %s: %s", pace, text.List(sides))
}

// describe returns "helm sets 3" or "hpa sets 8 to 9".
func (p Party) describe() string {
	if p.Low == p.High {
		return fmt.Sprintf("%s sets %d", p.Writer, p.Low)
	}
	return fmt.Sprintf("%s sets %d to %d", p.Writer, p.Low, p.High)
}

// Detector follows one workload. The zero value is ready for use.
type Detector struct {
	// changes are the recent ones, oldest first.
	changes []Change
	// latest is the last fight that was found, which may be over. It is nil if there was none.
	latest *Fight
}

// Add takes the next change, in the order written.
func (d *Detector) Add(change Change) {
	if change.From == change.To {
		return
	}
	if d.latest != nil && d.latest.isOverAt(change.Time) {
		// One late write must not revive a fight that was over.
		*d = Detector{}
	}
	d.changes = append(d.changes, change)
	d.forgetOldChanges(change.Time)
	d.shortenRun()
	if found := findFight(d.changes); found != nil {
		d.latest = found
	}
}

// Fight returns the fight that is on at the given time, if there is one.
func (d *Detector) Fight(now time.Time) (Fight, bool) {
	if d.latest == nil || d.latest.isOverAt(now) {
		return Fight{}, false
	}
	return *d.latest, true
}

func (f Fight) isOverAt(now time.Time) bool { return !now.Before(f.Until) }

// forgetOldChanges drops the changes that are older than Window, and all but the last maxChanges.
func (d *Detector) forgetOldChanges(now time.Time) {
	d.changes = slices.DeleteFunc(d.changes, func(change Change) bool { return now.Sub(change.Time) > Window })
	excess := max(len(d.changes)-maxChanges, 0)
	d.changes = slices.Delete(d.changes, 0, excess)
}

// shortenRun merges the first two changes of a long run by one writer, which counts as one turn anyway.
// A workload that nobody fights over then costs only a few changes. The last minFlaps stay as they are.
func (d *Detector) shortenRun() {
	start := len(d.changes) - minFlaps - 2
	if start < 0 || !haveOneWriter(d.changes[start:]) {
		return
	}
	d.changes[start].To = d.changes[start+1].To
	d.changes = slices.Delete(d.changes, start+1, start+2)
}

func haveOneWriter(changes []Change) bool {
	for _, change := range changes {
		if change.Writer != changes[0].Writer {
			return false
		}
	}
	return true
}
