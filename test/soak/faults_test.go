package soak

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

type fault string

const (
	delayedWatch    fault = "delayed watch"
	staleWatch      fault = "stale watch"
	expiredWatch    fault = "expired watch"
	cutWatch        fault = "cut watch"
	expiredContinue fault = "expired continue token"
	conflict        fault = "409"
	throttled       fault = "429 with Retry-After"
	serverError     fault = "5xx"
	lostReply       fault = "lost reply"
	hang            fault = "hang"
	overtaken       fault = "overtaken request"
	staleRead       fault = "stale read"
	kill            fault = "kill"
	targetRecreated fault = "target recreated"
	scaleRecreated  fault = "ServiceScale recreated"
	scaledByHand    fault = "person's scale"
	stoppedByHand   fault = "person's stop"
	brokenGlass     fault = "break-glass scale"
	plantedDrift    fault = "planted drift"
	serverRestart   fault = "API server restart"
	skewedClock     fault = "skewed clock"
	failedPod       fault = "failed pod"
	boundsEdited    fault = "owner's edit of bounds"
	manifestApplied fault = "applied manifest"
	countRefused    fault = "count refused by admission"
	countChanged    fault = "count changed by admission"
)

func allFaults() []fault {
	return []fault{
		delayedWatch, staleWatch, expiredWatch, cutWatch, expiredContinue, conflict, throttled, serverError, lostReply,
		hang, overtaken, staleRead, kill, targetRecreated, scaleRecreated, scaledByHand, stoppedByHand, brokenGlass,
		plantedDrift, serverRestart, skewedClock, failedPod, boundsEdited, manifestApplied, countRefused, countChanged,
	}
}

// tally counts what really happened, as opposed to what was scheduled.
type tally[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
}

func (t *tally[K]) add(key K, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[K]int{}
	}
	t.counts[key] += n
}

func (t *tally[K]) all() map[K]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}

var errKilled = errors.New("the client was killed")

// strikes decides whether a fault that could happen now does.
func (a *actor) strikes(f fault, oneIn int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.storm.Err() == nil && a.faults[f] && a.dice.oneIn(oneIn)
}

func choose[T any](a *actor, from ...T) T {
	a.mu.Lock()
	defer a.mu.Unlock()
	return pick(a.dice, from...)
}

const scaleResource = "deployments/scale"

// targetResources are those that a reconcile writes with a precondition.
var targetResources = []string{"deployments", "statefulsets", "clonesets", "rollouts", "horizontalpodautoscalers"}

// disturb is the hook on all of an actor's requests.
func (a *actor) disturb(req *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
	fire := func(f fault, hook faultproxy.Hook) (*http.Response, error) {
		a.fired.add(f, 1)
		return hook(req, next)
	}
	isWrite := faultproxy.Writes(req) && req.Resource != "leases"
	isTarget := req.Name != "" && (slices.Contains(targetResources, req.Resource) || req.Resource == scaleResource)
	// A command starts with a dozen lists, which would otherwise draw most of the faults.
	rarity := 12
	if req.Verb == "list" || req.Resource == "leases" {
		rarity = 120
	}
	if req.Verb == "list" && a.strikes(expiredContinue, 3) {
		req.Query.Set("limit", "1")
	}
	switch stale := a.takeStaleReply(req); {
	case stale != nil:
		a.fired.add(staleRead, 1)
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}, "Date": {time.Now().UTC().Format(http.TimeFormat)}},
			Body: io.NopCloser(bytes.NewReader(stale)), ContentLength: int64(len(stale)),
		}, nil
	case req.Verb == "watch" && a.strikes(delayedWatch, 2):
		return fire(delayedWatch, faultproxy.DelayEvents(choose(a, 50*time.Millisecond, 200*time.Millisecond, 600*time.Millisecond)))
	case req.Query.Has("continue") && a.strikes(expiredContinue, 3):
		return fire(expiredContinue, faultproxy.Fail(http.StatusGone))
	case req.Verb == "patch" && a.strikes(conflict, 6):
		return fire(conflict, faultproxy.Fail(http.StatusConflict))
	case a.strikes(throttled, 2*rarity):
		return fire(throttled, faultproxy.FailRetryAfter(http.StatusTooManyRequests, 1))
	case a.strikes(serverError, rarity):
		return fire(serverError, faultproxy.Fail(choose(a, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable)))
	case a.mayHang.Load() && a.strikes(hang, rarity/2):
		return fire(hang, faultproxy.Hang)
	case isWrite && a.strikes(lostReply, 6):
		return a.afterLanding(next, lostReply, func() (*http.Response, error) {
			return choose(a, faultproxy.Fail(http.StatusGatewayTimeout), dropConnection)(req, nil)
		})
	case isWrite && a.strikes(kill, 30):
		a.kill()
		return fire(kill, dropConnection)
	case isWrite && a.strikes(kill, 20):
		return a.afterLanding(next, kill, func() (*http.Response, error) {
			a.kill()
			return nil, errKilled
		})
	case isTarget && isWrite && req.Resource != scaleResource && a.strikes(staleRead, 2):
		return a.staleAfterWrite(req, next)
	case (isTarget || readsServiceScale(req)) && a.strikes(overtaken, 3):
		a.awaitRivalWrite(req)
	}
	return next()
}

