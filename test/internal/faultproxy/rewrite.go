package faultproxy

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

// RewriteRequest replaces the body that the server receives.
func RewriteRequest(rewrite func(body []byte) []byte) Hook {
	return func(req *Request, next Next) (*http.Response, error) {
		req.Body = rewrite(bytes.Clone(req.Body))
		return next()
	}
}

// RewriteReply replaces the body of a successful reply, other than a watch's.
// rewrite gets it uncompressed, as JSON or protobuf.
func RewriteReply(rewrite func(body []byte) []byte) Hook {
	return rewriteReply(func(_ *http.Response, body []byte) ([]byte, error) { return rewrite(body), nil })
}

// EditReply lets edit change the object or list in a successful reply, other
// than a watch's. A built-in kind comes typed, whatever its encoding, and any
// other comes unstructured.
func EditReply(edit func(runtime.Object)) Hook {
	return rewriteReply(func(resp *http.Response, body []byte) ([]byte, error) {
		obj, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
		if runtime.IsNotRegisteredError(err) {
			obj, kind, err = unstructured.UnstructuredJSONScheme.Decode(body, nil, nil)
		}
		if err != nil {
			return nil, err
		}
		obj.GetObjectKind().SetGroupVersionKind(*kind)
		edit(obj)
		if isProtobuf(resp) {
			return encodeProtobuf(obj)
		}
		return json.Marshal(obj)
	})
}

func rewriteReply(rewrite func(*http.Response, []byte) ([]byte, error)) Hook {
	return func(req *Request, next Next) (*http.Response, error) {
		resp, err := next()
		if err != nil || resp.StatusCode >= http.StatusMultipleChoices || req.Verb == "watch" {
			return resp, err
		}
		body, err := readUncompressed(resp)
		if err != nil {
			return nil, err
		}
		body, err = rewrite(resp, body)
		if err != nil {
			return nil, err
		}
		setBody(resp, body)
		return resp, nil
	}
}

// readUncompressed reads and closes a reply's body. If that was gzipped, it removes the header that says so.
func readUncompressed(resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	if resp.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(resp.Body)
	}
	resp.Header.Del("Content-Encoding")
	unzipped, err := gzip.NewReader(resp.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

func setBody(resp *http.Response, body []byte) {
	resp.Body = io.NopCloser(bytes.NewReader(body))
	resp.ContentLength = int64(len(body))
	resp.Header.Set("Content-Length", strconv.Itoa(len(body)))
}

func isProtobuf(resp *http.Response) bool {
	return strings.HasPrefix(resp.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)
}

func encodeProtobuf(obj runtime.Object) ([]byte, error) {
	return runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), obj)
}
