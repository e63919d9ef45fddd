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

// IsRejection reports whether the server answered a write with a no that is
// about its content. A webhook picks its own code, so this goes by exclusion.
func IsRejection(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch status.Status().Code {
	case http.StatusUnauthorized, http.StatusTooManyRequests:
		return false
	case http.StatusConflict, http.StatusNotFound:
		// The server's own names the object.
		return status.Status().Details == nil
	}
	// Only its wording tells a webhook that is down from trouble with etcd.
	return status.Status().Code < http.StatusInternalServerError || webhookFailure.MatchString(status.Status().Message)
}

// IsDeniedPatch reports whether the authorizer forbids this user to patch an
// object. That tells its Forbidden from admission's, which any user would meet.
func (c *Client) IsDeniedPatch(ctx context.Context, ref workload.Ref, subresource string) bool {
	client, err := authorizationclient.NewForConfig(c.config)
	if err != nil {
		return false
	}
	review, err := client.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "patch", Group: ref.Group, Resource: workload.KindOf(ref).Resource, Subresource: subresource, Namespace: ref.Namespace, Name: ref.Name,
		}},
	}, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}
