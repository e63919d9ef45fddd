package soak

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// Every schedule adopts web and db. Some have api, which has an HPA, and
// legacy, which is not adopted and starts out stuck.
const (
	web    = "web"
	db     = "db"
	api    = "api"
	legacy = "legacy"
)

// restartEvery spaces out the seeds that restart the API server, which every
// schedule under way has to sit through.
const restartEvery = 40

// schedule is everything that a seed decides. How it interleaves is left to chance.
type schedule struct {
	seed   uint64
	faults map[fault]bool
	// skew is how far the API server's clock is ahead of the product's.
	skew       time.Duration
	readyAfter time.Duration
	// maxSurge is web's. With 0, a scale during a rollout leaves drift.
	maxSurge int32
	dbKind   history.Kind
	// dbHasClaims is for a StatefulSet, and load is what the metric of api asks for.
	dbHasClaims       bool
	load              int32
	hasAPI, hasLegacy bool
	// hasController is false where the commands are on their own until the faults stop.
	hasController bool
	// hasIdleLease is for such a schedule, in which --for is otherwise refused.
	hasIdleLease bool
	// isRecorded holds the targets whose steady is recorded, and not stated.
	isRecorded map[string]bool
	// endsIntents has every intent but steady removed once the faults have stopped.
	endsIntents bool
	// disliked is the count of web that admission refuses or changes.
	disliked int32
	// legacyRecreates gives it the strategy Recreate, so that its repair must be withheld.
	legacyRecreates bool
	// scripts run at once, each as one orchestrator.
	scripts [][]step
	// failbacks run once the faults have stopped.
	failbacks []step
}

// step is one command.
type step struct {
	pause time.Duration
	line  string
	stdin string
	edits []history.Edit
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool                       { return d.IntN(n) == 0 }
func (d dice) upTo(limit time.Duration) time.Duration { return time.Duration(d.Int64N(int64(limit))) }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func newSchedule(seed uint64) *schedule {
	d := newDice(seed, 0)
	s := &schedule{
		seed: seed, faults: map[fault]bool{}, readyAfter: d.upTo(400 * time.Millisecond),
		maxSurge: pick[int32](d, 0, 0, 1), dbKind: pick(d, history.StatefulSet, history.StatefulSet, history.Deployment, history.CloneSet, history.Rollout),
		hasLegacy: d.oneIn(2), legacyRecreates: d.oneIn(3),
		hasAPI: d.oneIn(2), load: pick[int32](d, 1, 2, 3), hasController: !d.oneIn(3), disliked: pick[int32](d, 3, 4),
	}
	s.dbHasClaims = s.dbKind == history.StatefulSet && !d.oneIn(4)
	s.hasIdleLease = !s.hasController && !d.oneIn(4)
	s.isRecorded = map[string]bool{web: !d.oneIn(3), db: d.oneIn(2)}
	s.endsIntents = d.oneIn(2)
	// With all faults at once, few commands would get far enough to meet the later ones.
	for _, f := range allFaults() {
		s.faults[f] = d.oneIn(2)
	}
	s.faults[serverRestart] = seed%restartEvery == 1
	admission := pick(d, countRefused, countChanged, "", "")
	s.faults[countRefused] = admission == countRefused
	s.faults[countChanged] = admission == countChanged
	if s.faults[skewedClock] {
		s.skew = pick(d, -3*time.Hour, -time.Minute, time.Minute, 3*time.Hour)
	}
	w := &writer{dice: d, schedule: s}
	for _, next := range []func(string) step{w.deployer, w.planner, w.onCall} {
		var script []step
		for i := range 4 {
			script = append(script, next(fmt.Sprintf("step-%d", i)))
		}
		s.scripts = append(s.scripts, script)
	}
	s.scripts = append(s.scripts, w.operator("west", map[string]int32{db: 50, web: 150, api: 200}))
	if d.oneIn(2) {
		s.scripts = append(s.scripts, w.operator("east", map[string]int32{db: 150, web: pick[int32](d, 50, 100), api: pick[int32](d, 0, 50, 150)}))
	}
	for _, script := range s.scripts {
		for i := range script {
			script[i].pause = d.upTo(600 * time.Millisecond)
		}
	}
	return s
}

// adopted returns the names of the targets that have a ServiceScale.
func (s *schedule) adopted() []string {
	if s.hasAPI {
		return []string{web, db, api}
	}
	return []string{web, db}
}
