package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	mediaTypes  = []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON}
	deployments = endpoint{kind: workload.Deployment, version: "v1"}
)

func deploymentNamed(name string, padding int) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: "shop", ResourceVersion: "7", Annotations: map[string]string{"pad": strings.Repeat("x", padding)},
	}}
}

func serializersFor(mediaType string) (runtime.Encoder, *runtime.StreamSerializerInfo) {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	return scheme.Codecs.EncoderForVersion(info.Serializer, appsv1.SchemeGroupVersion), info.StreamSerializer
}

// onTheWire encodes as the API server does.
func onTheWire(t testing.TB, mediaType string, object runtime.Object) []byte {
	t.Helper()
	encoder, _ := serializersFor(mediaType)
	data, err := runtime.Encode(encoder, object)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func watchStream(t testing.TB, mediaType string, padding int) []byte {
	t.Helper()
	var out bytes.Buffer
	objects, stream := serializersFor(mediaType)
	encoder := restwatch.NewEncoder(streaming.NewEncoder(stream.NewFrameWriter(&out), stream.Serializer), objects)
	for _, event := range []watch.Event{
		{Type: watch.Added, Object: deploymentNamed("web", padding)},
		{Type: watch.Bookmark, Object: deploymentNamed("", 0)},
		{Type: watch.Deleted, Object: deploymentNamed("api", 0)},
		{Type: watch.Error, Object: &metav1.Status{Reason: metav1.StatusReasonExpired}},
	} {
		if err := encoder.Encode(&event); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

// eventsIn describes each event, and returns the error that ended the stream.
func eventsIn(stream io.Reader) (events []string, err error) {
	var eventErr error
	err = deployments.readEvents(bufio.NewReader(stream), func(event WatchEvent, err error) bool {
		eventErr = err
		if err != nil {
			return true
		}
		meta := event.Object.Metadata()
		events = append(events, string(event.Type)+" "+meta.Name+"@"+meta.ResourceVersion)
		return true
	})
	if status, ok := errors.AsType[*apierrors.StatusError](eventErr); ok {
		events = append(events, "ERROR "+string(status.Status().Reason))
	}
	return events, cmp.Or(eventErr, err)
}

func TestWatchStreamsInBothEncodings(t *testing.T) {
	want := []string{"ADDED web@7", "BOOKMARK @7", "DELETED api@7", "ERROR Expired"}
	for _, mediaType := range mediaTypes {
		// The first event is larger than the decoder's buffer, and arrives byte by byte.
		got, err := eventsIn(iotest.OneByteReader(bytes.NewReader(watchStream(t, mediaType, 5000))))
		if !slices.Equal(got, want) || !apierrors.IsResourceExpired(err) {
			t.Errorf("%s: got %q, %v", mediaType, got, err)
		}
		stream := bytes.TrimSpace(watchStream(t, mediaType, 0))
		for cut := range stream {
			// A watcher reconnects quietly after these two errors.
			got, err := eventsIn(bytes.NewReader(stream[:cut]))
			isStrictPrefix := len(got) < len(want) && slices.Equal(got, want[:len(got)])
			endsQuietly := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			if !isStrictPrefix || !endsQuietly {
				t.Errorf("%s cut at %d: got %q, %v", mediaType, cut, got, err)
			}
		}
	}
}

// Watch would take a stream's error with these words for a connection that was cut off, and say nothing.
func TestAServersErrorIsNotTheStreams(t *testing.T) {
	stream := `{"type":"ERROR","object":{"kind":"Status","message":"etcd: connection reset by peer"}}`
	var got error
	err := deployments.readEvents(bufio.NewReader(strings.NewReader(stream)), func(_ WatchEvent, err error) bool { got = err; return true })
	if err != nil || got == nil || !strings.Contains(got.Error(), "etcd") {
		t.Errorf("the stream's error is %v, and the event's %v", err, got)
	}
}

func FuzzWatchStream(f *testing.F) {
	for _, mediaType := range mediaTypes {
		f.Add(watchStream(f, mediaType, 0))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, _ := eventsIn(bytes.NewReader(stream))
		if trickled, _ := eventsIn(iotest.OneByteReader(bytes.NewReader(stream))); !slices.Equal(whole, trickled) {
			t.Errorf("at once %q, byte by byte %q", whole, trickled)
		}
	})
}

func pageOnTheWire(t testing.TB, mediaType string) []byte {
	t.Helper()
	return onTheWire(t, mediaType, &appsv1.DeploymentList{
		ListMeta: metav1.ListMeta{ResourceVersion: "9", Continue: "next"},
		Items:    []appsv1.Deployment{*deploymentNamed("web", 5000), *deploymentNamed("api", 0)},
	})
}

func splitPage(body io.Reader) (meta metav1.ListMeta, items [][]byte, err error) {
	err = pageVisitor{
		metadata: func(m metav1.ListMeta, _ int) { meta = m },
		item:     func(data []byte, _ bool) error { items = append(items, bytes.Clone(data)); return nil },
	}.read(body)
	return meta, items, err
}

func TestAPageThatIsCutOffIsNeverTakenForWhole(t *testing.T) {
	for _, mediaType := range mediaTypes {
		body := pageOnTheWire(t, mediaType)
		for cut := range len(body) + 1 {
			meta, items, err := splitPage(bytes.NewReader(body[:cut]))
			isWhole := len(items) == 2 && meta.Continue == "next"
			acceptsPart := err == nil && !isWhole
			rejectsWhole := err != nil && cut == len(body)
			if acceptsPart || rejectsWhole {
				t.Errorf("%s cut at %d of %d: %d items, %v", mediaType, cut, len(body), len(items), err)
			}
		}
	}
}

// FuzzSplitPage holds the splitting of protobuf to what the generated code reads.
func FuzzSplitPage(f *testing.F) {
	for _, mediaType := range mediaTypes {
		f.Add(pageOnTheWire(f, mediaType))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		meta, items, err := splitPage(iotest.HalfReader(bytes.NewReader(body)))
		if err != nil {
			return
		}
		var list List
		isProtobuf := bytes.HasPrefix(body, []byte(protobufMagic))
		for i, item := range items {
			if err := list.add(deployments, item, isProtobuf, Query{}); err != nil {
				break
			}
			if len(list.Objects) != i+1 {
				t.Errorf("%d items became %d objects", i+1, len(list.Objects))
			}
		}
		var want appsv1.DeploymentList
		if !isProtobuf || decodeEither(body, &want) != nil {
			return
		}
		if len(items) != len(want.Items) || meta.Continue != want.Continue || meta.ResourceVersion != want.ResourceVersion {
			t.Errorf("got %d items and %+v, want %d and %+v", len(items), meta, len(want.Items), want.ListMeta)
		}
	})
}

// FuzzUnwrap holds the envelope to what apimachinery reads.
func FuzzUnwrap(f *testing.F) {
	for _, mediaType := range mediaTypes {
		f.Add(onTheWire(f, mediaType, deploymentNamed("web", 0)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if object, err := deployments.decodeObject(body); err == nil && object.Metadata().Name == "" {
			t.Error("decoded an object without a name")
		}
		var want runtime.Unknown
		message, isProtobuf, err := unwrap(body)
		if isProtobuf && err == nil && want.Unmarshal(body[len("k8s\x00"):]) == nil && !bytes.Equal(message, want.Raw) {
			t.Errorf("got %q, want %q", message, want.Raw)
		}
	})
}
