package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
)

// The exit codes follow kubectl diff.
const (
	exitDone  = 0
	exitNo    = 1
	exitError = 2
)

// Errors that end a command whose output has already said why.
var (
	errAnswerIsNo = errors.New("the answer is no")
	errReported   = errors.New("something failed")
	// errWatchFailed is errReported for a command that an interrupt ends in good order.
	errWatchFailed = errors.New("the watch was not whole")
)

// shutsDownGracefully marks, in its annotations, a command that is waited for after
// an interrupt, for as long as the value says.
const shutsDownGracefully = "servicescale.dev/graceful"

// grace is how long anything else is waited for. A prompt, a discovery client or a
// write to a full pipe may be blocked where no context reaches.
const grace = time.Second

func execute(ctx context.Context, root *cobra.Command) error {
	graceful := make(chan time.Duration, 1)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if limit, err := time.ParseDuration(cmd.Annotations[shutsDownGracefully]); err == nil {
			graceful <- limit
		}
		return checkLine(cmd, args)
	}
	result := make(chan error, 1)
	go func() { result <- root.ExecuteContext(ctx) }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	for timeout := time.After(grace); ; {
		select {
		case err := <-result:
			return err
		case limit := <-graceful:
			timeout = time.After(limit)
		case <-timeout:
			return ctx.Err()
		}
	}
}

// exit prints err and returns the exit code. After an interrupt it does not wait for
// a standard error that nobody reads.
func (a *app) exit(ctx context.Context, err error) int {
	if err == nil {
		return exitDone
	}
	code := make(chan int, 1)
	go func() { code <- a.exitCode(ctx, err) }()
	select {
	case c := <-code:
		return c
	case <-ctx.Done():
	}
	select {
	case c := <-code:
		return c
	case <-time.After(grace):
		return exitError
	}
}

func (a *app) exitCode(ctx context.Context, err error) int {
	switch {
	case errors.Is(err, errWatchFailed):
	case ctx.Err() != nil:
		a.printError(errors.New("interrupted; it is safe to run the command again"))
	case errors.Is(err, errAnswerIsNo):
		return exitNo
	case !errors.Is(err, errReported):
		a.printError(err)
	}
	return exitError
}

// outcome is how a command that has printed all it has to say ends.
func (a *app) outcome(answerIsNo bool) error {
	switch {
	case a.hasReportedError():
		return errReported
	case answerIsNo:
		return errAnswerIsNo
	}
	return nil
}
