package fight

import (
	"cmp"
	"slices"
	"time"
)

// findFight returns the fight that some changes show, or nil. The changes are oldest first.
func findFight(changes []Change) *Fight {
	if found := fightBetweenWriters(changes); found != nil {
		return found
	}
	return fightUnderOneName(changes)
}

// fightBetweenWriters returns the fight of writers that take turns to undo each other, or nil. At least one
// of them must set the same count twice in a row. A writer that had only one turn is no party to the fight.
func fightBetweenWriters(changes []Change) *Fight {
	turns := turnsOf(changes)
	turnsByWriter := map[string][]Change{}
	for _, turn := range turns {
		turnsByWriter[turn.Writer] = append(turnsByWriter[turn.Writer], turn)
	}
	isParty := func(writer string) bool { return len(turnsByWriter[writer]) > 1 }

	undos := 0
	needed := minUndos
	foughtFor := map[string]*int32{}
	var lastUndo time.Time
	for i := 1; i < len(turns); i++ {
		previous := turns[i-1]
		turn := turns[i]
		if undoes(turn, previous) && isParty(turn.Writer) && isParty(previous.Writer) {
			undos++
			lastUndo = turn.Time
			foughtFor[turn.Writer] = &turn.To
			if turn.MayBeByHand {
				needed = minUndosByHand
			}
		}
	}
	if undos < needed {
		return nil
	}

	var parties []Party
	var periods []time.Duration
	someoneRepeatsCount := false
	for writer, own := range turnsByWriter {
		if !isParty(writer) {
			continue
		}
		party := partyOf(own)
		party.foughtFor = foughtFor[writer]
		parties = append(parties, party)
		for i := 1; i < len(own); i++ {
			periods = append(periods, own[i].Time.Sub(own[i-1].Time))
			if own[i].To == own[i-1].To {
				someoneRepeatsCount = true
			}
		}
	}
	if !someoneRepeatsCount {
		return nil
	}
	return newFight(parties, periods, lastUndo)
}

// turnsOf merges each run of changes by one writer into a single change, called a turn.
// An autoscaler that climbs back in steps thus takes one turn.
func turnsOf(changes []Change) []Change {
	var turns []Change
	for _, change := range changes {
		last := len(turns) - 1
		if last >= 0 && turns[last].Writer == change.Writer {
			turns[last].To = change.To
		} else {
			turns = append(turns, change)
		}
	}
	return turns
}

// undoes reports whether two turns moved the count in opposite directions.
func undoes(later, earlier Change) bool {
	return later.direction() != 0 && later.direction() == -earlier.direction()
}

// direction returns 1 if a change raised the count, and -1 if it lowered the count.
// It returns 0 for a turn that ended where it began.
func (c Change) direction() int { return cmp.Compare(c.To, c.From) }

// partyOf sums up the turns of one writer.
func partyOf(turns []Change) Party {
	party := Party{Writer: turns[0].Writer, Low: turns[0].To, High: turns[0].To}
	for _, turn := range turns {
		party.Low = min(party.Low, turn.To)
		party.High = max(party.High, turn.To)
	}
	return party
}

// fightUnderOneName returns the fight of two writers that share a name, or nil. Such a fight shows
// in how fast the latest changes flap between two counts.
func fightUnderOneName(changes []Change) *Fight {
	if len(changes) < minFlaps {
		return nil
	}
	flaps := changes[len(changes)-minFlaps:]
	for i := 1; i < len(flaps); i++ {
		if !flapsBack(flaps[i], flaps[i-1]) {
			return nil
		}
	}
	// Every second change is by the same writer.
	var periods []time.Duration
	for i := 2; i < len(flaps); i++ {
		periods = append(periods, flaps[i].Time.Sub(flaps[i-2].Time))
	}
	last := flaps[len(flaps)-1]
	parties := []Party{
		{Writer: last.Writer, Low: last.From, High: last.From},
		{Writer: last.Writer, Low: last.To, High: last.To},
	}
	return newFight(parties, periods, last.Time)
}

// flapsBack reports whether a change promptly reverts the previous one, under a name that several writers may share.
func flapsBack(change, previous Change) bool {
	mayShareName := !change.Sole && change.Writer == previous.Writer
	isPrompt := change.Time.Sub(previous.Time) <= maxFlapPause
	return mayShareName && isPrompt && change.To == previous.From
}

// newFight returns a fight whose period is the median of those given, and whose latest round was at lastRound.
func newFight(parties []Party, periods []time.Duration, lastRound time.Time) *Fight {
	slices.SortFunc(parties, func(a, b Party) int {
		return cmp.Or(cmp.Compare(a.Low, b.Low), cmp.Compare(a.Writer, b.Writer))
	})
	slices.Sort(periods)
	median := periods[len(periods)/2]
	quiet := min(max(quietPeriods*median, minQuiet), Window)
	return &Fight{Parties: parties, Period: median, Until: lastRound.Add(quiet)}
}
