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

// shutsDownGracefully marks, in its annotations, a command that is waited for
// after an interrupt.
const shutsDownGracefully = "servicescale.dev/graceful"

// execute does not wait long for an interrupted command: a prompt, a credential
// plugin or a discovery client may be blocked where no context reaches.
func execute(ctx context.Context, root *cobra.Command) error {
	const grace = time.Second
	graceful := make(chan struct{})
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if _, ok := cmd.Annotations[shutsDownGracefully]; ok {
			close(graceful)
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
	select {
	case err := <-result:
		return err
	case <-graceful:
		return <-result
	case <-time.After(grace):
		return ctx.Err()
	}
}

func (a *app) exitCode(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return exitDone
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
