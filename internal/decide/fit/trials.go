package fit

import (
	"cmp"
	"slices"
)

// trials is what came of running a scenario several times.
type trials struct {
	// chosen is the one that the answer tells of.
	chosen *trial
	// ranges has the fewest and the most pods that fit in any of them.
	ranges ranges
	// victims has the fewest and the most pods that a member preempts in any of them.
	victims ranges
}

type ranges map[*member]countRange

type countRange struct{ fewest, most int32 }

// areEnough reports whether so many trials will do. One choice matters less in a large cluster, and a trial costs more.
// In a small one, counts that vary call for more trials, so that their range takes in the rarer ones.
func (t *trials) areEnough(count uint64, nodes int) bool {
	const largeCluster = 100
	if nodes > largeCluster {
		return count >= 2
	}
	for _, seen := range t.ranges {
		if seen.fewest < seen.most {
			return count >= 33
		}
	}
	return count >= 9
}

// runTrials runs the scenario several times. It chooses among the trials that leave the most workloads short,
// so that luck gives no all-clear, and of those the middle one by the pods that fit.
// Among equals it takes one in which the most workloads preempt, for the same reason.
func (s *scenario) runTrials() trials {
	type outcome struct {
		trial             *trial
		short, preempting int
		fits              int64
	}
	result := trials{ranges: ranges{}, victims: ranges{}}
	var worst []outcome
	for number := uint64(0); !result.areEnough(number, len(s.cluster.Nodes)); number++ {
		const keepsLostNodes = false
		o := outcome{trial: s.newTrial(number, keepsLostNodes)}
		o.trial.run()
		for _, m := range s.members {
			fits := o.trial.fits(m)
			result.ranges.note(m, fits)
			o.fits += int64(fits)
			if fits < m.wanted() {
				o.short++
			}
			victims := int32(len(o.trial.victimsOf(m)))
			result.victims.note(m, victims)
			if victims > 0 {
				o.preempting++
			}
		}
		switch {
		case len(worst) == 0 || o.short > worst[0].short:
			worst = []outcome{o}
		case o.short == worst[0].short:
			worst = append(worst, o)
		}
	}
	middle := slices.SortedFunc(slices.Values(worst), func(a, b outcome) int { return cmp.Compare(a.fits, b.fits) })[(len(worst)-1)/2]
	equals := slices.DeleteFunc(worst, func(o outcome) bool { return o.fits != middle.fits })
	result.chosen = slices.MaxFunc(equals, func(a, b outcome) int { return cmp.Compare(a.preempting, b.preempting) }).trial
	return result
}

// note widens a member's range to take in a count.
func (r ranges) note(m *member, count int32) {
	seen, isSeen := r[m]
	if !isSeen {
		seen = countRange{fewest: count, most: count}
	}
	r[m] = countRange{fewest: min(seen.fewest, count), most: max(seen.most, count)}
}
