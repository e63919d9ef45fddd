package screen

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sort"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
)

// The limits of a recording that is held in memory to be played. The count of
// objects bounds what a small file can unpack into.
const (
	maxPlayedSize     = 256 << 20
	maxPlayedObjects  = 3_000_000
	maxPlayedContexts = 1_000
)

var errTooLargeToPlay = fmt.Errorf("it is over the screen's limit of %d MiB, %d JSON objects or %d clusters; "+
	"cut off its end with head, or pipe the replay to print its lines", maxPlayedSize>>20, maxPlayedObjects, maxPlayedContexts)

// Position is where a replay stands.
type Position struct {
	Start, End time.Time
	Speed      float64
	Paused     bool
	// CutLines counts the lines that were cut off, and left out.
	CutLines int
}

// Player shows a recording as it was at any time. It reads no clock.
type Player struct {
	entries []*history.Entry
	board   Board
	// applied is how many entries the board has had.
	applied int
	now     time.Time
	Position
}

// NewPlayer reads a recording, and positions the player where a cluster or a dump had first been read.
func NewPlayer(ctx context.Context, recording io.Reader) (*Player, error) {
	p := &Player{Position: Position{Speed: 1}}
	used := playedSize{contexts: sets.New[string]()}
	cutLines, err := history.Read(ctx, recording, func(e *history.Entry, line []byte) error {
		if err := used.add(e, line); err != nil {
			return err
		}
		p.append(e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.entries = past.WithDrops(p.entries)
	p.CutLines = cutLines
	p.Start = replayStart(p.entries)
	p.Seek(p.Start)
	return p, nil
}

// playedSize is how much of each limit a recording has used so far.
type playedSize struct {
	bytes, objects int
	contexts       sets.Set[string]
}

// add counts an entry, and fails once a limit is passed.
func (s *playedSize) add(e *history.Entry, line []byte) error {
	s.bytes += len(line)
	s.objects += bytes.Count(line, []byte("{"))
	s.contexts.Insert(e.Context)
	if s.bytes > maxPlayedSize || s.objects > maxPlayedObjects || len(s.contexts) > maxPlayedContexts {
		return errTooLargeToPlay
	}
	return nil
}

// append adds the next entry, and never lets time run backwards: watches
// on two machines may have been joined, or a clock set back.
func (p *Player) append(e *history.Entry) {
	if e.Time.Before(p.End) {
		e.Time.Time = p.End
	}
	p.entries = append(p.entries, e)
	p.End = e.Time.Time
}

// replayStart returns when a replay starts: when the first cluster or dump had been read, since there are no
// workloads to show before then. If none was ever read, it returns the time of the first entry.
func replayStart(entries []*history.Entry) time.Time {
	for _, e := range entries {
		if e.Status == history.StatusLive || e.Status == history.StatusDumpRead {
			return e.Time.Time
		}
	}
	return entries[0].Time.Time
}

// PlayerAtEnd returns a player that is positioned at the last of some entries. They must be in order, and at least one.
func PlayerAtEnd(entries []*history.Entry) *Player {
	first := entries[0]
	last := entries[len(entries)-1]
	p := &Player{entries: entries, Position: Position{Speed: 1, Start: first.Time.Time, End: last.Time.Time}}
	p.Seek(p.End)
	return p
}

// Frame returns the frame at the present position.
func (p *Player) Frame() *Frame {
	frame := p.board.Frame(p.now)
	frame.Replay = new(p.Position)
	return frame
}

// Now returns the present position.
func (p *Player) Now() time.Time { return p.now }

// isPlaying reports whether Play would move on.
func (p *Player) isPlaying() bool { return !p.Paused && p.now.Before(p.End) }

// Play moves on by the time that has passed on the wall, times the speed, unless the player is paused.
func (p *Player) Play(elapsed time.Duration) {
	if p.Paused {
		return
	}
	nextBeginsWatch := p.applied < len(p.entries) && p.entries[p.applied].Type == history.TypeRecording
	if nextBeginsWatch {
		// Days may lie between two watches in one file.
		p.Seek(p.entries[p.applied].Time.Time)
		return
	}
	p.Seek(p.now.Add(time.Duration(float64(elapsed) * p.Speed)))
}

// Seek moves to a time, or to the nearer end of the recording.
func (p *Player) Seek(to time.Time) {
	if to.Before(p.Start) {
		to = p.Start
	} else if to.After(p.End) {
		to = p.End
	}
	p.applyFirst(sort.Search(len(p.entries), func(i int) bool { return p.entries[i].Time.After(to) }))
	p.now = to
}

// StepForward pauses just after the next change, or at the end if there is none.
func (p *Player) StepForward() {
	p.Paused = true
	ahead := slices.IndexFunc(p.entries[p.applied:], (*history.Entry).IsChange)
	if ahead < 0 {
		p.Seek(p.End)
		return
	}
	p.showChange(p.applied + ahead)
}

// StepBack pauses just after the change before the last one shown, or at the start if there is none.
func (p *Player) StepBack() {
	p.Paused = true
	lastShown := p.changeBefore(p.applied)
	previous := p.changeBefore(lastShown)
	if previous < 0 {
		p.Seek(p.Start)
		return
	}
	p.showChange(previous)
}

// changeBefore returns the index of the last change before an index, or -1.
func (p *Player) changeBefore(index int) int {
	for i := index - 1; i >= 0; i-- {
		if p.entries[i].IsChange() {
			return i
		}
	}
	return -1
}

// showChange moves to just after the change at an index, and after the states that follow it by a moment and show its effect.
func (p *Player) showChange(index int) {
	change := p.entries[index]
	if change.Time.Before(p.Start) {
		p.Seek(p.Start)
		return
	}
	settled := change.Time.Add(2 * live.ExamineEvery)
	last := index
	for _, next := range p.entries[index+1:] {
		if next.Type != history.TypeState || !next.Time.Before(settled) {
			break
		}
		last++
	}
	p.applyFirst(last + 1)
	p.now = p.entries[last].Time.Time
}

// applyFirst makes the board reflect exactly the first count entries. To go back, it starts over with an empty board.
func (p *Player) applyFirst(count int) {
	if count < p.applied {
		p.board = Board{}
		p.applied = 0
	}
	for _, e := range p.entries[p.applied:count] {
		p.board.Apply(e)
	}
	p.applied = count
}
