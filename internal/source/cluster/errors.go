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
	if _, ok := errors.AsType[*loginError](e.Err); ok {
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
			c.address(), c.login.plugin.command, err, c.login.check())
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s did not accept your credentials (%w); log in again", c.address(), err)
	case isStatus:
		return err
	}
	if silent, ok := errors.AsType[silenceError](err); ok {
		err = silent
	} else if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &UnreachableError{Host: c.address(), Err: err}
}

// IsFatal reports whether no other request to the cluster will fare better.
func IsFatal(err error) bool {
	_, unreachable := errors.AsType[*UnreachableError](err)
	return unreachable || apierrors.IsUnauthorized(err) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// IsTransient reports whether trying again at once may well succeed. A refused
// connection or a silent server is not: those are reported without delay.
func IsTransient(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		code := status.Status().Code
		// Kubernetes 1.25 can panic in a CRD's rules under concurrent writes, and
		// reports that as an invalid object.
		ruleCrashed := apierrors.IsInvalid(err) && strings.Contains(err.Error(), "internal error: runtime error")
		return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || ruleCrashed
	}
	unreachable, ok := errors.AsType[*UnreachableError](err)
	return ok && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(unreachable.Err) ||
		utilnet.IsConnectionReset(err) || utilnet.IsHTTP2ConnectionLost(err) || isStreamReset(unreachable.Err))
}

// isNotServed tells a missing kind from a missing object, whose status names it.
func isNotServed(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.Status().Details
	return details == nil || details.Name == ""
}

// isStreamReset goes by the text, since net/http does not export the type.
func isStreamReset(err error) bool {
	return strings.Contains(err.Error(), "stream error: ")
}
