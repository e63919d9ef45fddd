package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// controllerNames are the controllers that run. Later releases renamed them, but still accept these names.
const controllerNames = "deployment,replicaset,replicationcontroller,statefulset," +
	"garbagecollector,namespace,horizontalpodautoscaling,resourcequota,disruption,pvc-protection"

// run starts one of the plane's binaries, with a log in the plane's folder.
func (p *Plane) run(name string, args ...string) (*process, error) {
	// Collecting garbage less often makes the start cheaper.
	env := []string{"GOGC=200"}
	switch {
	case p.savesCPU:
		env = []string{"GOGC=400", "GOMAXPROCS=1"}
	case p.savesMemory:
		env = []string{"GOGC=50"}
	}
	return startProcess(filepath.Join(p.bin, name), p.path(name+".log"), args, env)
}

func (p *Plane) startEtcd(ctx context.Context) (err error) {
	p.etcd, err = p.run("etcd",
		"--data-dir="+p.path("etcd"),
		"--unsafe-no-fsync",
		"--logger=zap", "--log-level=error",
		"--quota-backend-bytes=8589934592",
		// A lone member still waits out an election timeout before it serves.
		"--heartbeat-interval=50", "--election-timeout=250",
		"--listen-client-urls="+p.etcdURL, "--advertise-client-urls="+p.etcdURL,
		"--listen-peer-urls="+p.etcdPeerURL, "--initial-advertise-peer-urls="+p.etcdPeerURL,
		"--initial-cluster=default="+p.etcdPeerURL,
	)
	if err != nil {
		return err
	}
	return p.etcd.await(ctx, func(ctx context.Context) error { return p.askEtcd(ctx, http.MethodGet, "/health", "") })
}

// StartAPIServer undoes StopAPIServer, with the same port, credentials and
// data, and waits until the server is ready.
func (p *Plane) StartAPIServer(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.apiServer != nil {
		return errors.New("the API server is already running")
	}
	flags := []string{
		"--etcd-servers=" + p.etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + p.apiPort,
		"--cert-dir=" + p.dir, "--tls-cert-file=" + p.path(certFile), "--tls-private-key-file=" + p.path(keyFile),
		"--token-auth-file=" + p.path(tokenFile), "--authorization-mode=RBAC",
		"--service-account-key-file=" + p.path(keyFile), "--service-account-signing-key-file=" + p.path(keyFile),
		"--service-account-issuer=https://127.0.0.1",
		// Pods then need no default ServiceAccount in their namespace.
		"--disable-admission-plugins=ServiceAccount",
		// A loopback address is not a valid endpoint.
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=127.77.0.0/24",
		"--feature-gates=" + p.featureGates,
	}
	server, err := p.run("kube-apiserver", slices.Concat(flags, p.auditFlags, p.policyFlags)...)
	if err != nil {
		return err
	}
	p.apiServer = server
	return server.await(ctx, p.probeAPIServer)
}

// mutatingPolicyFlags returns the flags that turn MutatingAdmissionPolicy on where it is beta, or off where it is stable.
func mutatingPolicyFlags(ctx context.Context, bin string, isWanted bool) ([]string, error) {
	output, err := exec.CommandContext(ctx, filepath.Join(bin, "kube-apiserver"), "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("asking kube-apiserver for its version: %w", err)
	}
	release, err := version.ParseGeneric(strings.TrimSpace(strings.TrimPrefix(string(output), "Kubernetes")))
	if err != nil {
		return nil, fmt.Errorf("reading kube-apiserver's version: %w", err)
	}
	const betaIn, stableIn = 34, 36
	const group = "admissionregistration.k8s.io"
	isStable := release.Minor() >= stableIn
	isBeta := release.Minor() >= betaIn && !isStable
	switch {
	case isBeta && isWanted:
		return []string{"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=" + group + "/v1beta1=true"}, nil
	case isStable && !isWanted:
		return []string{
			"--disable-admission-plugins=MutatingAdmissionPolicy",
			"--runtime-config=" + group + "/v1/mutatingadmissionpolicies=false," + group + "/v1/mutatingadmissionpolicybindings=false",
		}, nil
	}
	return nil, nil
}

