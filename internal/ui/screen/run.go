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

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// frameEvery bounds how often news is drawn. A key press is drawn at once.
const frameEvery = 100 * time.Millisecond

// Terminal is where the screen is shown. A nil stream is the process's own.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// Notes stay on the screen as reasons why the picture is partial.
	Notes []string
}

// run shows the frames that feed sends until either the user or feed is done.
func (t Terminal) run(ctx context.Context, b backend, feed func(context.Context, chan<- *Frame) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	frames := make(chan *Frame)
	b.frames, b.notes, b.zone = frames, t.Notes, time.Local
	alive, closed := killOnPanic()
	program := tea.NewProgram(newModel(b), append(t.options(), tea.WithContext(alive))...)
	defer cluster.Terminal.Reserve(func() { program.Send(tea.ClearScreen()) })()
	var feedErr error
	var feeding sync.WaitGroup
	feeding.Go(func() {
		// Closing it quits the program in good order, which restores the terminal.
		defer close(frames)
		defer utilruntime.HandleCrash()
		feedErr = feed(ctx, frames)
	})
	_, err := program.Run()
	closed()
	stop()
	feeding.Wait()
	if alive.Err() != nil {
		return context.Cause(alive)
	}
	if err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("cannot use the terminal: %w", err)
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
	// Bubble Tea heeds the variable only if it reads as true.
	if os.Getenv("NO_COLOR") != "" {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	return options
}

func send(ctx context.Context, frames chan<- *Frame, frame *Frame) {
	select {
	case frames <- frame:
	case <-ctx.Done():
	}
}

// Replay plays a recording.
func (t Terminal) Replay(ctx context.Context, player *Player) error {
	const typeAhead = 64
	moves := make(chan func(*Player), typeAhead)
	steer := func(move func(*Player)) {
		select {
		case moves <- move:
		default:
		}
	}
	return t.run(ctx, backend{steer: steer}, func(ctx context.Context, frames chan<- *Frame) error {
		for last := time.Now(); ctx.Err() == nil; {
			send(ctx, frames, player.Frame())
			var tick <-chan time.Time
			if !player.Paused && player.Now().Before(player.End) {
				tick = time.After(frameEvery)
			}
			select {
			case <-ctx.Done():
			case move := <-moves:
				move(player)
				last = time.Now()
			case now := <-tick:
				player.Play(now.Sub(last))
				last = now
			}
		}
		return nil
	})
}

// Watch shows clusters or a dump. It sets the session's Handle, and changes its
// Clusters when the user switches namespace.
func (t Terminal) Watch(ctx context.Context, session *history.Session, readOnly bool) error {
	if err := session.LogIn(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := newWatch(session)
	b := backend{recording: session.Record != nil}
	if w.canRescope() {
		b.rescope = w.rescope
	}
	if !readOnly && session.Files == nil {
		b.act = func(r request) result { return act(ctx, w.clusters[r.on.Context], r) }
	}
	return t.run(ctx, b, func(ctx context.Context, frames chan<- *Frame) (err error) {
		ctx, stop := context.WithCancel(ctx)
		parallel.Do(func() { w.sendFrames(ctx, frames) }, func() {
			defer stop()
			err = w.follow(ctx)
		})
		return err
	})
}
