package cluster

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// WatchEvent is one change. A bookmark's Object has only a resourceVersion.
type WatchEvent struct {
	Type   watch.EventType
	Object workload.Object
}

// Watch streams every change after a resourceVersion, until ctx ends or the server
// ends it. A connection that is merely cut off gives no error. It is tried once,
// so that the caller can report a failure while it waits for RetryAfter.
func (c *Client) Watch(ctx context.Context, q Query, after string, timeout time.Duration) (iter.Seq2[WatchEvent, error], error) {
	if err := checkNames(q.Namespace); err != nil {
		return nil, err
	}
	return inServedVersion(q.Kind, func(e endpoint) (iter.Seq2[WatchEvent, error], error) {
		body, err := c.collection(e, q).Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", after).
			Param("timeoutSeconds", strconv.Itoa(int(timeout.Seconds()))).MaxRetries(0).Stream(ctx)
		if err != nil {
			return nil, c.Explain(ctx, err)
		}
		return func(yield func(WatchEvent, error) bool) {
			defer func() { _ = body.Close() }()
			err := e.readEvents(bufio.NewReader(body), yield)
			if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !utilnet.IsProbableEOF(err) && !utilnet.IsTimeout(err) {
				yield(WatchEvent{}, err)
			}
		}, nil
	})
}

// readEvents yields an event's error, and returns the stream's. It goes by the first byte, as client-go
// does not give a stream's Content-Type. A protobuf frame opens with its length, too small to start with '{'.
func (e endpoint) readEvents(stream *bufio.Reader, yield func(WatchEvent, error) bool) error {
	mediaType := runtime.ContentTypeProtobuf
	if first, err := stream.Peek(1); err != nil {
		return err
	} else if first[0] == '{' {
		mediaType = runtime.ContentTypeJSON
	}
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	for frames := streaming.NewDecoder(info.StreamSerializer.NewFrameReader(io.NopCloser(stream)), info.StreamSerializer); ; {
		var frame metav1.WatchEvent
		if _, _, err := frames.Decode(nil, &frame); err != nil {
			return err
		}
		object, err := e.decodeEvent(watch.EventType(frame.Type), frame.Object.Raw)
		if !yield(WatchEvent{watch.EventType(frame.Type), object}, err) || err != nil {
			return nil
		}
	}
}

func (e endpoint) decodeEvent(eventType watch.EventType, data []byte) (workload.Object, error) {
	switch eventType {
	case watch.Added, watch.Modified, watch.Deleted:
		object, err := e.decodeObject(data)
		if err != nil {
			return undecodable(e.kind, data, err)
		}
		return object, nil
	case watch.Bookmark:
		var bookmark metav1.PartialObjectMetadata
		err := decodeEither(data, &bookmark)
		return &workload.Meta{ResourceVersion: bookmark.ResourceVersion}, err
	case watch.Error:
		failure := &apierrors.StatusError{}
		return nil, cmp.Or(decodeEither(data, &failure.ErrStatus), error(failure))
	}
	return nil, fmt.Errorf("unknown watch event type %q", eventType)
}
