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
	ranges map[*member]countRange
}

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
func (s *scenario) runTrials() trials {
	type outcome struct {
		trial *trial
		short int
		fits  int64
	}
	result := trials{ranges: map[*member]countRange{}}
	var worst []outcome
	for number := uint64(0); !result.areEnough(number, len(s.cluster.Nodes)); number++ {
		const keepsLostNodes = false
		o := outcome{trial: s.newTrial(number, keepsLostNodes)}
		o.trial.run()
		for _, m := range s.members {
			fits := o.trial.fits(m)
			result.note(m, fits)
			o.fits += int64(fits)
			if fits < m.wanted() {
				o.short++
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
	result.chosen = worst[slices.IndexFunc(worst, func(o outcome) bool { return o.fits == middle.fits })].trial
	return result
}

// note widens a member's range to take in a count.
func (t *trials) note(m *member, fits int32) {
	seen, isSeen := t.ranges[m]
	if !isSeen {
		seen = countRange{fewest: fits, most: fits}
	}
	t.ranges[m] = countRange{fewest: min(seen.fewest, fits), most: max(seen.most, fits)}
}
