package cli

import (
	"context"
	"io"
	"sync"
	"time"
)

// outputQueue writes in the background, so that a reader who has stopped, such as a
// pager, holds up nothing until the queue is full.
type outputQueue struct {
	out   io.Writer
	limit int
	// describe gives the text that is written in place of those that were dropped.
	describe func(dropped) string
	// onError is called once, after which nothing more is written.
	onError func()

	mutex sync.Mutex
	// pending includes the text being written. changed is closed and replaced when one is done.
	pending []string
	size    int
	changed chan struct{}
	err     error
	dropped dropped
}

// dropped is an unbroken run of texts that found the queue full.
type dropped struct {
	count       int
	first, last time.Time
}

func newOutputQueue(out io.Writer, describe func(dropped) string, onError func()) *outputQueue {
	const limit = 1 << 20
	return &outputQueue{out: out, limit: limit, describe: describe, onError: onError, changed: make(chan struct{})}
}

// put waits for room. Once ctx has ended it goes over the limit instead.
func (q *outputQueue) put(ctx context.Context, text string) {
	q.await(ctx, func() bool { return q.size < q.limit })
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.push(text)
}

// offer drops text if the queue is full, and all further texts until it has emptied.
func (q *outputQueue) offer(text string, at time.Time) (beganDropping bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	d := &q.dropped
	if d.count == 0 && q.size < q.limit {
		q.push(text)
		return false
	}
	if d.count, d.last = d.count+1, at; d.count == 1 {
		d.first = at
	}
	return d.count == 1
}

func (q *outputQueue) push(text string) {
	if q.err != nil {
		return
	}
	q.pending, q.size = append(q.pending, text), q.size+len(text)
	if len(q.pending) == 1 {
		go q.writeAll(text)
	}
}

// writeAll writes one text at a time, so that a pipe is not left with half a line.
func (q *outputQueue) writeAll(text string) {
	for more := true; more; {
		_, err := io.WriteString(q.out, text)
		if text, more = q.next(err); err != nil {
			q.onError()
		}
	}
}

func (q *outputQueue) next(err error) (text string, more bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	close(q.changed)
	q.changed = make(chan struct{})
	q.size, q.pending = q.size-len(q.pending[0]), q.pending[1:]
	switch {
	case err != nil:
		q.err, q.pending, q.size, q.dropped = err, nil, 0, dropped{}
		return "", false
	case len(q.pending) > 0:
	case q.dropped.count > 0:
		text = q.describe(q.dropped)
		q.pending, q.size, q.dropped = []string{text}, len(text), dropped{}
	default:
		return "", false
	}
	return q.pending[0], true
}

func (q *outputQueue) await(ctx context.Context, done func() bool) {
	for ctx.Err() == nil {
		q.mutex.Lock()
		isDone, changed := done(), q.changed
		q.mutex.Unlock()
		if isDone {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// drain waits until all is written, but only for a moment once ctx has ended.
func (q *outputQueue) drain(ctx context.Context) (unwritten int, err error) {
	isEmpty := func() bool { return len(q.pending) == 0 }
	q.await(ctx, isEmpty)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	q.await(grace, isEmpty)
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.pending) + q.dropped.count, q.err
}
