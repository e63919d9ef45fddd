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
	// maxReplayDelay bounds a replay's waits for Retry-After. It is the most that a starting watch cache puts in one Retry-After.
	maxReplayDelay = 30 * time.Second
)

// Version is an object as one write left it.
type Version struct {
	workload.Object
	// Type is that of the watch event. It is empty for a version from a list, which does not say what kind of write made it.
	Type watch.EventType
}

// Replay is the versions that the API server's watch cache still has for a query.
type Replay struct {
	// Versions are oldest first.
	Versions []Version
	// From is the resourceVersion after which Versions has every write.
	From uint64
}

// tooOld matches the error in which the watch cache gives the oldest resourceVersion that it can start from.
var tooOld = regexp.MustCompile(`too old resource version: \d+ \((\d+)\)`)

// errNoOldVersions means that the API server cannot go back to the resourceVersion that was requested.
var errNoOldVersions = errors.New("the API server keeps none")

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
		err := honorRetryAfter(ctx, &delayLeft, func() error { return r.watch(ctx) })
		switch {
		case err == nil && r.hasReachedNewest():
			return r.replay, nil
		case isVersionUnavailable(err):
			oldest, isGiven := oldestInCache(err)
			if !isGiven {
				return Replay{}, errNoOldVersions
			}
			r.restartFrom(restartVersion(r.position, oldest, earlierWatches))
		case err != nil || ctx.Err() != nil:
			return Replay{}, errors.Join(err, ctx.Err())
		default:
			// The watch timed out before the newest version, so the next one goes on from the same position.
		}
	}
	return Replay{}, errors.New("the API server drops them faster than they can be read")
}

// restartFrom drops what was collected, and starts again after a resourceVersion.
func (r *replayer) restartFrom(resourceVersion uint64) {
	r.replay = Replay{From: resourceVersion}
	r.position = resourceVersion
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
		r.position = event.Object.Metadata().ResourceVersionNumber()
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
	r.From = r.Versions[dropped-1].Metadata().ResourceVersionNumber()
	r.Versions = slices.Delete(r.Versions, 0, dropped)
}

// oldestInCache returns the oldest resourceVersion that the watch cache can start from, if its error gives that.
func oldestInCache(err error) (resourceVersion uint64, isGiven bool) {
	match := tooOld.FindStringSubmatch(err.Error())
	if match == nil {
		return 0, false
	}
	resourceVersion, _ = strconv.ParseUint(match[1], 10, 64)
	return resourceVersion, true
}

// restartVersion returns where to start again, after the cache refused a version and gave its oldest.
// The cache of a busy kind moves on with each round trip. So from the second refusal on, this aims
// past the oldest by as far as the cache has just moved, doubled for each further watch.
func restartVersion(refused, oldest uint64, earlierWatches int) uint64 {
	if earlierWatches == 0 || oldest <= refused {
		return oldest
	}
	moved := oldest - refused
	return oldest + moved<<(earlierWatches-1)
}

// honorRetryAfter runs attempt, and runs it again after each Retry-After. It subtracts each wait from
// delayLeft, and returns the server's error at once if a wait would outlast delayLeft or ctx.
func honorRetryAfter(ctx context.Context, delayLeft *time.Duration, attempt func() error) error {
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
