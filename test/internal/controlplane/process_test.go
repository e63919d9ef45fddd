//go:build unix

package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestServerDiesWithItsParent(t *testing.T) {
	const fifoEnv = "CONTROLPLANE_TEST_FIFO"
	if fifo := os.Getenv(fifoEnv); fifo != "" {
		// The server says that it runs, and holds the pipe open for as long as it does.
		if _, err := startProcess("/bin/sh", fifo, []string{"-c", "echo up; exec /bin/sleep 300"}, nil); err != nil {
			t.Fatal(err)
		}
		fmt.Println("started")
		time.Sleep(startTimeout)
		return
	}

	fifo := filepath.Join(t.TempDir(), "log")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), fifoEnv+"="+fifo)
	stdout, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	log, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	for _, r := range []io.Reader{stdout, log} {
		if _, err := r.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()

	ended := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, log)
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Error("the server outlived its parent")
	}
}

func TestFailedServerShowsItsLog(t *testing.T) {
	p, err := startProcess("/bin/sh", filepath.Join(t.TempDir(), "log"), []string{"-c", "echo unknown flag; exit 3"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	err = p.await(t.Context(), func(context.Context) error { return errors.New("not yet") })
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "unknown flag") {
		t.Errorf("got error %v", err)
	}
}