// probeAPIServer succeeds once the server is ready and has created the default namespace.
func (p *Plane) probeAPIServer(ctx context.Context) error {
	if err := p.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	_, err := p.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	return err
}

// StopAPIServer kills the API server, as a crash would.
func (p *Plane) StopAPIServer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.apiServer.kill()
	p.apiServer = nil
}

// RestartAPIServer kills the API server and starts it again on the same port.
func (p *Plane) RestartAPIServer(ctx context.Context) error {
	p.StopAPIServer()
	return p.StartAPIServer(ctx)
}

// RestartServers restarts the API server and the controller manager. A controller manager that outlives
// the API server can report, for a minute or more, pods that it saw before, while it follows new specs.
func (p *Plane) RestartServers(ctx context.Context) error {
	p.controllers.kill()
	if err := p.RestartAPIServer(ctx); err != nil {
		return err
	}
	return p.startControllers(ctx)
}

// startControllers starts the controller manager, and waits until it works.
func (p *Plane) startControllers(ctx context.Context) (err error) {
	names := controllerNames
	if p.hasScheduler {
		names += ",daemonset"
	}
	p.controllers, err = p.run("kube-controller-manager",
		"--kubeconfig="+p.Kubeconfig(),
		"--controllers="+names,
		"--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=1000",
		"--horizontal-pod-autoscaler-sync-period=2s",
		"--horizontal-pod-autoscaler-downscale-stabilization=2s",
		"--feature-gates="+p.featureGates,
	)
	if err != nil {
		return err
	}
	return p.awaitControllers(ctx)
}

// awaitControllers waits until a controller has acted on a throw-away object.
func (p *Plane) awaitControllers(ctx context.Context) error {
	client := p.Client.CoreV1().ReplicationControllers(metav1.NamespaceDefault)
	canary, err := client.Create(ctx, &corev1.ReplicationController{
		ObjectMeta: metav1.ObjectMeta{Name: "canary"},
		Spec: corev1.ReplicationControllerSpec{
			Replicas: new(int32),
			Template: &corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "canary"}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
			},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = p.controllers.await(ctx, func(ctx context.Context) error {
		got, err := client.Get(ctx, canary.Name, metav1.GetOptions{})
		if err == nil && got.Status.ObservedGeneration == 0 {
			return errors.New("no controller has acted yet")
		}
		return err
	})
	if err != nil {
		return err
	}
	// The default for this kind is to orphan, which would leave the object terminating.
	return client.Delete(ctx, canary.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

// FreezeControllers suspends the controller manager, for every namespace.
func (p *Plane) FreezeControllers() error { return p.setControllersFrozen(true) }

// ThawControllers undoes FreezeControllers.
func (p *Plane) ThawControllers() error { return p.setControllersFrozen(false) }

func (p *Plane) setControllersFrozen(frozen bool) error {
	if p.controllers == nil {
		return errors.New("this control plane has no controller manager")
	}
	return setFrozen(p.controllers.cmd.Process, frozen)
}

// Compact makes etcd drop every old version, as the API server has it do every five minutes.
func (p *Plane) Compact(ctx context.Context) error {
	newest, err := p.Client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	return p.askEtcd(ctx, http.MethodPost, "/v3/kv/compaction", `{"physical":true,"revision":`+newest.ResourceVersion+`}`)
}

// askEtcd sends a request to etcd, and fails unless the answer is 200.
func (p *Plane) askEtcd(ctx context.Context, method, path, body string) error {
	req, err := http.NewRequestWithContext(ctx, method, p.etcdURL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, resp.Status)
	}
	return nil
}
