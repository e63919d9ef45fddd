package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// caller remembers who the server takes this client for.
type caller struct {
	mutex   sync.Mutex
	isKnown bool
	name    string
}

// Caller returns the user that the API server takes this client for. It is empty if the server
// does not say, as none does before Kubernetes 1.27. After a failure, the next call asks again.
func (c *Client) Caller(ctx context.Context) string {
	c.caller.mutex.Lock()
	defer c.caller.mutex.Unlock()
	if c.caller.isKnown {
		return c.caller.name
	}
	err := Retry(ctx, func() (err error) {
		c.caller.name, err = c.readCaller(ctx)
		return err
	})
	willNeverSay := errors.Is(err, ErrNotServed) || apierrors.IsForbidden(err)
	c.caller.isKnown = err == nil || willNeverSay
	return c.caller.name
}

// readCaller creates a SelfSubjectReview, and returns its user's name, cut to fit an intent's author.
func (c *Client) readCaller(ctx context.Context) (string, error) {
	// The CRD allows 256 characters.
	const longest = 250
	kind := &workload.Kind{Group: authenticationv1.GroupName, Versions: []string{"v1", "v1beta1"}, Resource: "selfsubjectreviews"}
	body, err := inServedVersion(kind, func(e endpoint) ([]byte, error) {
		request := c.request(http.MethodPost, e, "")
		return c.send(ctx, withBody(request, runtime.ContentTypeJSON, []byte("{}")))
	})
	if err != nil {
		return "", err
	}
	var review authenticationv1.SelfSubjectReview
	if err := json.Unmarshal(body, &review); err != nil {
		return "", err
	}
	return text.Cut(review.Status.UserInfo.Username, longest), nil
}
