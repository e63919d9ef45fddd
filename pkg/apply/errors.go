package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// Errors that a Change's Err may wrap.
var (
	ErrNotInstalled = errors.New("the ServiceScale CRD is not installed")
	ErrNotAdopted   = errors.New("it has no ServiceScale")
)

// deniedError means that this user may not read or write the target, though the controller may.
type deniedError struct{ error }

func (e deniedError) Unwrap() error { return e.error }

func isDenied(err error) bool {
	_, denied := errors.AsType[deniedError](err)
	return denied
}

// ignoreDenial returns err, or nil if it is a deniedError.
func ignoreDenial(err error) error {
	if isDenied(err) {
		return nil
	}
	return err
}

// explainRead turns the Forbidden of a read into a deniedError, and returns other errors as they are.
func explainRead(err error) error {
	if apierrors.IsForbidden(err) {
		return deniedError{err}
	}
	return err
}

// olderReadError is the conflict for a read that gave an earlier generation of the target than the snapshot has.
type olderReadError struct{ conflict error }

func (e olderReadError) Unwrap() error { return e.conflict }

func (olderReadError) Error() string {
	return "the server shows an older version of it than before, as after a restore of etcd"
}

// rejectedError is a write of the target that admission rejected or changed.
type rejectedError struct {
	error
	// plan is the decision that the write was carrying out.
	plan *plan.Plan
	// stored is the target if admission changed its count.
	stored *workload.Workload
}

func (e *rejectedError) Unwrap() error { return e.error }

// isGone reports whether err says that an object, or its whole kind, does not exist.
func isGone(err error) bool {
	return apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed)
}

// sentPatch describes a patch, so that its failure can be explained.
type sentPatch struct {
	ref         workload.Ref
	subresource string
	// plan is set if a rejection by admission is to go in the ServiceScale's status.
	// content then names what was sent, such as "3 replicas".
	plan    *plan.Plan
	content string
}

// explainWrite turns the error of a patch into a deniedError, a rejectedError, a
// conflict if the object is gone, or else an error that names the object. nil stays nil.
// Admission can answer Forbidden too, so the server is then asked whether the user has the right.
func (op *operation) explainWrite(ctx context.Context, sent sentPatch, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err) && op.client.IsDeniedPatch(ctx, sent.ref, sent.subresource):
		return deniedError{err}
	case cluster.IsRejection(err) && sent.plan != nil:
		rejected := fmt.Errorf("the cluster rejected %s for %s: %w", sent.content, sent.ref, err)
		return &rejectedError{error: rejected, plan: sent.plan}
	case apierrors.IsNotFound(err):
		return cluster.Changed(sent.ref)
	}
	return fmt.Errorf("cannot write %s: %w", sent.ref, err)
}

// withNextStep adds advice to an error that is about to end an operation, where there is any to give.
func (op *operation) withNextStep(err error) error {
	_, isOlderRead := errors.AsType[olderReadError](err)
	switch {
	case isOlderRead:
		return fmt.Errorf("%w; run the command again", err)
	case apierrors.IsConflict(err) && !cluster.IsRejection(err):
		return fmt.Errorf("it kept changing while it was being scaled (%w); see who else writes it with: %s", err, op.command("explain"))
	case errors.Is(err, cluster.ErrNotServed):
		return op.notInstalled()
	}
	return err
}

func (op *operation) notInstalled() error {
	return fmt.Errorf("%w; install it with: %s", ErrNotInstalled, op.view.Origin().Command("", "servicescale", "install"))
}

func (op *operation) notAdopted() error {
	return fmt.Errorf("%w; adopt it first; to preview that, run: %s", ErrNotAdopted, op.command("adopt"))
}
