package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	// livezPath is the health check. Flow control exempts it, but no path below it, and anyone may read it.
	livezPath = "/livez"
	// livezExclude is the check that is left out, to spare a server that is busy already.
	livezExclude = "etcd"
)

// Ping returns an error unless the API server answers within the given time, which
// does not count a login. It tells a quiet watch from a dead one, and needs no rights.
func (c *Client) Ping(ctx context.Context, within time.Duration) error {
	if c.login != nil {
		if err := c.login.Wait(ctx); err != nil {
			return c.Explain(ctx, err)
		}
	}
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	request := c.rest.Get().AbsPath(livezPath).Param("exclude", livezExclude).MaxRetries(0)
	_, err := c.send(limited, request)
	if isFromUsableServer(err) {
		return nil
	}
	timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	if timedOut {
		// Otherwise the next request would be sent down the same dead connection.
		utilnet.CloseIdleConnectionsFor(c.rest.Client.Transport)
		// This is no silenceError, whose advice to raise --request-timeout would not help here.
		return &UnreachableError{Host: c.address(), Err: fmt.Errorf("no answer for %s", within)}
	}
	return err
}

// isFromUsableServer reports whether the health check's error came from an API server that accepts our
// credentials. A 500 means that one of its own checks fails. Higher codes come from a gateway before a dead server.
func isFromUsableServer(err error) bool {
	status, isAnswer := errors.AsType[*apierrors.StatusError](err)
	return isAnswer && !apierrors.IsUnauthorized(err) && status.Status().Code <= http.StatusInternalServerError
}
