package screen

import (
	"context"
	"fmt"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Bubble Tea restores the terminal after a panic in its own goroutines. Other goroutines, client-go's
// and ours, defer HandleCrash. It runs closeScreens as a panic handler, before the process dies.
var (
	// openScreens has a key for each *openScreen.
	openScreens     sync.Map
	addPanicHandler = sync.OnceFunc(func() {
		utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, closeScreens)
	})
)

// openScreen is a Bubble Tea program that has the terminal.
type openScreen struct {
	kill context.CancelCauseFunc
	// closed is closed once the terminal has been restored.
	closed chan struct{}
}

// killOnPanic returns a context for a program. A panic in another goroutine ends the context, as its cause.
// Call closed once the program has restored the terminal.
func killOnPanic() (ctx context.Context, closed func()) {
	addPanicHandler()
	ctx, kill := context.WithCancelCause(context.Background())
	screen := &openScreen{kill: kill, closed: make(chan struct{})}
	openScreens.Store(screen, nil)
	return ctx, func() {
		openScreens.Delete(screen)
		close(screen.closed)
	}
}

// closeScreens kills every open screen, and waits for each to restore its terminal.
func closeScreens(_ context.Context, value any) {
	// A terminal that takes no output must not keep a broken process alive.
	const timeout = 5 * time.Second
	for key := range openScreens.Range {
		screen := key.(*openScreen)
		screen.kill(fmt.Errorf("panic: %v", value))
		select {
		case <-screen.closed:
		case <-time.After(timeout):
		}
	}
}
