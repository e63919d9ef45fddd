package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API's coordinates.
const (
	Group      = "servicescale.dev"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
	Kind       = "ServiceScale"
	Resource   = "servicescales"
)

// AddToScheme registers ServiceScale and ServiceScaleList.
func AddToScheme(scheme *runtime.Scheme) error {
	groupVersion := schema.GroupVersion{Group: Group, Version: Version}
	scheme.AddKnownTypes(groupVersion, &ServiceScale{}, &ServiceScaleList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return nil
}
