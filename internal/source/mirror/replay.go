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
	// maxReplayWatches allows for a cache that moves on, and for watches that end early.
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

// tooOld is how the watch cache gives the oldest resourceVersion that it can start from.
var tooOld = regexp.MustCompile(`too old resource version: \d+ \((\d+)\)`)

// ErrNotKept means that the API server has no old versions to give.
var ErrNotKept = errors.New("the API server keeps none")

// ReplayUpTo returns the versions up to the newest that is known to exist. The server
// never says that it has sent all, so with lingers it listens a second longer, for deletions.
func ReplayUpTo(ctx context.Context, client *cluster.Client, q cluster.Query, newest uint64, lingers bool) (Replay, error) {
	r := Replay{From: 1}
	delayLeft := maxReplayDelay
	for position, watches := r.From, 0; watches < maxReplayWatches; watches++ {
		if position >= newest && !lingers {
			return r, nil
		}
		isDone := func() bool { return position >= newest && !lingers }
		err := retryAsAsked(ctx, &delayLeft, func() error { return r.receive(ctx, client, q, &position, isDone) })
		switch {
		case err == nil && position >= newest:
			return r, nil
		case err == nil && ctx.Err() == nil:
			continue
		case !cannotResume(err):
			return Replay{}, errors.Join(err, ctx.Err())
		}
		oldest := tooOld.FindStringSubmatch(err.Error())
		if oldest == nil {
			return Replay{}, ErrNotKept
		}
		start, _ := strconv.ParseUint(oldest[1], 10, 64)
		if watches > 0 && start > position {
			// The cache of a busy kind moves on with each round trip, so aim ahead of it.
			start += (start - position) << (watches - 1)
		}
		r, position = Replay{From: start}, start
	}
	return Replay{}, errors.New("the API server drops them faster than they can be read")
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

func (r *Replay) receive(ctx context.Context, client *cluster.Client, q cluster.Query, position *uint64, isDone func() bool) error {
	events, err := client.Watch(ctx, q, strconv.FormatUint(*position, 10), time.Second)
	if err != nil {
		return err
	}
	for event, err := range events {
		if err != nil {
			return err
		}
		*position = event.Object.Metadata().Sequence()
		if event.Type != watch.Bookmark {
			r.Versions = append(r.Versions, Version{event.Object, event.Type})
		}
		if dropped := maxReplayed / 4; len(r.Versions) > maxReplayed {
			r.From, r.Versions = r.Versions[dropped-1].Metadata().Sequence(), slices.Delete(r.Versions, 0, dropped)
		}
		if isDone() {
			break
		}
	}
	return nil
}

// ListAt returns what a query matched at a resourceVersion, which etcd keeps for five to ten minutes.
func ListAt(ctx context.Context, client *cluster.Client, q cluster.Query, sequence uint64) ([]Version, error) {
	q.At = strconv.FormatUint(sequence, 10)
	list, err := client.List(ctx, q)
	if cannotResume(err) {
		return nil, ErrNotKept
	}
	versions := make([]Version, len(list.Objects))
	for i, object := range list.Objects {
		versions[i].Object = object
	}
	return versions, err
}

// WalkBack returns, oldest first, the versions of an object before the one given, with a
// request for each. It ends at a version that isEnough. isFirst reports that it reached the creation.
func WalkBack(ctx context.Context, client *cluster.Client, from workload.Object, limit int, isEnough func(workload.Object) bool) (earlier []Version, isFirst bool) {
	meta := from.Metadata()
	q := cluster.Named(workload.KindOf(meta.Ref), meta.Namespace, meta.Name)
	for len(earlier) < limit && !isEnough(from) && from.Metadata().Sequence() > 1 {
		listed, err := ListAt(ctx, client, q, from.Metadata().Sequence()-1)
		if isFirst = err == nil && len(listed) == 0; len(listed) == 0 {
			break
		}
		earlier, from = append(earlier, listed[0]), listed[0].Object
	}
	slices.Reverse(earlier)
	return earlier, isFirst
}
