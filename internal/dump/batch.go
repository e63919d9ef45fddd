package dump

import (
	"errors"
	"runtime"
	"slices"
)

// A batch of items is large enough to repay a parser and a goroutine, and small
// enough that its parse tree, some thirty times its size, does not matter.
const (
	batchSize  = 32 << 10
	maxBatches = 4
)

// batchQueue converts batches of items on a few goroutines, and delivers them in order.
type batchQueue struct {
	r       *reader
	add     func(value) error
	running []*batch
	next    fragment
	kyaml   bool // batches need brackets of their own

	line               int // of the next line to be added
	itemLine, itemSize int
}

type batch struct {
	line int
	done chan struct{}
	json []byte
	err  error
}

// startItem marks the boundary between items, where a batch may end.
func (q *batchQueue) startItem() error {
	q.itemLine, q.itemSize = q.line, 0
	size := len(q.next.text)
	if size < batchSize {
		return nil
	}
	q.launch()
	if size > MaxWholeDocument {
		return q.deliver(0) // Huge items take turns, to bound memory.
	}
	return q.deliver(min(runtime.GOMAXPROCS(0), maxBatches))
}

func (q *batchQueue) addLine(line []byte, startsItem bool) error {
	if startsItem {
		if err := q.startItem(); err != nil {
			return err
		}
	}
	if q.kyaml && len(q.next.text) == 0 {
		line = []byte("[{\n")
	}
	if q.itemSize += len(line); q.itemSize > MaxObjectSize {
		return at(q.itemLine, errTooLarge)
	}
	q.next.text = append(q.next.text, line...)
	q.line++
	return nil
}

func (q *batchQueue) launch() {
	if q.kyaml {
		q.next.text = append(q.next.text, "}]"...)
	}
	f, b := q.next, &batch{line: q.next.line, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.json, b.err = f.toJSON()
	}()
	q.running = append(q.running, b)
	q.next = fragment{text: make([]byte, 0, 2*batchSize), line: q.line, split: true}
}

// deliver hands over the oldest batches until at most keep remain.
func (q *batchQueue) deliver(keep int) error {
	for len(q.running) > keep {
		b := q.running[0]
		q.running = slices.Delete(q.running, 0, 1)
		<-b.done
		if b.err != nil {
			return b.err
		}
		gap := spanOf(b.json, whitespace)
		if !hasPrefix(b.json[gap:], "[") {
			return at(b.line, errors.New("expected a sequence of items"))
		}
		if err := q.r.eachElement(b.json[gap:], b.line+gap, q.add); err != nil {
			return err
		}
	}
	return nil
}

func (q *batchQueue) flush() error {
	q.launch()
	return q.deliver(0)
}

// abandon waits, so that no conversion outlives the reading.
func (q *batchQueue) abandon() {
	for _, b := range q.running {
		<-b.done
	}
}
