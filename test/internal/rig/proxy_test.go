package rig_test

// The fault proxy is tested here to share this package's control plane.

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// proxied is a client of a Deployment "web" through a proxy.
type proxied struct {
	*faultproxy.Proxy
	t      *testing.T
	ns     *rig.Namespace
	client appsclient.DeploymentInterface
}

func inEachEncoding(t *testing.T, test func(*testing.T, proxied)) {
	t.Parallel()
	for name, contentType := range map[string]string{"json": runtime.ContentTypeJSON, "protobuf": runtime.ContentTypeProtobuf} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Namespace(t)
			web := rig.Deployment("web", 0)
			web.Annotations = map[string]string{"padding": strings.Repeat("x", 150<<10)} // enough to be compressed
			ns.Create(web)
			ns.WaitRollout("web")
			_, proxy := ns.Proxied()
			config := proxy.Config()
			config.ContentType = contentType
			test(t, proxied{proxy, t, ns, appsclient.NewForConfigOrDie(config).Deployments(ns.Name)})
		})
	}
}

func (p proxied) get() (*appsv1.Deployment, error) {
	return p.client.Get(p.t.Context(), "web", metav1.GetOptions{})
}

func (p proxied) label(value string) error {
	patch := `{"metadata":{"labels":{"mark":"` + value + `"}}}`
	_, err := p.client.Patch(p.t.Context(), "web", types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}

func (p proxied) wantStored(value string) {
	p.t.Helper()
	if got := p.ns.Deployment("web").Labels["mark"]; got != value {
		p.t.Fatalf("the stored label is %q, want %q", got, value)
	}
}

func (p proxied) wantRead(value string) {
	p.t.Helper()
	got, err := p.get()
	rig.Check(p.t, err)
	if got.Labels["mark"] != value {
		p.t.Fatalf("read the label %q, want %q", got.Labels["mark"], value)
	}
}

func (p proxied) once(hook faultproxy.Hook) { p.Hook(faultproxy.On("*", "deployments").First(1), hook) }

func TestProxyWriteFaults(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, p proxied) {
		for code, is := range map[int]func(error) bool{
			409: apierrors.IsConflict, 410: apierrors.IsResourceExpired,
			429: apierrors.IsTooManyRequests, 503: apierrors.IsServiceUnavailable,
		} {
			p.once(faultproxy.Fail(code))
			if err := p.label("refused"); !is(err) {
				t.Errorf("Fail(%d) gave %v", code, err)
			}
		}
		p.wantStored("")

		p.ResetLog()
		p.once(faultproxy.FailRetryAfter(429, 1))
		rig.Check(t, p.label("retried"))
		log := p.Log(faultproxy.Writes)
		wasThrottledOnce := len(log) == 2 && log[0].Status == 429
		wasRetried := wasThrottledOnce && log[1].Name == "web" && bytes.Contains(log[1].Body, []byte("retried"))
		if !wasRetried || log.RoundTrips() == 0 {
			t.Errorf("want a refused patch and its retry, got\n%s", log)
		}

		p.once(faultproxy.DropReply)
		if p.label("landed") == nil {
			t.Error("the reply was not dropped")
		}
		p.wantStored("landed")

		gate := faultproxy.NewGate()
		done := make(chan error, 1)
		p.once(gate.HoldRequest)
		go func() { done <- p.label("held") }()
		rig.Receive(t, gate.Arrived())
		p.wantStored("landed")
		gate.Release()
		rig.Check(t, rig.Receive(t, done))
		p.wantStored("held")

		p.once(faultproxy.RewriteRequest(func(body []byte) []byte { return bytes.ReplaceAll(body, []byte("sent"), []byte("altered")) }))
		rig.Check(t, p.label("sent"))
		p.wantStored("altered")

		p.once(faultproxy.Before(func() { done <- p.label("rival") }))
		p.wantRead("rival")
		rig.Check(t, <-done)
	})
}

func TestProxyReadFaults(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, p proxied) {
		remove := p.Hook(faultproxy.On("get", "deployments"), faultproxy.Replay())
		p.wantRead("")
		if log := p.Log(faultproxy.Any); log[0].Bytes == 0 || log[0].Bytes > 100<<10 {
			t.Errorf("want a compressed reply, got\n%s", log)
		}
		rig.Check(t, p.label("new"))
		p.wantRead("")
		remove()
		p.wantRead("new")

		p.once(faultproxy.EditReply(func(obj runtime.Object) { obj.(*appsv1.Deployment).Labels["mark"] = "edited" }))
		p.wantRead("edited")

		p.once(faultproxy.Hang)
		ctx, cancel := context.WithTimeout(t.Context(), settle)
		defer cancel()
		if _, err := p.client.Get(ctx, "web", metav1.GetOptions{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a hanging request gave %v", err)
		}

		p.Hook(faultproxy.Any, faultproxy.SkewDate(48*time.Hour))
		client, err := rest.HTTPClientFor(p.Config())
		rig.Check(t, err)
		resp, err := client.Get(p.Config().Host + "/version")
		rig.Check(t, err)
		defer resp.Body.Close()
		if date, err := http.ParseTime(resp.Header.Get("Date")); err != nil || time.Until(date) < 47*time.Hour {
			t.Errorf("the date %q is not skewed", resp.Header.Get("Date"))
		}
	})
}

func TestProxyWatchFaults(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, p proxied) {
		open := func() <-chan watch.Event {
			w, err := p.client.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
			rig.Check(t, err)
			if event := rig.Receive(t, w.ResultChan()); event.Type != watch.Added {
				t.Fatalf("the first event is %q", event.Type)
			}
			return w.ResultChan()
		}
		// skip returns the first event that is not an ordinary change.
		skip := func(events <-chan watch.Event) watch.Event {
			for {
				if event := rig.Receive(t, events); event.Type != watch.Modified {
					return event
				}
			}
		}
		marked := func(event watch.Event) bool { return event.Object.(*appsv1.Deployment).Labels["mark"] == "held" }

		events := open()
		release := p.HoldWatches(faultproxy.Any)
		rig.Check(t, p.label("held"))
		rig.Consistently(t, settle, func() error {
			select {
			case event := <-events:
				if marked(event) {
					return errors.New("an event passed the hold")
				}
			default:
			}
			return nil
		})
		release()
		for seen := false; !seen; {
			seen = marked(rig.Receive(t, events))
		}

		p.ExpireWatches(faultproxy.Any)
		if event := skip(events); event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
			t.Errorf("an expired watch gave %v", event)
		}

		p.once(faultproxy.DelayEvents(settle))
		start := time.Now()
		events = open()
		if took := time.Since(start); took < settle {
			t.Errorf("a delayed event came after %s", took)
		}
		if n := p.CutWatches(faultproxy.On("watch", "deployments")); n != 1 {
			t.Errorf("cut %d watches, want 1", n)
		}
		if event := skip(events); event.Type != "" && event.Type != watch.Error {
			t.Errorf("a cut watch gave %q", event.Type)
		}
	})
}
