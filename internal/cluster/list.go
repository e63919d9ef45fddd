package cluster

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

const (
	pageSize = 500
	// maxRestarts bounds how often a list starts over because its pages expired.
	maxRestarts = 2
)

// Query says which objects of a kind are wanted. An empty namespace means all.
type Query struct {
	Kind          *workload.Kind
	Namespace     string
	LabelSelector string
	FieldSelector string
	// SkipReady drops ready pods as they arrive, which no selector can do.
	SkipReady bool
	// Optional marks a list that users are often refused. It leaves no record of its kind's health.
	Optional bool
	// At lists the objects as they were at this resourceVersion.
	At string
}

func (c *Client) collection(e endpoint, q Query) *rest.Request {
	request := c.request(http.MethodGet, e, q.Namespace)
	if q.LabelSelector != "" {
		request.Param("labelSelector", q.LabelSelector)
	}
	if q.FieldSelector != "" {
		request.Param("fieldSelector", q.FieldSelector)
	}
	return request
}

// List is a consistent read of a collection. An object may be an *inventory.Undecodable.
type List struct {
	Objects         []workload.Object
	ResourceVersion string
}

// List reads a collection page by page and keeps only the summaries. It returns
// ErrNotServed if the cluster does not have the kind.
func (c *Client) List(ctx context.Context, q Query) (List, error) {
	if err := checkNames(q.Namespace); err != nil {
		return List{}, err
	}
	return inServedVersion(q.Kind, func(e endpoint) (List, error) {
		for restarts := 0; ; restarts++ {
			list, err := c.listPages(ctx, e, q)
			if apierrors.IsForbidden(err) && !e.kind.BuiltIn && !q.Optional {
				// Authorization comes first, so a kind that is not installed is forbidden too.
				if _, groupErr := c.send(ctx, c.rest.Get().AbsPath("/apis", e.kind.Group)); isNotServed(groupErr) {
					return List{}, fmt.Errorf("%s: %w", e.kind.Resource, ErrNotServed)
				}
			}
			if expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err); !expired || restarts == maxRestarts || q.At != "" {
				return list, err
			}
		}
	})
}

// listPages decodes each page while the server prepares the next.
func (c *Client) listPages(ctx context.Context, e endpoint, q Query) (List, error) {
	var list List
	var buffers [2]bytes.Buffer
	var decoding errgroup.Group
	for turn, token := 0, ""; ; turn++ {
		var p page
		// Pages are alike in size, and a buffer left to itself doubles.
		buffer, previous := &buffers[turn%2], buffers[(turn+1)%2].Len()
		buffer.Reset()
		buffer.Grow(previous + previous/16)
		fetchErr := Retry(ctx, func() (err error) {
			p, err = c.fetchPage(ctx, e, q, token, buffer)
			return err
		})
		if err := decoding.Wait(); err != nil {
			return List{}, err
		}
		if fetchErr != nil {
			return List{}, fetchErr
		}
		decoding.Go(func() error {
			defer utilruntime.HandleCrash()
			return list.add(e, p, q)
		})
		if token = p.meta.Continue; token == "" {
			err := decoding.Wait()
			return list, err
		}
	}
}

func (c *Client) fetchPage(ctx context.Context, e endpoint, q Query, token string, buffer *bytes.Buffer) (page, error) {
	request := c.collection(e, q).Param("limit", strconv.Itoa(pageSize))
	if token != "" {
		request.Param("continue", token)
	} else if q.At != "" {
		request.Param("resourceVersion", q.At).Param("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	}
	body, err := request.Stream(ctx)
	if err != nil {
		return page{}, c.Explain(ctx, err)
	}
	defer func() { _ = body.Close() }()
	buffer.Reset()
	if _, err := buffer.ReadFrom(body); err != nil {
		return page{}, c.Explain(ctx, err)
	}
	return splitPage(buffer.Bytes())
}

func (l *List) add(e endpoint, p page, q Query) error {
	l.ResourceVersion = p.meta.ResourceVersion
	for _, item := range p.items {
		object, err := workload.Decode(e.encoded(item, p.isProtobuf))
		if err != nil {
			if object, err = undecodable(e.kind, item, err); err != nil {
				return err
			}
		}
		if pod, isPod := object.(*workload.Pod); !isPod || !q.SkipReady || pod.Unready != nil {
			l.Objects = append(l.Objects, object)
		}
	}
	return nil
}
