package cluster

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// endpoint is one version of a kind.
type endpoint struct {
	kind    *workload.Kind
	version string
}

func (e endpoint) apiVersion() string { return e.kind.APIVersion(e.version) }

// root returns the path that all of the version's resources are under.
func (e endpoint) root() string {
	if e.kind.Group == "" {
		return "/api/" + e.version
	}
	return "/apis/" + e.apiVersion()
}

// request starts a request for a collection. With one name it is for that object, and with a
// second for that subresource of the object. It asks for protobuf if the kind is built in.
func (c *Client) request(verb string, e endpoint, namespace string, names ...string) *rest.Request {
	accept := runtime.ContentTypeJSON
	if e.kind.BuiltIn {
		accept = runtime.ContentTypeProtobuf + ", " + accept
	}
	segments := []string{e.root()}
	if namespace != "" {
		segments = append(segments, "namespaces", namespace)
	}
	segments = append(segments, e.kind.Resource)
	segments = append(segments, names...)
	return c.rest.Verb(verb).AbsPath(path.Join(segments...)).SetHeader("Accept", accept)
}

func withBody(request *rest.Request, contentType string, body []byte) *rest.Request {
	return request.SetHeader("Content-Type", contentType).Body(body)
}

// checkNames rejects names that are not single segments of a path, so that a name from
// a user or a targetRef cannot address anything else.
func checkNames(names ...string) error {
	for _, name := range names {
		if len(rest.IsValidPathSegmentName(name)) > 0 {
			return fmt.Errorf("%q is not a valid name", name)
		}
	}
	return nil
}

// inServedVersion tries each version of a kind until the cluster knows one.
func inServedVersion[T any](kind *workload.Kind, try func(endpoint) (T, error)) (T, error) {
	for _, version := range kind.Versions {
		result, err := try(endpoint{kind: kind, version: version})
		if !isNotServed(err) {
			return result, err
		}
	}
	var none T
	return none, fmt.Errorf("%s: %w", kind.Resource, ErrNotServed)
}

// Reply is an object, with the time of the server's reply by the server's own clock.
type Reply[T workload.Object] struct {
	Object T
	Time   time.Time
}

// newestFirst returns the kind with its versions in the order in which to try a write. A write through an older
// version drops the fields that only a newer one has, such as a CloneSet's partition, unless a webhook converts them.
func newestFirst(kind *workload.Kind) *workload.Kind {
	if kind == nil || len(kind.Versions) == 1 {
		return kind
	}
	sorted := *kind
	sorted.Versions = slices.Clone(kind.Versions)
	slices.SortFunc(sorted.Versions, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
	return &sorted
}

// call sends a request about one object and decodes the object in the reply.
func call[T workload.Object](
	ctx context.Context, c *Client, kind *workload.Kind, ref workload.Ref, build func(endpoint) *rest.Request,
) (Reply[T], error) {
	if kind == nil {
		return Reply[T]{}, fmt.Errorf("%s: %w", workload.QualifiedName(ref), ErrNotServed)
	}
	if err := checkNames(ref.Namespace, ref.Name); err != nil {
		return Reply[T]{}, err
	}
	return inServedVersion(kind, func(e endpoint) (Reply[T], error) {
		reply := Reply[T]{Time: c.Now()}
		body, err := c.send(withReplyTime(ctx, &reply.Time), build(e))
		if err != nil {
			return reply, err
		}
		object, err := e.decodeObject(body)
		if err != nil {
			return reply, err
		}
		typed, isExpected := object.(T)
		if !isExpected {
			return reply, fmt.Errorf("%s is not the kind of object that was expected", ref)
		}
		reply.Object = typed
		return reply, nil
	})
}

// send returns the body of the reply, or an error that is worded for the user.
func (c *Client) send(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, c.Explain(ctx, err)
	}
	return result.Raw()
}
