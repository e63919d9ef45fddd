// Package tui is the screen of "kubectl servicescale watch": workloads worst
// first, their sizes over time, who writes them, and the intents in force.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/ui/screen"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Options say what to show, and where. Set exactly one of Clusters, Snapshot and Replay.
type Options struct {
	// Clusters are watched live, each with what to cover in it. Their contexts must differ.
	Clusters map[*snapshot.Cluster]snapshot.Options
	// Snapshot is shown as it stands, such as one from snapshot.LoadFiles.
	Snapshot *snapshot.Snapshot
	// Replay is a recording to play.
	Replay io.Reader

	// Since is how much of the Clusters' past to begin with; by default an hour.
	Since time.Duration

	// Record, if set, receives a recording. It cannot go with Replay.
	Record io.Writer
	// ReadOnly takes away the keys that write to a cluster.
	ReadOnly bool
	// Notes stay on the screen, and say what it may be missing and why.
	Notes []string

	// In and Out are the terminal; by default the process's own.
	In  io.Reader
	Out io.Writer
}

// Run takes over the terminal until the user quits or ctx ends, and then
// restores it. It handles no signal. It returns an error at once if no cluster can
// be read, and at the end if any cluster is then out of reach.
//
// Credential plugins may prompt before the screen opens, and get no standard input
// while it is open. A goroutine that defers apimachinery's runtime.HandleCrash, as
// those of this module and of client-go do, restores the terminal if it panics.
func Run(ctx context.Context, opts Options) error {
	if err := opts.check(); err != nil {
		return err
	}
	terminal := screen.Terminal{In: opts.In, Out: opts.Out, Notes: opts.Notes}
	if opts.Replay != nil {
		player, err := screen.NewPlayer(ctx, opts.Replay)
		if err != nil {
			return err
		}
		return terminal.Replay(ctx, player)
	}
	session := &live.Session{
		Clusters: opts.Clusters,
		Files:    opts.Snapshot,
		Record:   opts.Record,
		Window:   cmp.Or(opts.Since, past.DefaultWindow),
	}
	return terminal.Watch(ctx, session, opts.ReadOnly)
}

func (o *Options) check() error {
	if o.countSources() != 1 {
		return errors.New("set exactly one of Clusters, Snapshot and Replay")
	}
	if o.Replay != nil && o.Record != nil {
		return errors.New("a replay cannot be recorded; copy the recording")
	}
	return o.checkContextsDiffer()
}

func (o *Options) countSources() int {
	sources := 0
	for _, isSet := range []bool{len(o.Clusters) > 0, o.Snapshot != nil, o.Replay != nil} {
		if isSet {
			sources++
		}
	}
	return sources
}

// checkContextsDiffer fails if two clusters have one context, since an action finds its cluster by that name.
func (o *Options) checkContextsDiffer() error {
	seen := map[string]bool{}
	for client := range o.Clusters {
		name := client.Origin().Context
		if seen[name] {
			return fmt.Errorf("two clusters have the context %q; give each its own in ClusterOptions", name)
		}
		seen[name] = true
	}
	return nil
}
