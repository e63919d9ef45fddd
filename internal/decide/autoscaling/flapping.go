package autoscaling

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// leastReversals is how often an HPA must turn round within an hour to be flapping: up and down three times.
const leastReversals = 5

// Flapping describes an HPA that keeps reversing itself.
type Flapping struct {
	// Reversals is the least number of times that it turned round in the last hour.
	Reversals int32
	// Lowest and Highest are the counts that it moved between.
	Lowest, Highest int32
	// Window words its stabilization window for scaling down.
	Window string
}

// move is one time at which metrics moved the count.
type move struct {
	at  time.Time
	way direction
}

// FindFlapping looks for reversals in an HPA's Events. An Event gives only the first and the last time of its repeats.
// But to come to one size again by the same way, the count must have gone the other way between.
func FindFlapping(hpa *workload.Autoscaler, events []*workload.Event, asOf time.Time) (Flapping, bool) {
	var moves []move
	var sizes []int32
	mostRepeats := map[direction]int32{}
	for _, r := range rescalesIn(events) {
		way := r.direction()
		if way == "" || asOf.Sub(r.Time) > recent {
			continue
		}
		sizes = append(sizes, r.To)
		moves = append(moves, move{at: r.Time, way: way})
		if asOf.Sub(r.First) <= recent && !r.IsCombined() {
			moves = append(moves, move{at: r.First, way: way})
		}
		mostRepeats[way] = max(mostRepeats[way], r.recentRepeats(asOf))
	}
	// Repeats one way alone are answers to another writer.
	reversals := max(countTurns(moves), 2*min(mostRepeats[up], mostRepeats[down])-1)
	if reversals < leastReversals {
		return Flapping{}, false
	}
	return Flapping{Reversals: reversals, Lowest: slices.Min(sizes), Highest: slices.Max(sizes), Window: describeWindow(hpa, down)}, true
}

// recentRepeats estimates how often a rescale happened in the last hour. Repeats that began earlier are taken to be even.
func (r rescale) recentRepeats(asOf time.Time) int32 {
	start := asOf.Add(-recent)
	switch {
	case r.IsCombined():
		return 1
	case r.First.Before(start):
		share := float64(r.Time.Sub(start)) / float64(r.Time.Sub(r.First))
		return 1 + int32(float64(r.Count-1)*share)
	}
	return r.Count
}

// countTurns sorts moves by time, and counts the changes of direction.
func countTurns(moves []move) int32 {
	slices.SortStableFunc(moves, func(a, b move) int { return a.at.Compare(b.at) })
	var turns int32
	for i := 1; i < len(moves); i++ {
		if moves[i].way != moves[i-1].way {
			turns++
		}
	}
	return turns
}
