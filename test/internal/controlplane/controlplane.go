// Package controlplane runs a real etcd, kube-apiserver and
// kube-controller-manager on loopback, with a stand-in for the kubelet, and on
// request a real kube-scheduler.
//
// The servers are killed and their files removed when the process that started
// them ends, however it ends.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
)

// Options adjusts a control plane. The zero value starts everything but the scheduler.
type Options struct {
	// NoControllers leaves out the controller manager and the kubelet, so
	// objects stay exactly as they are written.
	NoControllers bool

	// Scheduler also runs kube-scheduler and the DaemonSet controller, unless NoControllers is set.
	// The stand-in kubelet then creates no nodes and binds no pods.
	Scheduler bool

	// AuditPolicy, if set, is the YAML of an audit policy, and makes the API server write Plane.AuditLog.
	AuditPolicy string

	// FeatureGates, such as "HPAScaleToZero=true", is given to the API server, the controller manager and the scheduler.
	FeatureGates string

	// NoMutatingPolicies leaves MutatingAdmissionPolicy off, as Kubernetes 1.34 and 1.35 do by default.
	// Earlier releases never serve it here, and later ones have it turned off.
	NoMutatingPolicies bool

	// SaveCPU runs each server on one core, with more memory. The same work then takes
	// less CPU, which suits planes that share a machine, and not a benchmark of wall time.
	SaveCPU bool

	// SaveMemory makes the servers collect garbage often, which halves their memory.
	SaveMemory bool

	// Setup runs once the API server is ready, before the controller manager
	// starts. Install CRDs here: the autoscaler and the garbage collector take
	// up to 30 seconds to notice one that arrives later.
	Setup func(context.Context, *Plane) error
}

// Plane is a running control plane.
type Plane struct {
	// Client has every right and no rate limit.
	Client kubernetes.Interface
	// Kubelet is nil under Options.NoControllers.
	Kubelet *kubelet.Kubelet

	bin, dir         string
	etcdURL, apiPort string
	etcdPeerURL      string
	caPEM            []byte
	adminToken       string
	dirReaper        *reaper
	auditFlags       []string
	policyFlags      []string
	featureGates     string
	savesCPU         bool
	savesMemory      bool
	hasScheduler     bool

	mu                                      sync.Mutex
	etcd, apiServer, controllers, scheduler *process
}

// Start returns a control plane that is ready for use. ctx bounds only the
// start; Stop ends it.
func Start(ctx context.Context, opts Options) (*Plane, error) {
	bin, err := Binaries(ctx)
	if err != nil {
		return nil, err
	}
	// Another process can take a free port before a server binds it.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		p := &Plane{
			bin:          bin,
			featureGates: opts.FeatureGates,
			savesCPU:     opts.SaveCPU,
			savesMemory:  opts.SaveMemory,
			hasScheduler: opts.Scheduler,
		}
		err := p.start(ctx, opts)
		if err == nil {
			return p, nil
		}
		p.Stop()
		if !errors.Is(err, errPortTaken) || attempt == attempts {
			return nil, fmt.Errorf("starting a control plane: %w", err)
		}
	}
}

func (p *Plane) start(ctx context.Context, opts Options) (err error) {
	if err := p.prepare(opts); err != nil {
		return err
	}
	p.policyFlags, err = mutatingPolicyFlags(ctx, p.bin, !opts.NoMutatingPolicies)
	if err != nil {
		return err
	}
	p.Client, err = kubernetes.NewForConfig(p.Config())
	if err != nil {
		return err
	}
	if err := p.startEtcd(ctx); err != nil {
		return err
	}
	if err := p.StartAPIServer(ctx); err != nil {
		return err
	}
	if opts.Setup != nil {
		if err := opts.Setup(ctx, p); err != nil {
			return err
		}
	}
	if opts.NoControllers {
		return nil
	}
	if err := p.startControllers(ctx); err != nil {
		return err
	}
	if opts.Scheduler {
		p.Kubelet = kubelet.StartWithoutBinding(ctx, p.Client)
		return p.StartScheduler(ctx)
	}
	p.Kubelet, err = kubelet.Start(ctx, p.Client)
	return err
}

// prepare chooses the ports, and makes a folder with the files that the servers read.
func (p *Plane) prepare(opts Options) (err error) {
	p.dir, err = os.MkdirTemp("", "controlplane-")
	if err != nil {
		return err
	}
	p.dirReaper, err = startReaper(`sleep 1; rm -rf "$1"`, p.dir)
	if err != nil {
		return err
	}
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	p.apiPort = ports[0]
	p.etcdURL = "http://" + loopback(ports[1])
	p.etcdPeerURL = "http://" + loopback(ports[2])
	if err := p.writeCredentials(); err != nil {
		return err
	}
	if opts.AuditPolicy == "" {
		return nil
	}
	p.auditFlags = []string{"--audit-policy-file=" + p.path("audit.yaml"), "--audit-log-path=" + p.AuditLog()}
	return os.WriteFile(p.path("audit.yaml"), []byte(opts.AuditPolicy), 0o600)
}

// Stop kills the servers and removes their files. It may be called twice.
func (p *Plane) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Kubelet != nil {
		p.Kubelet.Stop()
	}
	p.scheduler.kill()
	p.controllers.kill()
	p.apiServer.kill()
	p.etcd.kill()
	_ = os.RemoveAll(p.dir) // a leftover in the temporary folder harms nobody
	p.dirReaper.dismiss()
}

// Config returns a new administrator's configuration with no rate limit.
func (p *Plane) Config() *rest.Config {
	return &rest.Config{
		Host:            "https://" + loopback(p.apiPort),
		BearerToken:     p.adminToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: p.caPEM},
		UserAgent:       "test",
		QPS:             -1,
	}
}

// Kubeconfig returns the path of the administrator's kubeconfig.
func (p *Plane) Kubeconfig() string { return p.path("kubeconfig") }

// Kubectl returns the path of the kubectl that matches the servers.
func (p *Plane) Kubectl() string { return filepath.Join(p.bin, "kubectl") }

// AuditLog returns the path of the log that Options.AuditPolicy asks for.
func (p *Plane) AuditLog() string { return p.path("audit.log") }

// EtcdURL returns where etcd serves its clients, without TLS.
func (p *Plane) EtcdURL() string { return p.etcdURL }

func (p *Plane) path(name string) string { return filepath.Join(p.dir, name) }

func loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }

// freePorts returns n free ports on loopback. It holds each until it has them all, so that they differ.
func freePorts(n int) ([]string, error) {
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
