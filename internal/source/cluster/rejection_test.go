package cluster

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestIsRejection(t *testing.T) {
	deployments := schema.GroupResource{Resource: "deployments"}
	for err, want := range map[error]bool{
		apierrors.NewForbidden(deployments, "web", errors.New("a policy says no")):                    true,
		apierrors.NewInternalError(errors.New(`timed out writing "cert-manager-webhook"`)):            false,
		apierrors.NewInternalError(errors.New(`failed calling webhook "policy": connection refused`)): true,
		apierrors.NewInternalError(errors.New("etcdserver: leader changed")):                          false,
		apierrors.NewConflict(deployments, "web", errors.New("the object has been modified")):         false,
		apierrors.NewNotFound(deployments, "web"):                                                     false,
		apierrors.NewTooManyRequests("later", 1):                                                      false,
		errors.New("connection reset"):                                                                false,
	} {
		if got := IsRejection(err); got != want {
			t.Errorf("%v: got %t", err, got)
		}
	}
}
