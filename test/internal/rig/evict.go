package rig

import (
	"encoding/json"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Evict asks the Eviction API for a pod, as a drain does. dryRun is that of the deletion's options.
func (ns *Namespace) Evict(pod string, dryRun ...string) Result {
	ns.t.Helper()
	eviction, err := json.Marshal(policyv1.Eviction{
		TypeMeta:      metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
		ObjectMeta:    metav1.ObjectMeta{Name: pod},
		DeleteOptions: &metav1.DeleteOptions{DryRun: dryRun},
	})
	Check(ns.t, err)
	path := "/api/v1/namespaces/" + ns.Name + "/pods/" + pod + "/eviction"
	return ns.WithStdin(string(eviction)).Kubectl("create", "--raw", path, "-f", "-")
}
