package cluster

import (
	"net/http"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Query says which objects of a kind are wanted. An empty namespace means all.
type Query struct {
	Kind          *workload.Kind
	Namespace     string
	LabelSelector string
	FieldSelector string
	// SkipReady drops ready pods as they arrive, which no selector can do.
	SkipReady bool
	// Generic reads each object as a *workload.Generic.
	Generic bool
	// Decoder, if set, makes the summaries of a list in place of workload.Decode.
	Decoder Decoder
	// Optional marks a list that users are often refused. Its result is not recorded as its kind's
	// health, and a refusal costs no further request to see whether the kind is installed.
	Optional bool
	// Cached lets the server answer from its watch cache, which may lag, in one page.
	// Otherwise a selector can make it read every object from etcd.
	Cached bool
	// At lists the objects as they were at this resourceVersion.
	At string
}

// Decoder summarizes objects. Several goroutines call it at once.
type Decoder interface {
	Decode(workload.Encoded) (workload.Object, error)
}

// collectionRequest starts a list or a watch, with the query's namespace and selectors.
func (c *Client) collectionRequest(e endpoint, q Query) *rest.Request {
	request := c.request(http.MethodGet, e, q.Namespace)
	if q.LabelSelector != "" {
		request.Param("labelSelector", q.LabelSelector)
	}
	if q.FieldSelector != "" {
		request.Param("fieldSelector", q.FieldSelector)
	}
	if q.Generic {
		// That a kind is deprecated is no news for someone who did not ask for it.
		request.WarningHandler(rest.NoWarnings{})
	}
	return request
}

// ReplicaSetsOf is the query for the ReplicaSets that a workload may control.
func ReplicaSetsOf(w *workload.Workload) Query {
	return Query{Kind: workload.ReplicaSet, Namespace: w.Namespace, LabelSelector: w.Selector().String()}
}

// Named is the query for one object.
func Named(kind *workload.Kind, namespace, name string) Query {
	return Query{Kind: kind, Namespace: namespace, FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// FailedCreates is the query for the Events that tell of pods which workloads of a kind could not create.
func FailedCreates(kind *workload.Kind, namespace string) Query {
	about := fields.Set{"involvedObject.kind": kind.Name, "reason": "FailedCreate"}
	return Query{Kind: workload.EventKind, Namespace: namespace, FieldSelector: about.String()}
}

// For returns a copy of the query for each kind.
func (q Query) For(kinds ...*workload.Kind) (queries []Query) {
	for _, kind := range kinds {
		q.Kind = kind
		queries = append(queries, q)
	}
	return queries
}
