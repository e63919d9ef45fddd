package v1alpha1

import "strings"

// Ref identifies an object whatever API version it was read in. Group is
// empty for the core group.
//
// +kubebuilder:object:generate=false
type Ref struct {
	Group     string
	Kind      string
	Namespace string
	Name      string
}

// String returns TYPE/NAME as a person types it, such as "deployment/web".
func (r Ref) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }
