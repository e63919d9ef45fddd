package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// caller is asked for until the server has given an answer.
type caller struct {
	mutex   sync.Mutex
	isKnown bool
	name    string
}

// Caller returns the user that the API server takes this client for. It is empty if
// the server does not say, as none does before Kubernetes 1.27.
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
	c.caller.isKnown = !IsTransient(err) && !IsFatal(err)
	return c.caller.name
}

func (c *Client) readCaller(ctx context.Context) (string, error) {
	// The CRD allows 256 characters.
	const longest = 250
	kind := &workload.Kind{Group: authenticationv1.GroupName, Versions: []string{"v1", "v1beta1"}, Resource: "selfsubjectreviews"}
	body, err := inServedVersion(kind, func(e endpoint) ([]byte, error) {
		return c.send(ctx, Write{}.request(c.request(http.MethodPost, e, ""), runtime.ContentTypeJSON, []byte("{}")))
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
