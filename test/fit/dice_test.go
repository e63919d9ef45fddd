package fit

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// dice makes the choices of one seed, and remembers the features that it chose.
type dice struct {
	*rand.Rand
	features []string
}

func newDice(seed uint64) *dice { return &dice{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

// has is chance for a feature that the log should name.
func (d *dice) has(feature string, percent int) bool {
	isChosen := d.chance(percent)
	if isChosen && !slices.Contains(d.features, feature) {
		d.features = append(d.features, feature)
	}
	return isChosen
}

// between returns a number from least to most, both included.
func (d *dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func (d *dice) String() string { return "features: " + strings.Join(d.features, ", ") }

func pick[T comparable](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }
