package cluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	maxConflicts = 25
	maxFailures  = 4
)

// Retry runs attempt again after a conflict or a transient failure. The attempt
// must read and decide afresh: resending a patch would write a stale decision.
func Retry(ctx context.Context, attempt func() error) error {
	backoff := wait.Backoff{Duration: 5 * time.Millisecond, Factor: 2, Jitter: 1, Steps: maxConflicts, Cap: 200 * time.Millisecond}
	var conflicts, failures int
	for {
		err := attempt()
		delay := backoff.Step()
		switch {
		case apierrors.IsConflict(err) && conflicts < maxConflicts:
			conflicts++
		case IsTransient(err) && failures < maxFailures:
			failures++
			delay += time.Duration(failures) * 50 * time.Millisecond
		default:
			return err
		}
		if !Sleep(ctx, delay) {
			return ctx.Err()
		}
	}
}

// RetryAfter returns how long the server has asked to be left alone, or 0. client-go waits
// that out for every request but a watch. It is bounded, so that one reply cannot end a watch for good.
func RetryAfter(err error) time.Duration {
	const longest = time.Minute
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return min(time.Duration(seconds)*time.Second, longest)
}

// Poll calls done, quickly at first, until it returns true or an error, or the
// timeout has passed, and reports whether done was satisfied. It leaves the server
// at least as long to rest as each call took. Unlike a deadline on ctx, the timeout
// never cuts a request short.
func Poll(ctx context.Context, timeout time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(timeout)
	delay := 10 * time.Millisecond
	for {
		began := time.Now()
		isDone, err := done()
		if isDone || err != nil {
			return isDone, err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return false, nil
		}
		pause := max(delay, time.Since(began))
		if !Sleep(ctx, min(pause, left)) {
			return false, ctx.Err()
		}
		delay = min(delay*3/2, time.Second)
	}
}

// Sleep waits for the duration or until ctx ends. It returns false if ctx has ended.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}

// Changed returns a Conflict error for an object that changed while it was being read, so that Retry starts again.
func Changed(ref workload.Ref) error {
	resource := schema.GroupResource{Group: ref.Group, Resource: ref.Kind}
	return apierrors.NewConflict(resource, ref.Name, errors.New("it changed while it was being read"))
}
