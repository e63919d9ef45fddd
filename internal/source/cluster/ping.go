package cluster

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Flow control exempts this path, but none below it, and anyone may read it.
// Leaving out etcd spares a server that is busy already.
const livezPath, livezExclude = "/livez", "etcd"

// Ping returns an error unless the API server answers within the given time, which
// does not count a login. It tells a quiet watch from a dead one, and needs no rights.
func (c *Client) Ping(ctx context.Context, within time.Duration) error {
	if c.login != nil {
		if _, err := c.login.credential(ctx); err != nil {
			return c.Explain(ctx, err)
		}
	}
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	_, err := c.send(limited, c.rest.Get().AbsPath(livezPath).Param("exclude", livezExclude).MaxRetries(0))
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	// A 500 is a check of its own that fails. Higher codes come from a gateway before a dead server.
	case answered && !apierrors.IsUnauthorized(err) && status.Status().Code <= http.StatusInternalServerError:
		return nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		// Otherwise the next request would be sent down the same dead connection.
		utilnet.CloseIdleConnectionsFor(c.rest.Client.Transport)
		return &UnreachableError{Host: c.address(), Err: errors.New(silenceError{silence: within}.Error())}
	}
	return err
}
