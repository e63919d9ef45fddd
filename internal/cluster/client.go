// Package cluster talks to one API server. It returns summaries, never whole
// objects, and its writes to an existing object always carry a precondition.
package cluster

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
)

// DefaultSilence is how long a server may say nothing before it is given up on.
const DefaultSilence = 10 * time.Second

// Client is safe for concurrent use. It has no exported fields, because
// snapshot.Cluster is this type under a public name.
type Client struct {
	origin inventory.Origin
	config *rest.Config
	rest   *rest.RESTClient
	clock  *serverClock
	mapper func() (meta.RESTMapper, error)
}

// New makes a client without contacting the server. config.Timeout bounds the
// server's silence, not a whole request, so that a long list is not cut short.
// mapper may be nil; it is asked only about kinds that are not built in.
func New(config *rest.Config, origin inventory.Origin, mapper func() (meta.RESTMapper, error)) (*Client, error) {
	origin.Live = true
	c := &Client{origin: origin, clock: &serverClock{}, config: rest.CopyConfig(config)}
	silence := cmp.Or(config.Timeout, DefaultSilence)
	c.config.Timeout = 0
	// Callers bound their own concurrency, and the server has flow control.
	c.config.QPS, c.config.RateLimiter = -1, nil
	c.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &transport{next: next, silence: silence, clock: c.clock}
	})

	raw := rest.CopyConfig(c.config)
	raw.GroupVersion = &schema.GroupVersion{Version: "v1"}
	raw.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	var err error
	if c.rest, err = rest.RESTClientFor(raw); err != nil {
		return nil, fmt.Errorf("cannot use the connection settings for %s: %w", config.Host, err)
	}
	if mapper == nil {
		mapper = c.discoverMapper
	}
	c.mapper = sync.OnceValues(mapper)
	return c, nil
}

func (c *Client) discoverMapper() (meta.RESTMapper, error) {
	client, err := discovery.NewDiscoveryClientForConfig(c.config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(client)
	return restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil), nil
}

// Origin describes the cluster for inventories read from it.
func (c *Client) Origin() inventory.Origin { return c.origin }

// WithOrigin returns the same connection under another description.
func (c *Client) WithOrigin(origin inventory.Origin) *Client {
	described := *c
	described.origin = origin
	return &described
}

// Config returns settings for typed clients that give up on a silent server as
// this one does.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Now returns the time by the API server's clock, as of its latest reply. It is
// up to a second behind.
func (c *Client) Now() time.Time { return c.clock.now() }
