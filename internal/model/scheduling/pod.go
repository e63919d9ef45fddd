package scheduling

import (
	"cmp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Pod is a pod's summary, with what the scheduler reads of it.
type Pod struct {
	workload.Pod
	Identity *Identity
	Spec     *Spec
	// Claims names its PersistentVolumeClaims.
	Claims []string
	// NominatedNode is where the scheduler is making room for it.
	NominatedNode string
	// Unschedulable is the scheduler's message, if that has tried the pod and found no node.
	Unschedulable string
}

// Identity is what a selector can tell about a pod.
type Identity struct {
	Namespace string
	Labels    labels.Set
}

// BelongsToNode reports whether the pod is a DaemonSet's or a static one, and so can run on no other node.
func (p *Pod) BelongsToNode() bool {
	return p.Controller != nil && (p.Controller.Kind == workload.DaemonSetKind.Name || p.Controller.Kind == workload.NodeKind.Name)
}

// podDecoder decodes pods, and has those that are alike share their parts. It is safe for concurrent use.
type podDecoder struct {
	mutex      sync.Mutex
	identities map[string]*Identity
	specs      map[string]*Spec
	owners     map[workload.Owner]*workload.Owner
}

func newPodDecoder() *podDecoder {
	return &podDecoder{identities: map[string]*Identity{}, specs: map[string]*Spec{}, owners: map[workload.Owner]*workload.Owner{}}
}

func (d *podDecoder) decode(in workload.Encoded) (*Pod, error) {
	var object corev1.Pod
	if err := workload.Unmarshal(in, &object); err != nil {
		return nil, err
	}
	pod := &Pod{
		Pod:           *workload.NewPod(in, &object.ObjectMeta, &object.Spec, &object.Status),
		Claims:        ClaimsOf(&object.Spec),
		NominatedNode: object.Status.NominatedNodeName,
		Unschedulable: unschedulableMessage(&object.Status),
	}
	pod.Unready = nil
	if pod.BelongsToNode() && pod.Node != "" && object.Spec.Affinity != nil {
		// That affinity names the pod's node, and is all that tells a DaemonSet's pods apart.
		object.Spec.Affinity.NodeAffinity = nil
	}
	pod.Spec = NewSpec(&object)
	pod.Identity = &Identity{Namespace: pod.Namespace, Labels: pod.Labels}
	d.share(pod)
	return pod, nil
}

func unschedulableMessage(status *corev1.PodStatus) string {
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
			return cmp.Or(c.Message, c.Reason)
		}
	}
	return ""
}

// share replaces each part of a pod with an equal one that an earlier pod has.
func (d *podDecoder) share(pod *Pod) {
	identityKey := pod.Namespace + " " + pod.Labels.String()
	specKey := pod.Spec.key()

	d.mutex.Lock()
	defer d.mutex.Unlock()
	pod.Identity = firstOf(d.identities, identityKey, pod.Identity)
	pod.Namespace = pod.Identity.Namespace
	pod.Labels = pod.Identity.Labels
	pod.Spec = firstOf(d.specs, specKey, pod.Spec)
	if pod.Controller != nil {
		pod.Controller = firstOf(d.owners, *pod.Controller, pod.Controller)
		pod.Owner = pod.Controller
	}
}

// firstOf returns the first value that was given for a key.
func firstOf[Key comparable, Value any](seen map[Key]*Value, key Key, value *Value) *Value {
	if seen[key] == nil {
		seen[key] = value
	}
	return seen[key]
}
