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

// listen opens the addresses for metrics and probes, and returns their servers, not yet started. So a
// port in use is an error before anything is written, and port 0 is logged as the port that it became.
func (c *controller) listen() ([]*manager.Server, error) {
	endpoints := []struct {
		name, address string
		handler       http.Handler
	}{
		{name: "metrics", address: c.MetricsAddress, handler: c.metricsHandler()},
		{name: "probes", address: c.ProbeAddress, handler: c.probeHandler()},
	}
	var servers []*manager.Server
	for _, endpoint := range endpoints {
		if endpoint.address == "" {
			continue
		}
		listener, err := net.Listen("tcp", endpoint.address)
		if err != nil {
			closeListeners(servers)
			return nil, fmt.Errorf("cannot serve %s: %w; give a free HOST:PORT, such as 127.0.0.1:8080", endpoint.name, err)
		}
		c.Log.Info("Serving "+endpoint.name, "address", listener.Addr().String())
		servers = append(servers, &manager.Server{
			Name:            endpoint.name,
			Listener:        listener,
			ShutdownTimeout: new(shutdownGrace),
			Server:          &http.Server{Handler: endpoint.handler, ReadHeaderTimeout: 30 * time.Second},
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
	registries := prometheus.Gatherers{crmetrics.Registry, c.metrics.registry}
	mux.Handle("/metrics", promhttp.HandlerFor(registries, promhttp.HandlerOpts{}))
	return mux
}

// probeHandler serves /healthz and /readyz. Neither asks the API server, which a restart of the controller would not bring back.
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