func dropConnection(*faultproxy.Request, faultproxy.Next) (*http.Response, error) {
	return nil, errKilled
}

// afterLanding replaces the reply to a write, if the write was accepted.
func (a *actor) afterLanding(next faultproxy.Next, f fault, instead faultproxy.Next) (*http.Response, error) {
	resp, err := next()
	if err != nil || resp.StatusCode >= http.StatusMultipleChoices {
		return resp, err
	}
	resp.Body.Close()
	a.fired.add(f, 1)
	return instead()
}

// awaitRivalWrite holds a request until another reconciler has written the same
// target. That is the race that the fence and the precondition are for.
func (a *actor) awaitRivalWrite(req *faultproxy.Request) {
	ctx, cancel := context.WithTimeout(req.Context(), shortTimeout/2)
	defer cancel()
	known := len(a.objects())
	for sleep(ctx, glance) {
		objects := a.objects()
		if slices.ContainsFunc(objects[min(known, len(objects)):], func(o history.Object) bool { return o.ByProduct && o.Name == req.Name }) {
			a.fired.add(overtaken, 1)
			return
		}
	}
}

// staleAfterWrite has the next read of a target and its ReplicaSets show them as
// they were before this write, as a cache would.
func (a *actor) staleAfterWrite(req *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
	api := a.ns.Client.AppsV1().RESTClient()
	target, targetErr := api.Get().AbsPath(req.Path).SetHeader("Accept", "application/json").DoRaw(req.Context())
	sets, setsErr := api.Get().Namespace(a.ns.Name).Resource("replicasets").Param("labelSelector", "app="+req.Name).
		SetHeader("Accept", "application/json").DoRaw(req.Context())
	resp, err := next()
	if errors.Join(targetErr, setsErr, err) == nil && resp.StatusCode == http.StatusOK {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.stale = &staleView{name: req.Name, path: req.Path, target: target, sets: sets}
	}
	return resp, err
}

type staleView struct {
	name, path   string
	target, sets []byte
}

func (a *actor) takeStaleReply(req *faultproxy.Request) (body []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch view := a.stale; {
	case view == nil || a.storm.Err() != nil:
	case req.Verb == "get" && req.Path == view.path:
		body, view.target = view.target, nil
	case view.target == nil && req.Resource == "replicasets" && req.Query.Get("labelSelector") == "app="+view.name:
		body, a.stale = view.sets, nil
	}
	return body
}

// disturbWatches works on the open watches, one kind at a time, until the storm ends.
func (a *actor) disturbWatches() {
	for sleep(a.storm, 300*time.Millisecond) {
		watches := faultproxy.On("watch", choose(a, v1alpha1.Resource, "deployments", "replicasets", "horizontalpodautoscalers", a.resourceOf(db)+"s"))
		switch {
		case a.strikes(staleWatch, 3):
			open := slices.DeleteFunc(a.proxy.Log(watches), func(e faultproxy.Entry) bool { return e.Status != http.StatusOK || !e.End.IsZero() })
			a.fired.add(staleWatch, len(open))
			release := a.proxy.HoldWatches(watches)
			sleep(a.storm, time.Second)
			release()
		case a.strikes(expiredWatch, 4):
			a.fired.add(expiredWatch, a.proxy.ExpireWatches(watches))
		case a.strikes(cutWatch, 4):
			a.fired.add(cutWatch, a.proxy.CutWatches(watches))
		}
	}
}

func readsServiceScale(req *faultproxy.Request) bool {
	return req.Resource == v1alpha1.Resource && req.Verb == "get"
}
