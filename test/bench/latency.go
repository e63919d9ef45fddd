package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

// roundTrip is how far away the API server is made to be.
const roundTrip = 80 * time.Millisecond

// distantKubeconfig writes a kubeconfig that reaches the API server with a delay, and returns its path.
// It has a context for each namespace, each with a port of its own, as clusters share no connection.
func (b *bench) distantKubeconfig(ctx context.Context, name string, namespaces ...string) (string, error) {
	var contexts []controlplane.Context
	for _, namespace := range namespaces {
		config := b.plane.Config()
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		go relayAll(ctx, listener, strings.TrimPrefix(config.Host, "https://"))
		config.Host = fmt.Sprint("https://", listener.Addr())
		contexts = append(contexts, controlplane.Context{Name: namespace, Config: config, Namespace: namespace})
	}
	path := filepath.Join(b.dir, name+".kubeconfig")
	return path, controlplane.WriteKubeconfig(path, contexts...)
}

// relayAll relays each connection to upstream until the listener is closed.
// It delays bytes and not requests, so that handshakes and flow control pay too.
func relayAll(ctx context.Context, listener net.Listener, upstream string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go relayConnection(ctx, client, upstream)
	}
}

func relayConnection(ctx context.Context, client net.Conn, upstream string) {
	defer client.Close()
	time.Sleep(roundTrip) // TCP's own handshake
	server, err := new(net.Dialer).DialContext(ctx, "tcp", upstream)
	if err != nil {
		return
	}
	go func() {
		relay(server, client)
		_ = server.Close()
	}()
	relay(client, server)
}

// relay copies bytes in one direction, each half a round trip late.
func relay(to io.Writer, from io.Reader) {
	type packet struct {
		data []byte
		due  time.Time
	}
	const inFlight = 4096
	packets := make(chan packet, inFlight)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			packets <- packet{data: slices.Clone(buffer[:n]), due: time.Now().Add(roundTrip / 2)}
			if err != nil {
				return
			}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // A closed end ends the reading too.
	}
}
