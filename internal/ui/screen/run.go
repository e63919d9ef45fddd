package screen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/source/login"
)

// frameEvery bounds how often news is drawn. A key press is drawn at once.
const frameEvery = 100 * time.Millisecond

// Terminal is where the screen is shown. A nil stream is the process's own.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// Notes stay on the screen, and say what it may be missing and why.
	Notes []string
}

// Watch shows clusters or a dump. It sets the session's Handle, and changes the
// session's Clusters when the user switches namespace.
func (t Terminal) Watch(ctx context.Context, session *live.Session, readOnly bool) error {
	if err := live.LogIn(ctx, session.Clusters); err != nil {
		return err
	}
	// An action that is still running ends with the screen.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	feed := newLiveFeed(session)
	b := backend{recording: session.Record != nil}
	if feed.canSwitchNamespace() {
		b.rescope = feed.switchNamespace
	}
	if !readOnly && session.Files == nil {
		b.act = func(r request) result { return act(ctx, feed.clusters[r.on.Context], r) }
	}
	return t.run(ctx, b, feed.run)
}

// Replay plays a recording.
func (t Terminal) Replay(ctx context.Context, player *Player) error {
	const typeAhead = 64
	moves := make(chan func(*Player), typeAhead)
	queueMove := func(move func(*Player)) {
		select {
		case moves <- move:
		default:
			// The queue is full. The key is dropped, since the screen must not block.
		}
	}
	return t.run(ctx, backend{steer: queueMove}, func(ctx context.Context, frames chan<- *Frame) error {
		playFrames(ctx, player, moves, frames)
		return nil
	})
}

// playFrames sends a player's frames until ctx ends: one after each move, and one every frameEvery while it plays.
func playFrames(ctx context.Context, player *Player, moves <-chan func(*Player), frames chan<- *Frame) {
	playedUntil := time.Now()
	for ctx.Err() == nil {
		sendFrame(ctx, frames, player.Frame())
		// A nil channel never ticks.
		var tick <-chan time.Time
		if player.isPlaying() {
			tick = time.After(frameEvery)
		}
		select {
		case <-ctx.Done():
		case move := <-moves:
			move(player)
			playedUntil = time.Now()
		case now := <-tick:
			player.Play(now.Sub(playedUntil))
			playedUntil = now
		}
	}
}

// sendFrame waits until the screen takes a frame, or ctx ends.
func sendFrame(ctx context.Context, frames chan<- *Frame, frame *Frame) {
	select {
	case frames <- frame:
	case <-ctx.Done():
	}
}

// run shows the frames that feed sends until either the user or feed is done.
func (t Terminal) run(ctx context.Context, b backend, feed func(context.Context, chan<- *Frame) error) error {
	frames := make(chan *Frame)
	b.frames = frames
	b.notes = t.Notes
	b.zone = time.Local
	// alive ends if any goroutine panics, which restores the terminal.
	alive, screenClosed := killOnPanic()
	program := tea.NewProgram(newModel(b), append(t.options(), tea.WithContext(alive))...)
	releaseTerminal := login.Terminal.Reserve(func() { program.Send(tea.ClearScreen()) })
	defer releaseTerminal()

	ctx, stopFeed := context.WithCancel(ctx)
	defer stopFeed()
	var feedErr error
	var feeding sync.WaitGroup
	feeding.Go(func() {
		// Closing frames quits the program in good order, which restores the terminal.
		defer close(frames)
		defer utilruntime.HandleCrash()
		feedErr = feed(ctx, frames)
	})
	_, screenErr := program.Run()
	screenClosed()
	stopFeed()
	feeding.Wait()

	if alive.Err() != nil {
		return context.Cause(alive)
	}
	if screenErr != nil && !errors.Is(screenErr, tea.ErrInterrupted) {
		return fmt.Errorf("cannot use the terminal: %w", screenErr)
	}
	return feedErr
}

func (t Terminal) options() []tea.ProgramOption {
	const fps = 120
	options := []tea.ProgramOption{tea.WithoutSignalHandler(), tea.WithFPS(fps)}
	if t.In != nil {
		options = append(options, tea.WithInput(t.In))
	}
	if t.Out != nil {
		options = append(options, tea.WithOutput(t.Out))
	}
	// Bubble Tea heeds NO_COLOR only if its value reads as true.
	if os.Getenv("NO_COLOR") != "" {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	return options
}
