// Command kubectl-servicescale is the kubectl plugin "kubectl servicescale".
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // OIDC logins

	"github.com/servicescale/kubectl-servicescale/internal/ui/cli"
)

func main() {
	// A fleet's summaries stay alive while its pages turn to garbage, so the default
	// would double the peak. Waiting on the server hides the extra collections.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(35)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	// A hangup often comes twice, from the terminal and from the shell. nohup ignores it.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	os.Exit(cli.Run(ctx, os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}))
}
