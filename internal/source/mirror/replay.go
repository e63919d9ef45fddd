package mirror

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

const (
	// maxReplayed bounds the versions kept of one query. The oldest go first.
	maxReplayed = 20_000
	// maxReplayWatches bounds the watches of one replay. It allows for a cache that moves on, and for watches that end early.
	maxReplayWatches = 8
	// maxReplayDelay bounds a replay's waits for Retry-After. It is the most that a starting watch cache asks for at once.
	maxReplayDelay = 30 * time.Second
)

// Version is an object as one write left it.
type Version struct {
	workload.Object
	// Type is empty for a version that was listed, so that the write which made it is not known.
	Type watch.EventType
}

// Replay is the versions that the API server's watch cache still has for a query.
type Replay struct {
	// Versions are oldest first. They are all that were written after From.
	Versions []Version
	From     uint64
}

// tooOld matches the error in which the watch cache gives the oldest resourceVersion that it can start from.
var tooOld = regexp.MustCompile(`too old resource version: \d+ \((\d+)\)`)

// errNotKept means that the API server has no old versions to give.
var errNotKept = errors.New("the API server keeps none")

// ReplayUpTo returns the versions that the watch cache still has, up to the newest resourceVersion that
// is known to exist. The server never says that it has sent all. So with waitForDeletes it listens
// a second longer, for deletions that came after that version.
func ReplayUpTo(ctx context.Context, client *cluster.Client, query cluster.Query, newest uint64, waitForDeletes bool) (Replay, error) {
	r := &replayer{client: client, query: query, newest: newest, waitForDeletes: waitForDeletes}
	r.restartFrom(1)
	return r.run(ctx)
}

// replayer collects one Replay, over as many watches as that takes.
type replayer struct {
	client         *cluster.Client
	query          cluster.Query
	newest         uint64
	waitForDeletes bool

	replay Replay
	// position is the resourceVersion that the next watch starts from.
	position uint64
}

// run watches until the replay has reached the newest version. Whenever the
// server says that the position is too old, it starts again from a later one.
func (r *replayer) run(ctx context.Context) (Replay, error) {
	delayLeft := maxReplayDelay
	for earlierWatches := range maxReplayWatches {
		if r.canStopEarly() {
			return r.replay, nil
		}
		err := retryAsAsked(ctx, &delayLeft, func() error { return r.watch(ctx) })
		switch {
		case err == nil && r.hasReachedNewest():
			return r.replay, nil
		case cannotResume(err):
			oldest, isGiven := oldestInCache(err)
			if !isGiven {
				return Replay{}, errNotKept
			}
			r.restartFrom(aimAhead(r.position, oldest, earlierWatches))
		case err != nil || ctx.Err() != nil:
			return Replay{}, errors.Join(err, ctx.Err())
		}
	}
	return Replay{}, errors.New("the API server drops them faster than they can be read")
}

// restartFrom drops what was collected, and starts again after a resourceVersion.
func (r *replayer) restartFrom(sequence uint64) {
	r.replay = Replay{From: sequence}
	r.position = sequence
}

func (r *replayer) hasReachedNewest() bool { return r.position >= r.newest }

// canStopEarly reports whether the replay is complete without waiting for a watch to time out.
func (r *replayer) canStopEarly() bool { return r.hasReachedNewest() && !r.waitForDeletes }

// watch collects versions from the position on, for at most a second.
func (r *replayer) watch(ctx context.Context) error {
	events, err := r.client.Watch(ctx, r.query, strconv.FormatUint(r.position, 10), time.Second)
	if err != nil {
		return err
	}
	for event, err := range events {
		if err != nil {
			return err
		}
		r.position = event.Object.Metadata().Sequence()
		if event.Type != watch.Bookmark {
			r.replay.add(Version{Object: event.Object, Type: event.Type})
		}
		if r.canStopEarly() {
			break
		}
	}
	return nil
}

// add appends a version. If there are then more than maxReplayed, it drops the oldest quarter.
func (r *Replay) add(version Version) {
	r.Versions = append(r.Versions, version)
	if len(r.Versions) <= maxReplayed {
		return
	}
	const dropped = maxReplayed / 4
	r.From = r.Versions[dropped-1].Metadata().Sequence()
	r.Versions = slices.Delete(r.Versions, 0, dropped)
}

// oldestInCache returns the oldest resourceVersion that the watch cache can start from, if its error gives that.
func oldestInCache(err error) (sequence uint64, isGiven bool) {
	match := tooOld.FindStringSubmatch(err.Error())
	if match == nil {
		return 0, false
	}
	sequence, _ = strconv.ParseUint(match[1], 10, 64)
	return sequence, true
}

// aimAhead returns where to start again, after the cache refused a version and gave its oldest.
// The cache of a busy kind moves on with each round trip. So from the second refusal on, this aims
// past the oldest by as far as the cache has just moved, doubled for each further watch.
func aimAhead(refused, oldest uint64, earlierWatches int) uint64 {
	if earlierWatches == 0 || oldest <= refused {
		return oldest
	}
	moved := oldest - refused
	return oldest + moved<<(earlierWatches-1)
}

// retryAsAsked runs attempt again after each Retry-After, and takes the waits from delayLeft.
// It returns the server's error at once if a wait would outlast that or ctx.
func retryAsAsked(ctx context.Context, delayLeft *time.Duration, attempt func() error) error {
	for {
		err := attempt()
		delay := cluster.RetryAfter(err)
		deadline, hasDeadline := ctx.Deadline()
		outlastsContext := hasDeadline && delay >= time.Until(deadline)
		if delay == 0 || delay > *delayLeft || outlastsContext {
			return err
		}
		*delayLeft -= delay
		if !cluster.Sleep(ctx, delay) {
			return err
		}
	}
}
