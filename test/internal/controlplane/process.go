package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	probeTimeout = 5 * time.Second
	probePeriod  = 200 * time.Millisecond
	logTailLines = 15
)

var errPortTaken = errors.New("its port was taken")

// process is a server that cannot outlive this program.
type process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

func startProcess(path, logPath string, args, env []string) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(path, args...)
	cmd.Stdout = log
	cmd.Stderr = log
	// Nothing is inherited, so no proxy or ETCD_ setting can redirect a server. A nil Env would inherit all.
	cmd.Env = append([]string{}, env...)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	reaper, err := startReaper(`kill -KILL "$1"`, strconv.Itoa(cmd.Process.Pid))
	p := &process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // await reports the state
		reaper.dismiss()
		close(p.exited)
	}()
	if err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

// kill ends the process, which may be nil, and waits for it.
func (p *process) kill() {
	if p == nil {
		return
	}
	_ = p.cmd.Process.Kill() // fails only if it has already ended
	<-p.exited
}

// await polls until probe succeeds, and gives up at once if the server exits.
func (p *process) await(ctx context.Context, probe func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	name := filepath.Base(p.cmd.Path)
	for {
		probeCtx, cancelProbe := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancelProbe()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			tail := p.logTail()
			if strings.Contains(tail, "address already in use") {
				return fmt.Errorf("%s: %w", name, errPortTaken)
			}
			return fmt.Errorf("%s ended (%s); its log ends:\n%s", name, p.cmd.ProcessState, tail)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w; its log ends:\n%s", name, err, p.logTail())
		case <-time.After(probePeriod):
		}
	}
}

func (p *process) logTail() string {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}

// reaper is a shell that cleans up if this program ends without dismissing it.
// It waits on a pipe that only this program holds open, so it also acts after
// a panic, a test timeout or SIGKILL, when no deferred call runs.
type reaper struct {
	cmd  *exec.Cmd
	pipe io.WriteCloser
	once sync.Once
}

// startReaper starts a reaper that cleans up with a shell script, which gets arg as $1.
func startReaper(script, arg string) (*reaper, error) {
	cmd := exec.Command("/bin/sh", "-c", "read -r dismissed || { "+script+"; }", "reaper", arg)
	detach(cmd)
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &reaper{cmd: cmd, pipe: pipe}, nil
}

// dismiss ends the reaper, which may be nil, without having it clean up.
func (r *reaper) dismiss() {
	if r == nil {
		return
	}
	r.once.Do(func() {
		// Either fails only if the shell is already gone.
		_, _ = io.WriteString(r.pipe, "\n")
		_ = r.cmd.Wait()
	})
}
