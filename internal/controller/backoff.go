package controller

import (
	"cmp"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/fight"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

const (
	// In a fight, the rival's count stands for a pause that doubles each round.
	firstPause, longestPause = 10 * time.Second, 5 * time.Minute
	// truce is how long a rival must leave the count alone for a fight to be over.
	truce = 30 * time.Second
)

// conflictBackoff is the history of one workload whose count was put back.
type conflictBackoff struct {
	detector fight.Detector
	about    string
	pause    time.Duration
	// over is when the fight ends unless the rival writes again.
	over time.Time
	// retry is when the present pause ends; zero outside one.
	retry time.Time
}

// isFighting does not ask the detector, to which the pauses look like peace.
func (r *conflictBackoff) isFighting(now time.Time) bool {
	return !r.retry.IsZero() || now.Before(r.over)
}

// conflictBackoffs is safe for concurrent use, and reads no clock.
type conflictBackoffs struct {
	mutex sync.Mutex
	all   map[workload.Ref]*conflictBackoff
}

func rivalName(w *inspect.Writer) string {
	return cmp.Or(w.Name, w.Manager, "an unknown writer")
}

// reverted records a round: the rival wrote theirs, and the controller ours.
func (rs *conflictBackoffs) reverted(target workload.Ref, rival string, theirs, ours int32, now time.Time) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	r := rs.all[target]
	if r == nil {
		if r = (&conflictBackoff{}); rs.all == nil {
			rs.all = map[workload.Ref]*conflictBackoff{}
		}
		rs.all[target] = r
	}
	r.detector.Add(fight.Change{Time: now, From: ours, To: theirs, Writer: rival})
	r.detector.Add(fight.Change{Time: now, From: theirs, To: ours, Writer: "the controller", Sole: true})
	f, detected := r.detector.Fight(now)
	switch {
	case r.isFighting(now):
		r.pause = min(2*r.pause, longestPause)
	case detected:
		r.pause = firstPause
	default:
		return
	}
	if r.retry, r.over = (time.Time{}), now.Add(truce); detected {
		r.about = f.String()
		if f.Until.After(r.over) {
			r.over = f.Until
		}
	}
}

// backOff describes the fight if the rival's count is to stand for now, and says for how long.
func (rs *conflictBackoffs) backOff(target workload.Ref, outOfSync bool, now time.Time) (about string, wait time.Duration) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	r := rs.all[target]
	switch {
	case r == nil || !r.isFighting(now):
		return "", 0
	case !outOfSync:
		// The view may be behind, so a rival that a live read finds is not fought either.
		r.retry = time.Time{}
		return r.about, 0
	case r.retry.IsZero():
		r.retry = now.Add(r.pause)
	case !now.Before(r.retry):
		return "", 0
	}
	return r.about, r.retry.Sub(now)
}

func (rs *conflictBackoffs) forget(target workload.Ref) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	delete(rs.all, target)
}

func (rs *conflictBackoffs) fighting(now time.Time) (n int) {
	rs.mutex.Lock()
	defer rs.mutex.Unlock()
	for _, r := range rs.all {
		if r.isFighting(now) {
			n++
		}
	}
	return n
}
