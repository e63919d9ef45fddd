// Package v1alpha1 holds the ServiceScale resource and the names that
// servicescale writes on the workloads it scales.
//
// +kubebuilder:object:generate=true
// +groupName=servicescale.dev
package v1alpha1
