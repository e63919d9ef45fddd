package action

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/room"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// How long a forecast is waited for.
const (
	// Briefly is for a command that writes, and for a question. A large cluster takes longer to read.
	Briefly = 2 * time.Second
	// UntilDone is for a command that writes nothing.
	UntilDone = time.Duration(math.MaxInt64)
)

// PatienceOf returns how long a command waits for a forecast.
func PatienceOf(dryRun apply.DryRun) time.Duration {
	if dryRun == apply.DryRunNone {
		return Briefly
	}
	return UntilDone
}

// Room is the nodes and pods of one cluster or dump, which may still be on their way.
type Room struct {
	// reading is nil for files, whose objects are given to the builder as the snapshot is loaded.
	reading *room.Reading
	builder *scheduling.Builder

	preparing sync.Once
	cluster   *background[*scheduling.Cluster]
}

// ReadRoom starts to read a cluster's room, and goes on until ctx ends.
func ReadRoom(ctx context.Context, client *cluster.Client) *Room {
	return &Room{reading: room.Start(ctx, client)}
}

// RoomInFiles returns the room in the files that are going to be loaded with some options.
func RoomInFiles(opts *snapshot.Options) *Room {
	opts.Internal.Scheduling = scheduling.NewBuilder()
	return &Room{builder: opts.Internal.Scheduling}
}

// Prepare has the cluster show what it makes of the pods of some resizes. Only the first call does anything.
func (r *Room) Prepare(ctx context.Context, snap *inventory.Inventory, resizes []fit.Resize) {
	r.preparing.Do(func() {
		r.cluster = inBackground(func() *scheduling.Cluster {
			if r.reading == nil {
				return r.builder.Cluster()
			}
			return r.reading.Cluster(ctx, fit.PodsToAdmit(snap, resizes))
		})
	})
}

// Await returns the room, or one that is unreadable if it takes longer than patience. Call Prepare first.
func (r *Room) Await(ctx context.Context, patience time.Duration) *scheduling.Cluster {
	if read, isDone := r.cluster.await(ctx, patience); isDone {
		return read
	}
	return notReadInTime(patience)
}

func notReadInTime(patience time.Duration) *scheduling.Cluster {
	return scheduling.Unreadable(fmt.Sprintf("reading the nodes and pods took more than %s, and only a dry run waits for that", patience))
}

// Forecast is an answer that may still be on its way.
type Forecast struct {
	snap     *inventory.Inventory
	question fit.Question
	outcome  *background[forecastOutcome]
}

type forecastOutcome struct {
	answer *fit.Answer
	err    error
}

// Forecast starts to answer a question. The answer holds whether or not the resizes are made meanwhile.
func (r *Room) Forecast(ctx context.Context, snap *inventory.Inventory, question fit.Question) *Forecast {
	r.Prepare(ctx, snap, question.Resizes)
	answer := func() forecastOutcome {
		read := r.Await(ctx, UntilDone)
		if err := fit.CheckWithoutNodes(read, question.WithoutNodes); err != nil {
			return forecastOutcome{err: err}
		}
		return forecastOutcome{answer: fit.Forecast(snap, read, question)}
	}
	return &Forecast{snap: snap, question: question, outcome: inBackground(answer)}
}

// Await returns the answer. If that takes longer than patience, it returns one that has only the sums of requests.
// It fails if the question's WithoutNodes selects no node, or if ctx ends while a dry run waits.
func (f *Forecast) Await(ctx context.Context, patience time.Duration) (*fit.Answer, error) {
	outcome, isDone := f.outcome.await(ctx, patience)
	switch {
	case patience == UntilDone && ctx.Err() != nil:
		return nil, ctx.Err()
	case isDone:
		return outcome.answer, outcome.err
	}
	return fit.Forecast(f.snap, notReadInTime(patience), f.question), nil
}

// background is the result of a function that runs in a goroutine.
type background[T any] struct {
	done   chan struct{}
	result T
}

func inBackground[T any](work func() T) *background[T] {
	b := &background[T]{done: make(chan struct{})}
	go func() {
		defer utilruntime.HandleCrash()
		b.result = work()
		close(b.done)
	}()
	return b
}

// await returns the result, unless patience runs out or ctx ends first.
func (b *background[T]) await(ctx context.Context, patience time.Duration) (result T, isDone bool) {
	if !awaitClosed(ctx, b.done, patience) {
		return result, false
	}
	return b.result, true
}

// awaitClosed reports whether a channel is closed before patience runs out or ctx ends.
func awaitClosed(ctx context.Context, channel <-chan struct{}, patience time.Duration) bool {
	select {
	case <-channel:
		return true
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return false
}
