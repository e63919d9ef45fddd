package controller

import (
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	// In a fight, the other writer's count stands for a pause that doubles each round.
	firstPause, longestPause = 10 * time.Second, 5 * time.Minute
	// quietPeriod is how long another writer must leave the count alone for a fight to be over.
	quietPeriod = 30 * time.Second
)

// conflictBackoff is the history of one workload whose count was reverted.
type conflictBackoff struct {
	detector fight.Detector
	about    string
	pause    time.Duration
	// over is when the fight ends unless the other writer writes again.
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

// reverted records a round: the other writer wrote theirs, and the controller ours.
func (b *conflictBackoffs) reverted(target workload.Ref, writer string, theirs, ours int32, now time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := b.all[target]
	if r == nil {
		if r = (&conflictBackoff{}); b.all == nil {
			b.all = map[workload.Ref]*conflictBackoff{}
		}
		b.all[target] = r
	}
	r.detector.Add(fight.Change{Time: now, From: ours, To: theirs, Writer: writer})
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
	if r.retry, r.over = (time.Time{}), now.Add(quietPeriod); detected {
		r.about = f.String()
		if f.Until.After(r.over) {
			r.over = f.Until
		}
	}
}

// backOff describes the fight if the other writer's count is to stand for now, and says for how long.
func (b *conflictBackoffs) backOff(target workload.Ref, outOfSync bool, now time.Time) (about string, wait time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := b.all[target]
	switch {
	case r == nil || !r.isFighting(now):
		return "", 0
	case !outOfSync:
		// The view may be behind, so another writer that a live read finds is not fought either.
		r.retry = time.Time{}
		return r.about, 0
	case r.retry.IsZero():
		r.retry = now.Add(r.pause)
	case !now.Before(r.retry):
		return "", 0
	}
	return r.about + "; the controller backs off until " + r.retry.UTC().Format(time.RFC3339), r.retry.Sub(now)
}

func (b *conflictBackoffs) forget(target workload.Ref) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.all, target)
}

func (b *conflictBackoffs) fighting(now time.Time) (n int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, r := range b.all {
		if r.isFighting(now) {
			n++
		}
	}
	return n
}
