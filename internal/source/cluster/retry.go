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
	for conflicts, failures := 0, 0; ; {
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
	for delay := 10 * time.Millisecond; ; delay = min(delay*3/2, time.Second) {
		began := time.Now()
		if ok, err := done(); ok || err != nil {
			return ok, err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return false, nil
		}
		if !Sleep(ctx, min(max(delay, time.Since(began)), left)) {
			return false, ctx.Err()
		}
	}
}

// Sleep is false if ctx has ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// Changed is the conflict of a reader that saw an object change under it.
func Changed(ref workload.Ref) error {
	return apierrors.NewConflict(schema.GroupResource{Group: ref.Group, Resource: ref.Kind}, ref.Name, errors.New("it changed while it was being read"))
}
