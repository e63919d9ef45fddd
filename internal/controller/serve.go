package controller

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

// listen opens the addresses itself, so that a port in use is an error before
// anything is written, and port 0 is logged as the port that it became.
func (c *controller) listen() (servers []*manager.Server, err error) {
	for _, s := range []struct {
		name, address string
		handler       http.Handler
	}{
		{"metrics", c.MetricsAddress, c.metricsHandler()},
		{"probes", c.ProbeAddress, c.probeHandler()},
	} {
		if s.address == "" {
			continue
		}
		listener, err := net.Listen("tcp", s.address)
		if err != nil {
			closeListeners(servers)
			return nil, fmt.Errorf("cannot serve %s: %w; give a free HOST:PORT, such as 127.0.0.1:8080", s.name, err)
		}
		c.Log.Info("Serving "+s.name, "address", listener.Addr().String())
		servers = append(servers, &manager.Server{
			Name: s.name, Listener: listener, ShutdownTimeout: new(shutdownGrace),
			Server: &http.Server{Handler: s.handler, ReadHeaderTimeout: 30 * time.Second},
		})
	}
	return servers, nil
}

func closeListeners(servers []*manager.Server) {
	for _, server := range servers {
		_ = server.Listener.Close()
	}
}

func (c *controller) metricsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(prometheus.Gatherers{crmetrics.Registry, c.metrics.registry}, promhttp.HandlerOpts{}))
	return mux
}

// probeHandler asks nothing of the API server: a restart would not bring it back.
func (c *controller) probeHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/healthz", healthz.CheckHandler{Checker: healthz.Ping})
	mux.Handle("/readyz", healthz.CheckHandler{Checker: func(*http.Request) error {
		if !c.isSynced() {
			return errors.New("the cluster has not been read yet")
		}
		return nil
	}})
	return mux
}
