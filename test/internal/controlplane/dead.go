package controlplane

import (
	"io"
	"net"

	"k8s.io/client-go/rest"
)

// Dead is a cluster that never answers. It keeps its loopback port, so a
// client of it cannot reach some other server that was given the same one.
type Dead struct{ listener net.Listener }

// StartDead returns a cluster that resets every connection at once.
func StartDead() (*Dead, error) {
	return startDead(func(conn *net.TCPConn) { _ = conn.SetLinger(0) })
}

// StartSilent returns a cluster that accepts connections and says nothing.
func StartSilent() (*Dead, error) {
	return startDead(func(conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
}

// startDead accepts connections on loopback, and closes each once beforeClose has returned.
func startDead(beforeClose func(*net.TCPConn)) (*Dead, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				beforeClose(conn)
			}()
		}
	}()
	return &Dead{listener: listener}, nil
}

// Config returns a configuration that points at the dead cluster.
func (d *Dead) Config() *rest.Config {
	return &rest.Config{Host: "https://" + d.listener.Addr().String(), BearerToken: "unused"}
}

// Stop gives up the port.
func (d *Dead) Stop() { _ = d.listener.Close() }
