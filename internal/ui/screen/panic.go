package screen

import (
	"context"
	"fmt"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Bubble Tea restores the terminal after a panic in its own goroutines. The others,
// client-go's and ours, defer HandleCrash, whose handlers run before the process dies.
var (
	openScreens     sync.Map
	addPanicHandler = sync.OnceFunc(func() {
		utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, closeScreens)
	})
)

type openScreen struct {
	kill   context.CancelCauseFunc
	closed chan struct{}
}

// killOnPanic returns a context for a program, which ends with a panic as its cause.
// closed is to be called once the program has restored the terminal.
func killOnPanic() (ctx context.Context, closed func()) {
	addPanicHandler()
	ctx, kill := context.WithCancelCause(context.Background())
	s := &openScreen{kill: kill, closed: make(chan struct{})}
	openScreens.Store(s, nil)
	return ctx, func() {
		openScreens.Delete(s)
		close(s.closed)
	}
}

func closeScreens(_ context.Context, value any) {
	// A terminal that takes no output must not keep a broken process alive.
	const timeout = 5 * time.Second
	for key := range openScreens.Range {
		s := key.(*openScreen)
		s.kill(fmt.Errorf("panic: %v", value))
		select {
		case <-s.closed:
		case <-time.After(timeout):
		}
	}
}
