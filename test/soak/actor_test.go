package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// Only a process that may meet a hang gets the short timeout. On a busy machine
// it would stop most commands before their first write.
const (
	shortTimeout = 3 * time.Second
	longTimeout  = time.Minute
	// A command sends many requests in turn, and each may take up to its timeout.
	commandDeadline = 10 * longTimeout
)

// actor runs one process at a time through a proxy of its own, so that a fault
// knows whom to kill.
type actor struct {
	*trial
	user  *rig.User
	proxy *faultproxy.Proxy

	mu      sync.Mutex
	dice    dice
	stop    context.CancelFunc
	stale   *staleView
	mayHang atomic.Bool
}

func (r *trial) newActor() *actor {
	a := &actor{trial: r, dice: newDice(r.seed, uint64(len(r.actors))+2)}
	a.user, a.proxy = r.ns.Proxied()
	if r.skew != 0 {
		a.proxy.Hook(faultproxy.Any, faultproxy.SkewDate(r.skew))
		r.fired.add(skewedClock, 1)
	}
	a.proxy.Hook(faultproxy.Any, a.disturb)
	r.actors = append(r.actors, a)
	return a
}

func (a *actor) kill() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stop()
}

// exec returns the exit code, which is -1 after a kill.
func (a *actor) exec(ctx context.Context, line, stdin string, stdout, stderr io.Writer) int {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a.mu.Lock()
	a.stop, a.stale = stop, nil
	a.mu.Unlock()
	timeout := longTimeout
	a.mayHang.Store(a.strikes(hang, 5))
	if a.mayHang.Load() {
		timeout = shortTimeout
	}
	cmd := exec.CommandContext(ctx, a.binary, append(strings.Fields(line), "-n", a.ns.Name, "--request-timeout", timeout.String())...)
	cmd.Env = []string{"KUBECONFIG=" + a.user.Kubeconfig, "HOME=" + a.user.Home}
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	err := cmd.Run()
	if cmd.ProcessState == nil && ctx.Err() == nil {
		a.t.Errorf("cannot run %s: %v", line, err)
	}
	return cmd.ProcessState.ExitCode()
}

// control keeps a controller running, as a Deployment would, until ctx ends.
func (a *actor) control(ctx context.Context) {
	for ok := true; ok; ok = sleep(ctx, 200*time.Millisecond) {
		var log bytes.Buffer
		code := a.exec(ctx, "controller --heal=all --heal-interval=500ms", "", &log, &log)
		a.note("controller: exit %d\n%s", code, &log)
		a.checkForCrash("controller", log.String())
		// This saves waiting for the Lease to run out. If it fails, that is all that is lost.
		_ = a.deleteLeases(ctx)
	}
}

// change is the part of a ScaleChange that makes a promise.
type change struct {
	Target         struct{ Name string }
	To             *int32
	Generation     int64
	Outcome        string
	WorkflowStatus v1alpha1.WorkflowStatus
	Message        string
}

func (a *actor) perform(s step) {
	ctx, cancel := context.WithTimeout(a.t.Context(), commandDeadline)
	defer cancel()
	sleep(ctx, s.pause)
	command := history.Command{Line: s.line, Edits: slices.Clone(s.edits), Start: a.moment()}
	var stdout, stderr bytes.Buffer
	code := a.exec(ctx, s.line+" -o json", s.stdin, &stdout, &stderr)
	verb, _, _ := strings.Cut(s.line, " ")
	command.End = a.moment()
	command.Vouches = code == 0 && s.waits()
	command.FailedBack = code == 0 && verb == "failback"
	command.AllowsDataLoss = strings.Contains(s.line, allowDataLoss)
	command.Overwrites = strings.Contains(s.line, overwrite)
	command.Failed = code != 0
	if ctx.Err() != nil {
		a.t.Errorf("%q did not end in %s", s.line, commandDeadline)
	}
	a.checkForCrash(s.line, stderr.String())
	var list struct{ Items []change }
	if err := json.Unmarshal(stdout.Bytes(), &list); err != nil && code == 0 {
		a.t.Errorf("%q exited 0 and printed no list: %v", s.line, err)
	}
	for _, c := range list.Items {
		if c.WorkflowStatus == v1alpha1.WorkflowSucceeded || command.Vouches {
			command.Successes = append(command.Successes, history.Success{Target: c.Target.Name, Generation: c.Generation, Count: ptr.Deref(c.To, -1)})
		}
		claimsStoredCount := c.Outcome == "Scaled" || c.Outcome == "Unchanged" || strings.Contains(c.Message, "admission changed the count")
		if c.To != nil && claimsStoredCount {
			command.Reports = append(command.Reports, history.Report{Target: c.Target.Name, Count: *c.To})
		}
	}
	for i := range command.Edits {
		edit := &command.Edits[i]
		// A plan covers only the workloads that exist. Any other exit 0 covers all that was asked.
		edit.Acknowledged = code == 0 && verb != "failover" || slices.ContainsFunc(list.Items, func(c change) bool {
			return c.Target.Name == edit.Target && c.acknowledges()
		})
	}
	a.seen.add(fmt.Sprintf("%s exited %d", verb, code), 1)
	a.note("%d..%d %s: exit %d %s %s", command.Start.Revision, command.End.Revision, s.line, code, list.Items, &stderr)
	a.trial.mu.Lock()
	defer a.trial.mu.Unlock()
	a.commands = append(a.commands, command)
}

func (c change) String() string {
	return fmt.Sprintf("{%s to %d, generation %d: %s %s %s}", c.Target.Name, ptr.Deref(c.To, -1), c.Generation, c.Outcome, c.WorkflowStatus, c.Message)
}

func (c change) acknowledges() bool {
	return c.Outcome == "Scaled" || c.Outcome == "Unchanged" || c.Outcome == "Deferred" || strings.Contains(c.Message, " is saved")
}

// checkForCrash is needed because a panic exits with 2, as an error does.
func (a *actor) checkForCrash(line, stderr string) {
	if strings.Contains(stderr, "goroutine ") {
		a.t.Errorf("%q crashed:\n%s", line, stderr)
	}
}
