package cluster

import (
	"bytes"
	"io"
	"os"
	"sync/atomic"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// flushMark follows a plugin's output down the pipe. A terminal would ignore it.
var flushMark = []byte{0}

// relay passes on a credential plugin's standard error. Its methods do nothing on nil.
type relay struct {
	pipe      *os.File
	hasOutput atomic.Bool
	flushed   chan struct{}
}

// relayDuring calls create, which makes an Authenticator. That keeps the os.Stderr of
// the moment, and has no other way to be given one. The relay is nil without RelayTo.
func (t *SharedTerminal) relayDuring(create func() error) (*relay, error) {
	to := t.relayTo.Load()
	if to == nil {
		return nil, create()
	}
	from, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{pipe: pipe, flushed: make(chan struct{}, 1)}
	go func() {
		defer utilruntime.HandleCrash()
		defer from.Close()
		r.copy(*to, from)
	}()
	stderr := os.Stderr
	os.Stderr = pipe
	err = create()
	if os.Stderr = stderr; err != nil {
		r.close()
	}
	return r, err
}

func (r *relay) copy(to io.Writer, from io.Reader) {
	for buffer := make([]byte, 1024); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		output := bytes.ReplaceAll(buffer[:n], flushMark, nil)
		if len(output) > 0 {
			r.hasOutput.Store(true)
			_, _ = to.Write(output)
		}
		if len(output) < n {
			select {
			case r.flushed <- struct{}{}:
			default:
			}
		}
	}
}

// flush keeps a plugin's last words before the error that follows them.
func (r *relay) flush() {
	if r == nil {
		return
	}
	if _, err := r.pipe.Write(flushMark); err == nil {
		<-r.flushed
	}
}

func (r *relay) reset() {
	if r != nil {
		r.hasOutput.Store(false)
	}
}

func (r *relay) close() {
	if r != nil {
		_ = r.pipe.Close()
	}
}
