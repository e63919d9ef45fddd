// Package rig is what the end-to-end tests share: a real cluster, a namespace
// for each test, the built plugin, and ways to stage and observe workloads.
// Its helpers fail the test instead of returning errors.
//
//	var cluster rig.Cluster
//
//	func TestMain(m *testing.M) { cluster.Main(m) }
//
//	func TestHeal(t *testing.T) {
//		ns := cluster.Namespace(t)
//		ns.Stuck("web")
//		ns.Run("heal", "web").WantExit(0)
//		ns.WaitRollout("web")
//	}
package rig

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// Cluster is a control plane and the plugin to run against it. Set any options,
// then call Main or Start.
type Cluster struct {
	// Options is passed to controlplane.Start.
	Options controlplane.Options
	// NoCRDs leaves out the CloneSet, Rollout and Widget kinds.
	NoCRDs bool
	// Hold installs the hold, if Options.Setup installs the ServiceScale CRD and the release of Kubernetes can have it.
	// The environment variable HOLD overrides it: "on" sets it, and "off" also turns the API off.
	Hold bool

	*controlplane.Plane
	Dynamic dynamic.Interface

	plugin       pluginBuild
	stopStandIns func()
	hasHold      bool
}

// Main is the whole of a TestMain: it runs the tests while the cluster is up.
func (c *Cluster) Main(m *testing.M) { Main(m, c) }

// Main is Cluster.Main for a package whose tests share several clusters.
func Main(m *testing.M, clusters ...*Cluster) {
	// The tests mostly wait, so more of them run at once than there are cores. The -parallel flag still overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	flag.Parse()
	for i, c := range clusters {
		if err := c.start(context.Background()); err != nil {
			for _, started := range clusters[:i] {
				started.stop()
			}
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		defer c.stop()
	}
	m.Run() // its result becomes the exit code when TestMain returns
}

// Start brings the cluster up for one test: one that needs a second cluster,
// or that would disturb the others by restarting or freezing a server.
func (c *Cluster) Start(t testing.TB) *Cluster {
	t.Helper()
	Check(t, c.start(t.Context()))
	t.Cleanup(c.stop)
	return c
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if err := c.overrideHold(os.Getenv("HOLD")); err != nil {
		return err
	}
	opts := c.Options
	opts.Setup = c.setUp
	opts.SaveCPU = !isBenchmarkRun()
	c.Plane, err = controlplane.Start(ctx, opts)
	if err != nil && c.stopStandIns != nil {
		c.stopStandIns()
	}
	return err
}

// isBenchmarkRun reports whether go test was given -bench. The flags must have been parsed.
func isBenchmarkRun() bool {
	bench := flag.Lookup("test.bench")
	return bench != nil && bench.Value.String() != ""
}

// setUp makes the dynamic client and starts the stand-ins, runs the Setup of the options, and installs the hold.
func (c *Cluster) setUp(ctx context.Context, plane *controlplane.Plane) (err error) {
	c.Dynamic, err = dynamic.NewForConfig(plane.Config())
	if err != nil {
		return err
	}
	if !c.NoCRDs {
		c.stopStandIns, err = standin.Start(ctx, plane.Config())
		if err != nil {
			return err
		}
	}
	if c.Options.Setup == nil {
		return nil
	}
	if err := c.Options.Setup(ctx, plane); err != nil || !c.Hold {
		return err
	}
	c.hasHold, err = installHold(ctx, plane)
	return err
}

func (c *Cluster) stop() {
	if c.stopStandIns != nil {
		c.stopStandIns()
	}
	c.Stop()
}

// Namespace is one test's part of a cluster. Commands run through it default
// to that namespace, and act as an administrator.
type Namespace struct {
	*User
	Name   string
	Client kubernetes.Interface

	t       testing.TB
	cluster *Cluster
}

// Namespace creates a namespace for one test. It is not deleted afterwards, since sweeping a namespace
// costs the servers more than most tests do. Only its HPAs are deleted,
// since they would go on working every two seconds.
func (c *Cluster) Namespace(t testing.TB) *Namespace {
	t.Helper()
	const maxPrefix = 30
	prefix := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(t.Name()), "-")
	prefix = prefix[:min(len(prefix), maxPrefix)]
	ns := c.namespace(t, metav1.ObjectMeta{GenerateName: prefix + "-"})
	t.Cleanup(func() {
		autoscalers := c.Client.AutoscalingV2().HorizontalPodAutoscalers(ns.Name)
		ctx := context.WithoutCancel(t.Context())
		if err := autoscalers.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
			t.Logf("deleting the HPAs of %s: %v", ns.Name, err)
		}
	})
	return ns
}

// Parallel starts a parallel test in a namespace of its own.
func (c *Cluster) Parallel(t *testing.T) *Namespace {
	t.Helper()
	t.Parallel()
	return c.Namespace(t)
}

// NamespaceNamed creates a namespace with a fixed name, as for a test that needs the same
// one in several clusters. Its deletion starts when the test ends.
func (c *Cluster) NamespaceNamed(t testing.TB, name string) *Namespace {
	t.Helper()
	ns := c.namespace(t, metav1.ObjectMeta{Name: name})
	t.Cleanup(func() {
		ns.SetKubelet(kubelet.Policy{Manual: true}) // or pods held terminating would stay
		if err := c.Client.CoreV1().Namespaces().Delete(context.WithoutCancel(t.Context()), name, metav1.DeleteOptions{}); err != nil {
			t.Logf("deleting namespace %s: %v", name, err)
		}
	})
	return ns
}

func (c *Cluster) namespace(t testing.TB, meta metav1.ObjectMeta) *Namespace {
	t.Helper()
	created, err := c.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: meta}, metav1.CreateOptions{})
	Check(t, err)
	ns := &Namespace{Name: created.Name, Client: c.Client, t: t, cluster: c}
	ns.User = ns.As(c.Config())
	return ns
}

// SetKubelet changes how the namespace's pods start and stop.
func (ns *Namespace) SetKubelet(policy kubelet.Policy) {
	if ns.cluster.Kubelet != nil {
		ns.cluster.Kubelet.SetPolicy(ns.Name, policy)
	}
}

// SetPod sets the node and status of a pod that the kubelet treats as manual.
func (ns *Namespace) SetPod(name string, state kubelet.PodState) {
	ns.t.Helper()
	Check(ns.t, ns.cluster.Kubelet.SetPod(ns.t.Context(), ns.Name, name, state))
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
