package fight

import (
	"cmp"
	"slices"
	"time"
)

// turnsOf joins each run of changes by one writer, so that an autoscaler that
// climbs back in steps takes one turn.
func turnsOf(changes []Change) []Change {
	var turns []Change
	for _, c := range changes {
		if last := len(turns) - 1; last >= 0 && turns[last].Writer == c.Writer {
			turns[last].To = c.To
		} else {
			turns = append(turns, c)
		}
	}
	return turns
}

func undoes(later, earlier Change) bool {
	return cmp.Compare(later.To, later.From)*cmp.Compare(earlier.To, earlier.From) < 0
}

// betweenWriters finds writers that take turns to undo each other, one of them
// insisting on a number.
func betweenWriters(changes []Change) (Fight, bool) {
	turns := turnsOf(changes)
	byWriter := map[string][]Change{}
	for _, turn := range turns {
		byWriter[turn.Writer] = append(byWriter[turn.Writer], turn)
	}
	undos, lastUndo := 0, time.Time{}
	for i := 1; i < len(turns); i++ {
		if undoes(turns[i], turns[i-1]) && len(byWriter[turns[i].Writer]) > 1 && len(byWriter[turns[i-1].Writer]) > 1 {
			undos, lastUndo = undos+1, turns[i].Time
		}
	}
	var parties []Party
	var pauses []time.Duration
	insists := false
	for writer, own := range byWriter {
		if len(own) < 2 {
			continue
		}
		party := Party{Writer: writer, Low: own[0].To, High: own[0].To}
		for i, turn := range own[1:] {
			party.Low, party.High = min(party.Low, turn.To), max(party.High, turn.To)
			pauses = append(pauses, turn.Time.Sub(own[i].Time))
			insists = insists || turn.To == own[i].To
		}
		parties = append(parties, party)
	}
	if undos < minUndos || !insists {
		return Fight{}, false
	}
	return newFight(parties, pauses, lastUndo), true
}

// underOneName finds the flapping of two writers that cannot be told apart.
func underOneName(changes []Change) (Fight, bool) {
	if len(changes) < minFlaps {
		return Fight{}, false
	}
	flaps := changes[len(changes)-minFlaps:]
	var pauses []time.Duration
	for i := 1; i < len(flaps); i++ {
		c, before := flaps[i], flaps[i-1]
		if c.Sole || c.Writer != before.Writer || c.To != before.From || c.Time.Sub(before.Time) > maxFlapPause {
			return Fight{}, false
		}
		if i > 1 {
			pauses = append(pauses, c.Time.Sub(flaps[i-2].Time))
		}
	}
	last := flaps[len(flaps)-1]
	return newFight([]Party{{last.Writer, last.From, last.From}, {last.Writer, last.To, last.To}}, pauses, last.Time), true
}

func newFight(parties []Party, pauses []time.Duration, lastRound time.Time) Fight {
	slices.SortFunc(parties, func(a, b Party) int { return cmp.Or(cmp.Compare(a.Low, b.Low), cmp.Compare(a.Writer, b.Writer)) })
	slices.Sort(pauses)
	period := pauses[len(pauses)/2]
	return Fight{Parties: parties, Period: period, Until: lastRound.Add(min(max(quietPeriods*period, minQuiet), Window))}
}
