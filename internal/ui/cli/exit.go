package cli

import (
	"context"
	"errors"
	"time"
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
	// errWatchFailed means that something failed in a command whose normal end is an interrupt.
	// Unlike errReported, it adds no "interrupted" message.
	errWatchFailed = errors.New("the watch was not whole")
)

// exit prints err and returns the exit code. After an interrupt it does not wait long for
// a standard error that nobody reads.
func (a *app) exit(ctx context.Context, err error) int {
	if err == nil {
		return exitDone
	}
	printed := make(chan int, 1)
	go func() { printed <- a.printFailure(ctx, err) }()
	select {
	case code := <-printed:
		return code
	case <-ctx.Done():
	}
	select {
	case code := <-printed:
		return code
	case <-time.After(grace):
		return exitError
	}
}

// printFailure says why a command failed, unless the command has said so itself, and returns the exit code.
func (a *app) printFailure(ctx context.Context, err error) int {
	switch {
	case errors.Is(err, errWatchFailed):
		return exitError
	case ctx.Err() != nil:
		a.printError(errors.New("interrupted; it is safe to run the command again"))
		return exitError
	case errors.Is(err, errAnswerIsNo):
		return exitNo
	case errors.Is(err, errReported):
		return exitError
	default:
		a.printError(err)
		return exitError
	}
}

// outcome returns the error to end a command with, once it has printed all it has to say.
// An error that was reported along the way comes before the answer.
func (a *app) outcome(answerIsNo bool) error {
	switch {
	case a.hasReportedError():
		return errReported
	case answerIsNo:
		return errAnswerIsNo
	}
	return nil
}
