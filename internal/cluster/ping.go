package cluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Ping returns an error unless the API server answers within the given time. It
// tells a quiet watch from a dead one, and needs no rights.
func (c *Client) Ping(ctx context.Context, within time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	_, err := c.send(limited, c.rest.Get().AbsPath("/version").MaxRetries(0))
	switch {
	case err == nil, apierrors.IsForbidden(err), apierrors.IsNotFound(err), apierrors.IsTooManyRequests(err):
		return nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		// Otherwise the next request would be sent down the same dead connection.
		utilnet.CloseIdleConnectionsFor(c.rest.Client.Transport)
		return &UnreachableError{Host: c.config.Host, Err: errors.New(silenceError{within}.Error())}
	}
	return err
}
