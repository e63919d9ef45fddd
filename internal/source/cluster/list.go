package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	// A long list goes on in larger pages, since each costs a round trip. The server holds a page in memory.
	minPageSize, maxPageSize = 500, 4000
	maxPageBytes             = 16 << 20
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
	// Cached lets the server answer from its watch cache, which may lag, in one page.
	// Otherwise a selector can make it read every object from etcd.
	Cached bool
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

// List is a collection as it was at one moment. An object may be an *inventory.Undecodable.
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

// cursor says which page to ask for. The zero value stands for none.
type cursor struct {
	token string
	limit int
}

// listPages asks for each page as soon as the head of the one before has come.
func (c *Client) listPages(ctx context.Context, e endpoint, q Query) (List, error) {
	const inFlight = 2
	var first List
	var next cursor
	// Were this page tried again, it would be of another moment, so nothing overlaps it.
	if err := c.fetchPage(ctx, e, q, cursor{limit: minPageSize}, &first, func(c cursor) { next = c }); err != nil {
		return List{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	var later []*List
	for next.token != "" {
		at, page, follows := next, &List{}, make(chan cursor, 1)
		later = append(later, page)
		group.Go(func() error {
			defer utilruntime.HandleCrash()
			defer close(follows)
			var ends []string
			err := c.fetchPage(ctx, e, q, at, page, func(c cursor) {
				if ends = append(ends, c.token); len(ends) == 1 {
					follows <- c
				}
			})
			if err == nil && ends[0] != ends[len(ends)-1] {
				// A server may end a page early, and the next one was asked for from where the first try ended.
				return apierrors.NewResourceExpired("a page of the list changed while it was being read")
			}
			return err
		})
		next = <-follows
	}
	if err := group.Wait(); err != nil {
		return List{}, err
	}
	for _, page := range later {
		first.Objects = append(first.Objects, page.Objects...)
	}
	return first, nil
}

func (c *Client) fetchPage(ctx context.Context, e endpoint, q Query, at cursor, page *List, onHead func(next cursor)) error {
	request := c.collection(e, q).Param("limit", strconv.Itoa(at.limit))
	switch {
	case at.token != "":
		request.Param("continue", at.token)
	case q.At != "":
		request.Param("resourceVersion", q.At).Param("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	case q.Cached:
		request.Param("resourceVersion", "0")
	}
	return Retry(ctx, func() error {
		stream, err := request.Stream(ctx)
		if err != nil {
			return c.Explain(ctx, err)
		}
		defer func() { _ = stream.Close() }()
		*page = List{}
		body := &failureNoter{Reader: stream}
		var itemErr error
		err = pageVisitor{
			head: func(meta metav1.ListMeta, size int) {
				page.ResourceVersion = meta.ResourceVersion
				onHead(cursor{meta.Continue, min(max(maxPageBytes/(size/at.limit+1), minPageSize), maxPageSize)})
			},
			item: func(data []byte, isProtobuf bool) error {
				itemErr = page.add(e, data, isProtobuf, q)
				return itemErr
			},
		}.read(body)
		switch {
		case body.err != nil:
			return c.Explain(ctx, body.err)
		case err != nil && itemErr == nil:
			return fmt.Errorf("the reply is not a Kubernetes list; check the server's address: %w", err)
		}
		return err
	})
}

// failureNoter tells a connection's failure from a reply that makes no sense.
type failureNoter struct {
	io.Reader
	err error
}

func (r *failureNoter) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

func (l *List) add(e endpoint, item []byte, isProtobuf bool, q Query) error {
	object, err := workload.Decode(e.encoded(item, isProtobuf))
	if err != nil {
		if object, err = undecodable(e.kind, item, err); err != nil {
			return err
		}
	}
	if pod, isPod := object.(*workload.Pod); !isPod || !q.SkipReady || pod.Unready != nil {
		l.Objects = append(l.Objects, object)
	}
	return nil
}
