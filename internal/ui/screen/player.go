package screen

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sort"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// The limits of a recording that is held in memory to be played. The count of
// objects bounds what a small file can unpack into.
const (
	MaxPlayedSize    = 256 << 20
	MaxPlayedObjects = 3_000_000
	maxContexts      = 1_000
)

var errTooLargeToPlay = fmt.Errorf("it is over the screen's limit of %d MiB, %d JSON objects or %d clusters; "+
	"cut off its end with head, or pipe the replay to print its lines", MaxPlayedSize>>20, MaxPlayedObjects, maxContexts)

// Position is where a replay stands.
type Position struct {
	Start, End time.Time
	Speed      float64
	Paused     bool
	// CutLines counts the lines that were cut off, and left out.
	CutLines int
}

// Player shows a recording as it was at any moment. It reads no clock.
type Player struct {
	entries []*history.Entry
	board   Board
	// applied is how many entries the board has had.
	applied int
	now     time.Time
	Position
}

// NewPlayer reads a recording, and stands at its first full picture.
func NewPlayer(ctx context.Context, r io.Reader) (*Player, error) {
	p := &Player{Position: Position{Speed: 1}}
	size, objects, contexts := 0, 0, map[string]bool{}
	var err error
	p.CutLines, err = history.Read(ctx, r, func(e *history.Entry, line []byte) error {
		size, objects, contexts[e.Context] = size+len(line), objects+bytes.Count(line, []byte("{")), true
		if size > MaxPlayedSize || objects > MaxPlayedObjects || len(contexts) > maxContexts {
			return errTooLargeToPlay
		}
		// Watches on two machines may have been joined, or a clock set back.
		if e.Time.Before(p.End) {
			e.Time.Time = p.End
		}
		p.entries, p.End = append(p.entries, e), e.Time.Time
		return nil
	})
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(p.entries, func(e *history.Entry) bool { return e.Status == history.StatusLive || e.Status == history.StatusFiles })
	p.Start = p.entries[max(first, 0)].Time.Time
	p.Seek(p.Start)
	return p, nil
}

// PlayerAtEnd plays entries that are in order, and stands at the last, where all of them show.
func PlayerAtEnd(entries []*history.Entry) *Player {
	p := &Player{entries: entries, Position: Position{Speed: 1, Start: entries[0].Time.Time, End: entries[len(entries)-1].Time.Time}}
	p.Seek(p.End)
	return p
}

// Frame returns the picture at the present position.
func (p *Player) Frame() *Frame {
	frame := p.board.Frame(p.now)
	frame.Replay = new(p.Position)
	return frame
}

// Now returns the present position.
func (p *Player) Now() time.Time { return p.now }

// Play moves on by some time on the wall, unless it is paused.
func (p *Player) Play(elapsed time.Duration) {
	switch {
	case p.Paused:
	case p.applied < len(p.entries) && p.entries[p.applied].Type == history.TypeRecording:
		// Days may lie between two watches in one file.
		p.Seek(p.entries[p.applied].Time.Time)
	default:
		p.Seek(p.now.Add(time.Duration(float64(elapsed) * p.Speed)))
	}
}

// Seek moves to a time, or to the nearer end of the recording.
func (p *Player) Seek(to time.Time) {
	if to.Before(p.Start) {
		to = p.Start
	} else if to.After(p.End) {
		to = p.End
	}
	p.moveTo(sort.Search(len(p.entries), func(i int) bool { return p.entries[i].Time.After(to) }))
	p.now = to
}

// Step pauses just after the next change or, backwards, the one before the last.
func (p *Player) Step(forwards bool) {
	p.Paused = true
	change := p.changeBefore(p.changeBefore(p.applied))
	if forwards {
		if change = slices.IndexFunc(p.entries[p.applied:], (*history.Entry).IsChange); change < 0 {
			p.Seek(p.End)
			return
		}
		change += p.applied
	}
	if change < 0 || p.entries[change].Time.Before(p.Start) {
		p.Seek(p.Start)
		return
	}
	// The state that shows a change follows it by a moment.
	end, settled := change+1, p.entries[change].Time.Add(2*history.ExamineEvery)
	for end < len(p.entries) && p.entries[end].Type == history.TypeState && p.entries[end].Time.Before(settled) {
		end++
	}
	p.moveTo(end)
	p.now = p.entries[end-1].Time.Time
}

// changeBefore is negative if there is none.
func (p *Player) changeBefore(i int) int {
	for i--; i >= 0 && !p.entries[i].IsChange(); {
		i--
	}
	return i
}

func (p *Player) moveTo(applied int) {
	if applied < p.applied {
		p.board, p.applied = Board{}, 0
	}
	for ; p.applied < applied; p.applied++ {
		p.board.Apply(p.entries[p.applied])
	}
}
