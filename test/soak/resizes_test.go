package soak

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// Under the hold the product owns no count in managedFields, so this file knows its resizes by their requests.

// resize is a count that the product has sent, on condition that the target is still at a revision.
type resize struct {
	revision int64
	count    int32
}

// noteResize is the hook nearest the server. It keeps each resize that the server has not refused.
func (r *trial) noteResize(req *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
	var patch struct {
		Metadata struct {
			ResourceVersion int64 `json:",string"`
		}
		Spec struct{ Replicas *int32 }
	}
	isResize := isOfTarget(req) && json.Unmarshal(req.Body, &patch) == nil && patch.Spec.Replicas != nil
	if !isResize {
		return next()
	}
	sent := &resize{revision: patch.Metadata.ResourceVersion, count: *patch.Spec.Replicas}
	r.mu.Lock()
	r.resizes = append(r.resizes, sent)
	r.mu.Unlock()

	resp, err := next()
	if err == nil && resp.StatusCode >= http.StatusBadRequest {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.resizes = slices.DeleteFunc(r.resizes, func(other *resize) bool { return other == sent })
	}
	return resp, err
}

// hasSent reports whether the product has sent this resize, and the server has not refused it.
func (r *trial) hasSent(want resize) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.resizes, func(sent *resize) bool { return *sent == want })
}

// attributeResizes gives the product each change of a count that one of its requests accounts for.
func (r *trial) attributeResizes(h *history.History) {
	latest := map[string]*history.Object{} // by uid
	for i := range h.Objects {
		write := &h.Objects[i]
		before := latest[write.UID]
		latest[write.UID] = write
		// A write that names no writer is taken for a person's.
		if write.Writer != history.Person || !write.IsCountUnowned {
			continue
		}
		isSent := r.hasSent(resize{revision: before.Revision, count: write.Replicas})
		for sent, admitted := range h.Admitted {
			isSent = isSent || admitted == write.Replicas && r.hasSent(resize{revision: before.Revision, count: sent})
		}
		if isSent {
			write.ByProduct = true
			write.Writer = ""
		}
	}
}
