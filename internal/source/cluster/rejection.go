package cluster

import (
	"context"
	"errors"
	"net/http"
	"regexp"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var webhookFailure = regexp.MustCompile(`(admission|calling) webhook "`)

// IsRejection reports whether the server refused a write because of its content. A webhook
// picks its own status code, so any answer counts that has no other known meaning.
func IsRejection(err error) bool {
	statusErr, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	status := statusErr.Status()
	switch {
	case status.Code == http.StatusUnauthorized, status.Code == http.StatusTooManyRequests:
		return false
	case status.Code == http.StatusConflict, status.Code == http.StatusNotFound:
		// The API server's own Conflict or NotFound has details, which name the object.
		return status.Details == nil
	case status.Code >= http.StatusInternalServerError:
		// Only the wording tells a webhook that is down from trouble with etcd.
		return webhookFailure.MatchString(status.Message)
	}
	return true
}

// IsDeniedPatch asks the authorizer whether this user is forbidden to patch an object, and is false if it gets no answer.
// A lack of permission and a refusal by admission, which any user would meet, are both Forbidden; this tells them apart.
func (c *Client) IsDeniedPatch(ctx context.Context, ref workload.Ref, subresource string) bool {
	client, err := authorizationclient.NewForConfig(c.config)
	if err != nil {
		return false
	}
	patch := &authorizationv1.ResourceAttributes{
		Verb:        "patch",
		Group:       ref.Group,
		Resource:    workload.KindOf(ref).Resource,
		Subresource: subresource,
		Namespace:   ref.Namespace,
		Name:        ref.Name,
	}
	question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: patch}}
	answer, err := client.SelfSubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
	return err == nil && !answer.Status.Allowed
}
