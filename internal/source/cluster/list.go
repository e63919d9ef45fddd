package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// List is a collection at one resourceVersion. An object may be an *inventory.Undecodable.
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
		pages := &lister{client: c, endpoint: e, query: q}
		list, err := pages.list(ctx)
		// Authorization comes first, so a kind that is not installed is forbidden too.
		mayBeAbsent := apierrors.IsForbidden(err) && !e.kind.BuiltIn && !q.Optional
		if mayBeAbsent && c.lacksGroup(ctx, e.kind.Group) {
			return List{}, fmt.Errorf("%s: %w", e.kind.Resource, ErrNotServed)
		}
		return list, err
	})
}

// lacksGroup asks the server for an API group, and reports whether it has none. It is false if the request fails otherwise.
func (c *Client) lacksGroup(ctx context.Context, group string) bool {
	_, err := c.send(ctx, c.rest.Get().AbsPath("/apis", group))
	return isNotServed(err)
}

// lister reads the answer to one query from one version of its kind.
type lister struct {
	client   *Client
	endpoint endpoint
	query    Query
}

// cursor says which page to ask for. The token is empty for the first page, and after the last.
type cursor struct {
	token string
	limit int
}

// list reads all the pages, and starts over if they expire meanwhile.
func (l *lister) list(ctx context.Context) (List, error) {
	for restarts := 0; ; restarts++ {
		list, err := l.readPages(ctx)
		hasExpired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		// A list at a fixed resourceVersion would only expire again.
		mayRestart := restarts < maxRestarts && l.query.At == ""
		if !hasExpired || !mayRestart {
			return list, err
		}
	}
}

// readPages reads every page of the list, and returns their objects in order.
//
// A page's metadata comes before its items and holds the next page's cursor, so the next page is
// requested while the items are still arriving. The first page is the exception, and is read to its
// end: a retry of it may get a newer resourceVersion, which the cursor of the first try would not match.
func (l *lister) readPages(ctx context.Context) (List, error) {
	const pagesInFlight = 2
	var next cursor
	list, err := l.readPage(ctx, cursor{limit: minPageSize}, func(second cursor) { next = second })
	if err != nil {
		return List{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesInFlight)
	var laterPages []*List
	for next.token != "" {
		at := next
		page := &List{}
		laterPages = append(laterPages, page)
		nextCursor := make(chan cursor, 1)
		group.Go(func() (err error) {
			defer utilruntime.HandleCrash()
			defer close(nextCursor)
			*page, err = l.readLaterPage(ctx, at, nextCursor)
			return err
		})
		// A page that fails before its metadata only closes the channel. The zero cursor
		// then ends the loop, and Wait returns the page's error.
		next = <-nextCursor
	}
	if err := group.Wait(); err != nil {
		return List{}, err
	}
	for _, page := range laterPages {
		list.Objects = append(list.Objects, page.Objects...)
	}
	return list, nil
}

// readLaterPage reads a page, and sends the next page's cursor once, as soon as the first try has it.
// A server may end a page early, so a retry may end at another object, and the next page would then
// skip or repeat some. In that case it returns ResourceExpired, which starts the list over.
func (l *lister) readLaterPage(ctx context.Context, at cursor, nextCursor chan<- cursor) (List, error) {
	var endOfEachTry []string
	page, err := l.readPage(ctx, at, func(next cursor) {
		if len(endOfEachTry) == 0 {
			nextCursor <- next
		}
		endOfEachTry = append(endOfEachTry, next.token)
	})
	if err != nil {
		return List{}, err
	}
	// readPage fails for a page without metadata, so there is at least one token.
	if endOfEachTry[0] != endOfEachTry[len(endOfEachTry)-1] {
		return List{}, apierrors.NewResourceExpired("a page of the list changed while it was being read")
	}
	return page, nil
}

// readPage reads one page, and tries again after a transient failure. Each try calls
// onNext with the cursor of the next page, before it decodes the items.
func (l *lister) readPage(ctx context.Context, at cursor, onNext func(cursor)) (List, error) {
	request := l.pageRequest(at)
	var page List
	err := Retry(ctx, func() error {
		stream, err := request.Stream(ctx)
		if err != nil {
			return l.client.Explain(ctx, err)
		}
		defer func() { _ = stream.Close() }()
		body := &failureRecorder{Reader: stream}
		page, err = l.decodePage(body, at, onNext)
		if body.err != nil {
			return l.client.Explain(ctx, body.err)
		}
		return err
	})
	return page, err
}

func (l *lister) pageRequest(at cursor) *rest.Request {
	request := l.client.collectionRequest(l.endpoint, l.query).Param("limit", strconv.Itoa(at.limit))
	switch {
	case at.token != "":
		request.Param("continue", at.token)
	case l.query.At != "":
		request.Param("resourceVersion", l.query.At).Param("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	case l.query.Cached:
		request.Param("resourceVersion", "0")
	}
	return request
}

// decodePage turns the body of a reply into summaries, and calls onNext as soon as its metadata has come.
func (l *lister) decodePage(body io.Reader, at cursor, onNext func(cursor)) (List, error) {
	var page List
	var itemErr error
	visitor := pageVisitor{
		metadata: func(meta metav1.ListMeta, pageBytes int) {
			page.ResourceVersion = meta.ResourceVersion
			onNext(cursor{token: meta.Continue, limit: nextPageSize(at.limit, pageBytes)})
		},
		item: func(data []byte, isProtobuf bool) error {
			itemErr = page.add(l.endpoint, data, isProtobuf, l.query)
			return itemErr
		},
	}
	err := visitor.read(body)
	if err != nil && itemErr == nil {
		return page, fmt.Errorf("the reply is not a Kubernetes list; check the server's address: %w", err)
	}
	return page, err
}

// nextPageSize returns how many objects fill maxPageBytes, going by the last page, within the limits on a page's size.
func nextPageSize(lastPageSize, lastPageBytes int) int {
	bytesPerObject := lastPageBytes/lastPageSize + 1
	return min(max(maxPageBytes/bytesPerObject, minPageSize), maxPageSize)
}

// failureRecorder keeps a reader's error, which tells a broken connection from a reply that makes no sense.
type failureRecorder struct {
	io.Reader
	err error
}

func (r *failureRecorder) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// add decodes an item and appends its summary, unless it is a ready pod that the query skips.
func (l *List) add(e endpoint, item []byte, isProtobuf bool, q Query) error {
	switch {
	case q.Generic:
		return l.addDecoded(workload.DecodeGeneric(e.encoded(item, isProtobuf)))
	case q.Decoder != nil:
		return l.addDecoded(q.Decoder.Decode(e.encoded(item, isProtobuf)))
	}
	object, err := workload.Decode(e.encoded(item, isProtobuf))
	if err != nil {
		object, err = undecodable(e.kind, item, err)
	}
	if err != nil {
		return err
	}
	pod, isPod := object.(*workload.Pod)
	isSkipped := q.SkipReady && isPod && pod.Unready == nil
	if !isSkipped {
		l.Objects = append(l.Objects, object)
	}
	return nil
}

// addDecoded appends the result of a decoding, or returns its error.
func (l *List) addDecoded(object workload.Object, err error) error {
	if err == nil {
		l.Objects = append(l.Objects, object)
	}
	return err
}
