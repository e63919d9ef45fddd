package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/servicescale/kubectl-servicescale/internal/source/login"
)

// ErrNotServed means that the cluster does not have a kind at all.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// ErrReplaced means that the object was deleted and made again under its name.
var ErrReplaced = errors.New("it was deleted and created again; run the command again to act on the new one")

// errBadServer stands for client-go's error, which quotes the address with any password in it.
var errBadServer = errors.New("cannot use the connection settings: server must be a URL or a host:port pair")

// UnreachableError means that no answer came. A write may have landed all the same.
type UnreachableError struct {
	Host string
	Err  error
}

func (e *UnreachableError) Error() string {
	if _, ok := errors.AsType[*login.Error](e.Err); ok {
		return e.Err.Error()
	}
	if silent, ok := errors.AsType[silenceError](e.Err); ok {
		suspect := "the network"
		if silent.isAlive {
			suspect = "its load"
		}
		return fmt.Sprintf("gave up on the cluster at %s: %v; check %s, or allow longer with --request-timeout", e.Host, e.Err, suspect)
	}
	return fmt.Sprintf("cannot reach the cluster at %s: %v; check the context and the network", e.Host, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// Explain words an error from a request to this cluster for the user.
func (c *Client) Explain(ctx context.Context, err error) error {
	_, isStatus := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case apierrors.IsUnauthorized(err) && c.login != nil:
		return fmt.Errorf("the cluster at %s did not accept your credentials from plugin %s (%w); log in again, and check with: %s",
			c.address(), c.login.Command(), err, c.login.CheckCommand())
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s did not accept your credentials (%w); log in again", c.address(), err)
	case isStatus:
		return err
	}
	return &UnreachableError{Host: c.address(), Err: networkCause(err)}
}

// networkCause strips the method, the URL and the addresses from the error of a request that got no answer.
func networkCause(err error) error {
	if silent, ok := errors.AsType[silenceError](err); ok {
		return silent
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

// IsClusterWide reports whether an error affects every request to the cluster, and not one object or kind: the cluster
// is unreachable, it rejects the credentials, or the context has ended. A later retry may still succeed.
func IsClusterWide(err error) bool {
	_, isUnreachable := errors.AsType[*UnreachableError](err)
	hasEnded := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return isUnreachable || hasEnded || apierrors.IsUnauthorized(err)
}

// IsTransient reports whether trying again at once may well succeed. It is false for
// a refused connection and for a silent server, so that those are reported without delay.
func IsTransient(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := status.Status().Code
		// Kubernetes 1.25 can panic in a CRD's rules under concurrent writes, and
		// reports that as an invalid object.
		ruleCrashed := apierrors.IsInvalid(err) && strings.Contains(err.Error(), "internal error: runtime error")
		return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || ruleCrashed
	}
	unreachable, ok := errors.AsType[*UnreachableError](err)
	return ok && isBrokenConnection(unreachable.Err)
}

// isBrokenConnection reports whether a connection or an HTTP/2 stream was open and then cut off.
func isBrokenConnection(err error) bool {
	endedEarly := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err)
	wasLost := utilnet.IsConnectionReset(err) || utilnet.IsHTTP2ConnectionLost(err)
	// net/http does not export the type of this error.
	isStreamReset := strings.Contains(err.Error(), "stream error: ")
	return endedEarly || wasLost || isStreamReset
}

// isNotServed reports whether a 404 is about a whole kind. The 404 of a missing object names the object.
func isNotServed(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.Status().Details
	return details == nil || details.Name == ""
}
