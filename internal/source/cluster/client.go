// Package cluster talks to one API server. It returns summaries, never whole
// objects, and its writes to an existing object always carry a precondition.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/internal/source/login"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// DefaultSilence is how long a server may say nothing before it is given up on.
	DefaultSilence = 10 * time.Second
	// maxBusy is how long a server that is alive may take over a request. It is the API
	// server's own limit, of which flow control may spend a quarter in a queue.
	maxBusy = time.Minute
)

// Client is the connection to one API server. It is safe for concurrent use. It has
// no exported fields, because snapshot.Cluster is this type under a public name.
type Client struct {
	origin inventory.Origin
	config *rest.Config
	rest   *rest.RESTClient
	clock  *serverClock
	// login is nil without a credential plugin.
	login  *login.Login
	mapper func() (meta.RESTMapper, error)

	caller      *caller
	controllers *lease.Finder
	holdProbes  *holdProbes
}

// New makes a client without contacting the server. config.Timeout bounds the
// server's silence, not a whole request, so that a long list is not cut short.
// If it is zero, a server that still answers its health check gets up to maxBusy.
// mapper may be nil; it is asked only about kinds that are not built in.
func New(config *rest.Config, origin inventory.Origin, mapper func() (meta.RESTMapper, error)) (*Client, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, errBadServer
	}
	origin.Live = true
	c := &Client{origin: origin, clock: &serverClock{}, caller: &caller{}}
	c.holdProbes = &holdProbes{byNamespace: map[string]*holdProbe{}}
	c.controllers = lease.NewFinder(leaseReader{client: c})
	if err := c.connect(config, server); err != nil {
		return nil, fmt.Errorf("cannot use the connection settings for %s: %w", text.Server(config.Host), err)
	}
	if mapper == nil {
		mapper = c.discoverMapper
	}
	c.mapper = sync.OnceValues(mapper)
	return c, nil
}

// address returns the server's address for a message, without any credentials in it.
func (c *Client) address() string { return text.Server(c.config.Host) }

// connect builds the one transport that all of the client's requests share, and a REST client over it.
func (c *Client) connect(given *rest.Config, server *url.URL) error {
	config := rest.CopyConfig(given)
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return newTransport(newFirstConnection(next), server, config.Timeout, c.clock)
	})
	authenticated, pluginLogin, err := login.TransportFor(config, c.origin)
	if err != nil {
		return err
	}
	c.login = pluginLogin
	c.config = &rest.Config{
		Host:                      server.String(),
		Transport:                 authenticated,
		UserAgent:                 config.UserAgent,
		ContentConfig:             config.ContentConfig,
		WarningHandler:            config.WarningHandler,
		WarningHandlerWithContext: config.WarningHandlerWithContext,
		// Callers bound their own concurrency, and the server has flow control.
		QPS: -1,
	}
	raw := c.Config()
	raw.GroupVersion = &schema.GroupVersion{Version: "v1"}
	raw.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	c.rest, err = rest.RESTClientFor(raw)
	return err
}

// LogIn gives the cluster's credential plugin, if it has one, the chance to prompt.
// It does not wait for a plugin that hangs, and leaves a failure to the first request.
func (c *Client) LogIn(ctx context.Context) {
	if c.login != nil {
		c.login.AllowPrompt(ctx)
	}
}

// discoverMapper returns a mapper that knows short names, and keeps what it discovers in memory.
func (c *Client) discoverMapper() (meta.RESTMapper, error) {
	client, err := discovery.NewDiscoveryClientForConfig(c.DiscoveryConfig())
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

// Config returns settings for typed clients that share this one's connections,
// credentials and timeouts.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// DiscoveryConfig is Config for a discovery client, which would otherwise add a
// timeout of its own.
func (c *Client) DiscoveryConfig() *rest.Config {
	const never = 365 * 24 * time.Hour
	config := c.Config()
	config.Timeout = never
	return config
}

// Now returns the time by the API server's clock, as of its latest reply. It is
// up to a second behind.
func (c *Client) Now() time.Time { return c.clock.now() }

// Get starts a request for a path that belongs to no kind.
func (c *Client) Get() *rest.Request { return c.rest.Get() }
