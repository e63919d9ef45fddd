package cluster

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
)

// serverClock tells the time by the API server's clock, from the Date headers of its replies.
type serverClock struct {
	// offset is how far the server's clock is ahead of this machine's, as a time.Duration.
	offset atomic.Int64
}

func (c *serverClock) now() time.Time {
	return time.Now().Add(time.Duration(c.offset.Load())).Round(0)
}

// observe sets the clock by a reply, and stores the reply's time if the request asked for that with withReplyTime.
func (c *serverClock) observe(ctx context.Context, response *http.Response) {
	date, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		return
	}
	c.offset.Store(int64(time.Until(date)))
	if replyTime, isWanted := ctx.Value(replyTimeKey{}).(*time.Time); isWanted {
		*replyTime = date
	}
}

type replyTimeKey struct{}

// withReplyTime returns a context for one request. The transport stores the Date of that request's reply in into.
func withReplyTime(ctx context.Context, into *time.Time) context.Context {
	return context.WithValue(ctx, replyTimeKey{}, into)
}
