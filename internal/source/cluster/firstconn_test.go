package cluster

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestListsThatStartTogetherShareAConnection(t *testing.T) {
	const lists = 10
	var connections atomic.Int32
	var arrived, done sync.WaitGroup
	arrived.Add(lists)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// None may wait for another's answer.
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, `{"metadata":{}}`)
	}))
	server.EnableHTTP2 = true
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	client, err := New(&rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, inventory.Origin{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for range lists {
		done.Go(func() {
			if _, err := client.List(t.Context(), Query{Kind: workload.Deployment}); err != nil {
				t.Error(err)
			}
		})
	}
	done.Wait()
	if connections.Load() != 1 {
		t.Errorf("%d connections", connections.Load())
	}
}

// deafAtFirst accepts its first connection and never reads from it, like a dead server behind a balancer.
type deafAtFirst struct {
	net.Listener
	first chan net.Conn
	once  sync.Once
}

func (l *deafAtFirst) Accept() (net.Conn, error) {
	l.once.Do(func() {
		conn, _ := l.Listener.Accept() // The next call reports a failure.
		l.first <- conn
	})
	return l.Listener.Accept()
}

func TestOneStalledHandshakeFailsNoList(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"metadata":{}}`)
	}))
	listener := &deafAtFirst{Listener: server.Listener, first: make(chan net.Conn, 1)}
	server.EnableHTTP2 = true
	server.Listener = listener
	server.StartTLS()
	defer server.Close()
	client, err := New(&rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, inventory.Origin{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var done sync.WaitGroup
	for range 3 {
		done.Go(func() {
			if _, err := client.List(t.Context(), Query{Kind: workload.Deployment}); err != nil {
				t.Error(err)
			}
		})
	}
	done.Wait()
	_ = (<-listener.first).Close()
}
