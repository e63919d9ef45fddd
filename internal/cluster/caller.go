package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// caller is asked for once.
type caller struct {
	once sync.Once
	name string
}

// Caller returns the user that the API server takes this client for. It is empty if
// the server does not say, as none does before Kubernetes 1.27.
func (c *Client) Caller(ctx context.Context) string {
	// The CRD allows 256 characters.
	const longest = 250
	c.caller.once.Do(func() {
		kind := &workload.Kind{Group: authenticationv1.GroupName, Versions: []string{"v1", "v1beta1"}, Resource: "selfsubjectreviews"}
		body, err := inServedVersion(kind, func(e endpoint) ([]byte, error) {
			return c.send(ctx, Write{}.request(c.request(http.MethodPost, e, ""), runtime.ContentTypeJSON, []byte("{}")))
		})
		var review authenticationv1.SelfSubjectReview
		if err == nil && json.Unmarshal(body, &review) == nil {
			c.caller.name = text.Cut(review.Status.UserInfo.Username, longest)
		}
	})
	return c.caller.name
}
