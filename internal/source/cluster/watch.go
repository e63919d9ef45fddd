package cluster

import (
	"bufio"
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
		body, err := c.collectionRequest(e, q).
			Param("watch", "true").
			Param("allowWatchBookmarks", "true").
			Param("resourceVersion", after).
			Param("timeoutSeconds", strconv.Itoa(int(timeout.Seconds()))).
			MaxRetries(0).
			Stream(ctx)
		if err != nil {
			return nil, c.Explain(ctx, err)
		}
		return e.events(body), nil
	})
}

// events returns the events in the body of a watch, and closes the body after the last.
func (e endpoint) events(body io.ReadCloser) iter.Seq2[WatchEvent, error] {
	return func(yield func(WatchEvent, error) bool) {
		defer func() { _ = body.Close() }()
		err := e.readEvents(bufio.NewReader(body), yield)
		if err != nil && !isCutOff(err) {
			yield(WatchEvent{}, err)
		}
	}
}

// isCutOff reports whether a stream's error means only that its connection ended.
func isCutOff(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err) || utilnet.IsTimeout(err)
}

// readEvents yields each event of a stream. It stops after an event that is an error or cannot
// be decoded, which it yields with that error. It returns only an error of the stream itself.
func (e endpoint) readEvents(stream *bufio.Reader, yield func(WatchEvent, error) bool) error {
	frames, err := newFrameDecoder(stream)
	if err != nil {
		return err
	}
	for {
		var frame metav1.WatchEvent
		if _, _, err := frames.Decode(nil, &frame); err != nil {
			return err
		}
		eventType := watch.EventType(frame.Type)
		object, err := e.decodeEvent(eventType, frame.Object.Raw)
		wantsMore := yield(WatchEvent{Type: eventType, Object: object}, err)
		if !wantsMore || err != nil {
			return nil
		}
	}
}

// newFrameDecoder returns a decoder for a stream of JSON or protobuf. It goes by the first byte, as client-go
// does not give a stream's Content-Type. A protobuf frame opens with its length, too small to start with '{'.
func newFrameDecoder(stream *bufio.Reader) (streaming.Decoder, error) {
	first, err := stream.Peek(1)
	if err != nil {
		return nil, err
	}
	mediaType := runtime.ContentTypeProtobuf
	if first[0] == '{' {
		mediaType = runtime.ContentTypeJSON
	}
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	frames := info.StreamSerializer.NewFrameReader(io.NopCloser(stream))
	return streaming.NewDecoder(frames, info.StreamSerializer), nil
}

// decodeEvent returns the summary of an event's object, or the error that an Error event carries.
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
		if err := decodeEither(data, &failure.ErrStatus); err != nil {
			return nil, err
		}
		return nil, failure
	}
	return nil, fmt.Errorf("unknown watch event type %q", eventType)
}
