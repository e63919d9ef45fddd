//go:build unix

package watch_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// fullPipe returns a pipe with no room left, as a pager leaves it. It holds empty lines.
func fullPipe(t *testing.T) (r, w *os.File) {
	var ends [2]int
	syscall.ForkLock.RLock()
	err := syscall.Pipe(ends[:])
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	syscall.ForkLock.RUnlock()
	rig.Check(t, errors.Join(err, syscall.SetNonblock(ends[1], true)))
	for err == nil {
		_, err = syscall.Write(ends[1], []byte("\n"))
	}
	rig.Check(t, syscall.SetNonblock(ends[1], false))
	r = os.NewFile(uintptr(ends[0]), "pipe")
	w = os.NewFile(uintptr(ends[1]), "pipe")
	t.Cleanup(func() {
		_ = r.Close()
		_ = w.Close()
	})
	return r, w
}

func awaitInFile(t *testing.T, path, text string) (content string) {
	t.Helper()
	rig.Eventually(t, func() error {
		data, err := os.ReadFile(path)
		content = string(data)
		if err == nil && !strings.Contains(content, text) {
			return fmt.Errorf("no %q in %s", text, path)
		}
		return err
	})
	return content
}

func logFile(t *testing.T) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	rig.Check(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func terminate(t *testing.T, cmd *exec.Cmd, wantExit int) {
	t.Helper()
	rig.Check(t, cmd.Process.Signal(syscall.SIGTERM))
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	err := rig.Receive(t, ended)
	if cmd.ProcessState.ExitCode() != wantExit {
		t.Errorf("it ended with %v, want exit code %d", err, wantExit)
	}
}

func TestTheRecordingGoesOnWhileOutputStalls(t *testing.T) {
	t.Parallel()
	for _, stalled := range []string{"stdout", "stderr", "both"} {
		t.Run(stalled, func(t *testing.T) {
			t.Parallel()
			ns := plane.Namespace(t)
			createIdle(ns, "web")
			recording := filepath.Join(t.TempDir(), "watch.jsonl")
			log := logFile(t)
			cmd := ns.Command("watch", "--record", recording)
			wantExit := 2
			_, pipe := fullPipe(t)
			cmd.Stdout, cmd.Stderr = pipe, pipe
			switch stalled {
			case "stdout":
				cmd.Stderr = log
			case "stderr":
				cmd.Stdout, wantExit = log, 0
			}
			rig.Check(t, cmd.Start())
			awaitInFile(t, recording, `"status":"Live"`)
			for n := 2; n <= 4; n++ {
				resize(ns, "web", n)
			}
			awaitInFile(t, recording, `"to":4`)
			terminate(t, cmd, wantExit)
			want(t, writes(t, awaitInFile(t, recording, `"type":"End"`)), "web 1->2 Recorded test", "web 2->3 Recorded test", "web 3->4 Recorded test")
			switch stalled {
			case "stdout":
				lines := strings.Count(ns.Run("watch", "--replay", recording).WantExit(0).Stdout, "\n")
				awaitInFile(t, log.Name(), fmt.Sprintf("error: standard output is not being read, so left out %d lines; see them with: kubectl servicescale watch --replay ", lines))
			case "stderr":
				awaitInFile(t, log.Name(), "3 -> 4")
			}
		})
	}
}

func TestLinesThatDoNotFitAreCountedInAGap(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 1)
	ns.Run("adopt", "web").WantExit(0)
	recording := filepath.Join(t.TempDir(), "watch.jsonl")
	log := logFile(t)
	cmd := ns.Command("watch", "-o", "json", "--record", recording)
	stdout, pipe := fullPipe(t)
	cmd.Stdout, cmd.Stderr = pipe, log
	rig.Check(t, cmd.Start())
	awaitInFile(t, log.Name(), "Watching ")

	// Each round changes many intents at once, and each of those is a long line.
	const intents = 16
	rounds := 0
	change := func() {
		var all []string
		for i := range intents {
			all = append(all, fmt.Sprintf(`"i%d":{"atMost":%d,"reason":%q}`, i, 10+rounds, strings.Repeat("x", 1000)))
		}
		ns.Patch("servicescale/web", `{"spec":{"intents":{`+strings.Join(all, ",")+`}}}`)
		rounds++
	}
	// That is about twice what the queue holds.
	for range 60 {
		change()
	}
	awaitInFile(t, recording, fmt.Sprintf(`"name":"i9","atMost":%d`, 9+rounds))
	awaitInFile(t, log.Name(), "Warning: standard output is not being read")

	printed := 0
	gaps := make(chan string, 1)
	go func() {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if strings.Contains(lines.Text(), `"type":"Gap"`) {
				gaps <- lines.Text()
				return
			} else if lines.Text() != "" {
				printed++
			}
		}
	}()
	gap := entriesOf(t, rig.Receive(t, gaps), history.TypeGap)[0]
	terminate(t, cmd, 0)
	leftOut, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(gap.Message))
	replayed := ns.Run("watch", "-o", "json", "--replay", recording).WantExit(0).Stdout
	if got := len(entriesOf(t, replayed, history.TypeIntent)); got != rounds*intents {
		t.Errorf("%d of %d changes were recorded", got, rounds*intents)
	}
	recorded := 0
	for _, kind := range []history.Type{history.TypeIntent, history.TypeFinding, history.TypeScaled} {
		for _, e := range entriesOf(t, replayed, kind) {
			if !e.Time.After(gap.Time.Time) {
				recorded++
			}
		}
	}
	if printed+leftOut != recorded || leftOut == 0 {
		t.Errorf("%d lines printed and %d left out, of %d recorded by then: %s", printed, leftOut, recorded, gap.Message)
	}
}

func TestAStalledWatchWithoutARecordingObeysSIGTERM(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	for _, args := range [][]string{{"watch"}, {"watch", "--replay", "../../examples/incident.jsonl"}} {
		cmd := ns.Command(args...)
		log := logFile(t)
		_, cmd.Stdout = fullPipe(t)
		cmd.Stderr = log
		rig.Check(t, cmd.Start())
		awaitInFile(t, log.Name(), "Watching ")
		terminate(t, cmd, 2)
	}
}
