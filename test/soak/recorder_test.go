package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// recorder watches etcd itself. A watch through the API server cannot resume
// across its restart, and would give each kind an order of its own.
type recorder struct {
	url string

	mu       sync.Mutex
	revision int64
	tapes    map[string]*tape // by namespace
	err      error
}

// tape is the record of one namespace.
type tape struct {
	skew    time.Duration
	objects []history.Object
	latest  map[string]stored // by key
}

// stored is the version that the next one of its key is compared with.
type stored struct {
	history.Object
	managedFields []metav1.ManagedFieldsEntry
}

type etcdEvent struct {
	Type string
	KV   struct {
		Key, Value []byte
		Revision   int64 `json:"mod_revision,string"`
	}
}

// startRecorder records until ctx ends.
func startRecorder(ctx context.Context, etcdURL string) (*recorder, error) {
	r := &recorder{url: etcdURL, tapes: map[string]*tape{}}
	var err error
	r.revision, err = r.now(ctx)
	if err != nil {
		return nil, err
	}
	// From the zero byte to the zero byte is every key.
	body, err := r.post(ctx, "/v3/watch", fmt.Sprintf(`{"create_request":{"key":"AA==","range_end":"AA==","start_revision":%d}}`, r.revision+1))
	if err != nil {
		return nil, err
	}
	go func() {
		defer body.Close()
		err := r.follow(json.NewDecoder(body))
		r.mu.Lock()
		defer r.mu.Unlock()
		r.err = fmt.Errorf("the recording has a gap: %w", err)
	}()
	return r, nil
}

func (r *recorder) post(ctx context.Context, path, body string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url+path, bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("etcd answered %s to %s", resp.Status, path)
	}
	return resp.Body, nil
}

// now returns the revision of the latest write.
func (r *recorder) now(ctx context.Context) (int64, error) {
	body, err := r.post(ctx, "/v3/kv/range", `{"key":"AA=="}`)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	var reply struct {
		Header struct {
			Revision int64 `json:"revision,string"`
		}
	}
	err = json.NewDecoder(body).Decode(&reply)
	return reply.Header.Revision, err
}

func (r *recorder) follow(stream *json.Decoder) error {
	for {
		var message struct {
			Result *struct {
				Canceled bool
				Events   []etcdEvent
			}
		}
		if err := stream.Decode(&message); err != nil {
			return err
		}
		if message.Result == nil || message.Result.Canceled {
			return errors.New("etcd ended the watch")
		}
		for _, event := range message.Result.Events {
			if err := r.add(event); err != nil {
				return err
			}
		}
	}
}

func (r *recorder) add(event etcdEvent) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revision = event.KV.Revision
	key := string(event.KV.Key)
	parts := strings.Split(key, "/")
	if len(parts) < 5 {
		return nil
	}
	resource := parts[len(parts)-3]
	tape := r.tapes[parts[len(parts)-2]]
	if tape == nil || !slices.Contains(append([]string{"servicescales", "replicasets", "pods", "persistentvolumeclaims"}, targetResources...), resource) {
		return nil
	}
	next := tape.latest[key]
	if event.Type == "DELETE" {
		next.Deleted = true
		next.ByProduct = false
		next.Writer = ""
	} else {
		next, err = summarize(resource, event.KV.Value, next)
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	next.Revision = event.KV.Revision
	next.Seen = time.Now().Add(tape.skew)
	tape.latest[key] = next
	tape.objects = append(tape.objects, next.Object)
	return nil
}

// record starts on a namespace that is still empty.
func (r *recorder) record(namespace string, skew time.Duration) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tapes[namespace] = &tape{skew: skew, latest: map[string]stored{}}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tapes, namespace)
	}
}

// soFar may lag behind the cluster.
func (r *recorder) soFar(namespace string) []history.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	if tape := r.tapes[namespace]; tape != nil {
		return slices.Clip(tape.objects)
	}
	return nil
}

// all includes every write that was made before the call.
func (r *recorder) all(ctx context.Context, namespace string) ([]history.Object, error) {
	want, err := r.now(ctx)
	for err == nil {
		r.mu.Lock()
		caughtUp := r.revision >= want
		err = r.err
		r.mu.Unlock()
		if caughtUp {
			return slices.Clone(r.soFar(namespace)), nil
		}
		time.Sleep(glance)
	}
	return nil, err
}
