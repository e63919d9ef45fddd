package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

// shutsDownGracefully is an annotation of a command. Its value is how long the command is
// waited for after an interrupt, such as "10s".
const shutsDownGracefully = "servicescale.dev/graceful"

// grace is how long any other command is waited for after an interrupt. A prompt, a discovery
// client or a write to a full pipe may be blocked where no context reaches.
const grace = time.Second

// execute runs the command line. After an interrupt it gives the command a limited time to end.
func execute(ctx context.Context, root *cobra.Command) error {
	// Which command runs is known only once cobra has parsed the line, which may be after the interrupt.
	ownGrace := make(chan time.Duration, 1)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		limit, err := time.ParseDuration(cmd.Annotations[shutsDownGracefully])
		if err == nil {
			ownGrace <- limit
		}
		return checkCommandLine(cmd, args)
	}
	result := make(chan error, 1)
	go func() { result <- root.ExecuteContext(ctx) }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}

	timeout := time.After(grace)
	for {
		select {
		case err := <-result:
			return err
		case limit := <-ownGrace:
			timeout = time.After(limit)
		case <-timeout:
			return ctx.Err()
		}
	}
}
