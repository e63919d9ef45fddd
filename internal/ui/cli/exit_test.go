package cli

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestExitCodes(t *testing.T) {
	for name, tc := range map[string]struct {
		err           error
		isInterrupted bool
		wantCode      int
		wantsMessage  bool
	}{
		"done":                       {wantCode: exitDone},
		"ended well by an interrupt": {isInterrupted: true, wantCode: exitDone},
		"the answer is no":           {err: fmt.Errorf("wrapped: %w", errAnswerIsNo), wantCode: exitNo},
		"an error":                   {err: errors.New("broken"), wantCode: exitError, wantsMessage: true},
		"an error already reported":  {err: errReported, wantCode: exitError},
		"an interrupt is not a no":   {err: errAnswerIsNo, isInterrupted: true, wantCode: exitError, wantsMessage: true},
		"the end of a partial watch": {err: errWatchFailed, isInterrupted: true, wantCode: exitError},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			if tc.isInterrupted {
				interrupt()
			}
			streams, _, _, errOut := genericiooptions.NewTestIOStreams()
			a := newApp(streams, time.Now)
			// exit would give up on a slow machine after an interrupt, so a failure is printed directly.
			exit := a.printFailure
			if tc.err == nil {
				exit = a.exit
			}
			code := exit(ctx, tc.err)
			if hasMessage := errOut.Len() > 0; code != tc.wantCode || hasMessage != tc.wantsMessage {
				t.Errorf("got exit code %d and %q, want %d and a message: %t", code, errOut, tc.wantCode, tc.wantsMessage)
			}
		})
	}
}
