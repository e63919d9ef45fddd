package cluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Item carries a summary in a watch.Event.
type Item struct {
	Summary workload.Object
}

// GetObjectKind implements runtime.Object.
func (*Item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object. Summaries never change, so they are shared.
func (i *Item) DeepCopyObject() runtime.Object { return &Item{Summary: i.Summary} }

// GetResourceVersion is how client-go's RetryWatcher resumes.
func (i *Item) GetResourceVersion() string { return i.Summary.Metadata().ResourceVersion }

// Watch streams every change after options.ResourceVersion. Its events hold an
// *Item, or for watch.Error a *metav1.Status. A bookmark's Item has only a resourceVersion.
func (c *Client) Watch(ctx context.Context, q Query, options metav1.ListOptions) (watch.Interface, error) {
	if err := checkNames(q.Namespace); err != nil {
		return nil, err
	}
	return inServedVersion(q.Kind, func(e endpoint) (watch.Interface, error) {
		request := c.collection(e, q).Param("watch", "true").Param("allowWatchBookmarks", "true").
			Param("resourceVersion", options.ResourceVersion).MaxRetries(0)
		if options.TimeoutSeconds != nil {
			request.Param("timeoutSeconds", strconv.FormatInt(*options.TimeoutSeconds, 10))
		}
		body, err := request.Stream(ctx)
		if err != nil {
			return nil, c.Explain(ctx, err)
		}
		reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
		return watch.NewStreamWatcher(newEventDecoder(e, q, body), reporter), nil
	})
}

// eventDecoder implements watch.Decoder.
type eventDecoder struct {
	endpoint
	query  Query
	body   io.Closer
	stream *bufio.Reader
	frames streaming.Decoder // nil until the first byte says which encoding was sent
}

func newEventDecoder(e endpoint, q Query, body io.ReadCloser) *eventDecoder {
	return &eventDecoder{endpoint: e, query: q, body: body, stream: bufio.NewReader(body)}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }

// newFrameDecoder goes by the first byte, as client-go does not give a stream's
// Content-Type. A protobuf frame opens with its length, too small to start with '{'.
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
	return streaming.NewDecoder(info.StreamSerializer.NewFrameReader(io.NopCloser(stream)), info.StreamSerializer), nil
}

func (d *eventDecoder) Decode() (_ watch.EventType, _ runtime.Object, err error) {
	if d.frames == nil {
		if d.frames, err = newFrameDecoder(d.stream); err != nil {
			return "", nil, err
		}
	}
	var event metav1.WatchEvent
	if _, _, err := d.frames.Decode(nil, &event); err != nil {
		return "", nil, err
	}
	switch eventType := watch.EventType(event.Type); eventType {
	case watch.Added, watch.Modified, watch.Deleted:
		object, err := d.decodeObject(event.Object.Raw)
		if err != nil {
			object, err = undecodable(d.query.Kind, event.Object.Raw, err)
		}
		return eventType, &Item{Summary: object}, err
	case watch.Bookmark:
		var bookmark metav1.PartialObjectMetadata
		err := decodeEither(event.Object.Raw, &bookmark)
		return eventType, &Item{Summary: &workload.Meta{ResourceVersion: bookmark.ResourceVersion}}, err
	case watch.Error:
		var status metav1.Status
		return eventType, &status, decodeEither(event.Object.Raw, &status)
	}
	return "", nil, fmt.Errorf("unknown watch event type %q", event.Type)
}
