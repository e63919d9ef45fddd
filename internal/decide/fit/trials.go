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

// numberOfTrials returns how often a scenario is run. One choice matters less in a large cluster, and a trial costs more.
func (s *scenario) numberOfTrials() uint64 {
	const largeCluster = 100
	if len(s.cluster.Nodes) > largeCluster {
		return 2
	}
	return 9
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
	for number := range s.numberOfTrials() {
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
