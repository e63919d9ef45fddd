package screen

import (
	"fmt"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// The limits of a replay's speed, as multiples of real time.
const (
	slowestReplay = 0.25
	fastestReplay = 256
)

// replayMove returns what a key does to a replay, or nil for any other key.
func (k *keyMap) replayMove(msg tea.KeyPressMsg) func(*Player) {
	switch {
	case key.Matches(msg, k.pause):
		return func(p *Player) { p.Paused = !p.Paused }
	case key.Matches(msg, k.step):
		return (*Player).StepForward
	case key.Matches(msg, k.stepBack):
		return (*Player).StepBack
	case key.Matches(msg, k.seek):
		return func(p *Player) { p.Seek(p.Now().Add(seekDistance(p))) }
	case key.Matches(msg, k.seekBack):
		return func(p *Player) { p.Seek(p.Now().Add(-seekDistance(p))) }
	case key.Matches(msg, k.toStart):
		return func(p *Player) { p.Seek(p.Start) }
	case key.Matches(msg, k.toEnd):
		return func(p *Player) { p.Seek(p.End) }
	case key.Matches(msg, k.faster):
		return func(p *Player) { p.Speed = min(p.Speed*2, fastestReplay) }
	case key.Matches(msg, k.slower):
		return func(p *Player) { p.Speed = max(p.Speed/2, slowestReplay) }
	}
	return nil
}

// seekDistance returns how far one press of a seek key moves: a twentieth of the recording, and at least a second.
func seekDistance(p *Player) time.Duration {
	const pressesFromEndToEnd = 20
	return max(p.End.Sub(p.Start)/pressesFromEndToEnd, time.Second)
}

// replayBar shows a replay's state and speed, a slider, and the time played out of the whole.
func replayBar(frame *Frame, width int) string {
	position := frame.Replay
	played := frame.Time.Sub(position.Start)
	whole := position.End.Sub(position.Start)
	state := "playing"
	switch {
	case position.Paused:
		state = "paused"
	case played >= whole:
		state = "ended"
	}
	left := fmt.Sprintf(" %-7s %5s ", state, fmt.Sprintf("%gx", position.Speed))
	right := fmt.Sprintf(" %s / %s ", minutesAndSeconds(played), minutesAndSeconds(whole))

	const knobWidth = 1
	trackWidth := max(width-len(left)-len(right)-knobWidth, 0)
	// A nanosecond is added to both, so that a recording of one moment shows as played and does not divide by 0.
	playedWidth := int(float64(trackWidth) * float64(played+1) / float64(whole+1))
	playedWidth = clamp(playedWidth, 0, trackWidth)
	playedTrack := palette.Magenta.Render(strings.Repeat("━", playedWidth) + "●")
	remainingTrack := palette.Faint.Render(strings.Repeat("─", trackWidth-playedWidth))
	return palette.Bold.Render(left) + playedTrack + remainingTrack + right
}

// minutesAndSeconds returns "12:05".
func minutesAndSeconds(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
