package scheduling

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// PriorityClass is Kubernetes' kind of that name.
type PriorityClass struct {
	workload.Meta
	Value            int32
	IsDefault        bool
	PreemptionPolicy *corev1.PreemptionPolicy
}

// RuntimeClass is Kubernetes' kind of that name.
type RuntimeClass struct {
	workload.Meta
	Overhead   *nodev1.Overhead
	Scheduling *nodev1.Scheduling
}

type namespace struct{ workload.Meta }

type nodePool struct {
	workload.Meta
	pool *nodescaler.NodePool
}

// autoscalerStatus is the ConfigMap of cluster-autoscaler.
type autoscalerStatus struct {
	workload.Meta
	status *nodescaler.ClusterAutoscaler
}

// Kinds returns the kinds that a Cluster is made from.
func Kinds() []*workload.Kind {
	return []*workload.Kind{
		workload.NodeKind, workload.PodKind, workload.NamespaceKind, PriorityClassKind, RuntimeClassKind, workload.LimitRangeKind,
		workload.QuotaKind, workload.ClaimKind, workload.VolumeKind, workload.ConfigMapKind, NodePoolKind,
	}
}

// Builder collects the objects of a Cluster. Only Decode is safe for concurrent use.
type Builder struct {
	pods    *podDecoder
	objects map[workload.Ref]workload.Object
	unread  map[*workload.Kind]string
}

// NewBuilder returns a builder that has no object yet.
func NewBuilder() *Builder {
	return &Builder{pods: newPodDecoder(), objects: map[workload.Ref]workload.Object{}, unread: map[*workload.Kind]string{}}
}

func kindOf(in workload.Encoded) *workload.Kind {
	ref := workload.NewRef(in.APIVersion, in.Kind, "", "")
	for _, kind := range Kinds() {
		if kind.Matches(ref) {
			return kind
		}
	}
	return nil
}

// Decode summarizes an object of one of the Kinds.
func (b *Builder) Decode(in workload.Encoded) (workload.Object, error) {
	switch kind := kindOf(in); kind {
	case workload.PodKind:
		return b.pods.decode(in)
	case workload.NamespaceKind:
		var object corev1.Namespace
		err := workload.Unmarshal(in, &object)
		return &namespace{workload.Meta{Ref: kind.Ref("", object.Name), Labels: object.Labels}}, err
	case PriorityClassKind:
		var object schedulingv1.PriorityClass
		err := workload.Unmarshal(in, &object)
		meta := workload.Meta{Ref: kind.Ref("", object.Name)}
		class := &PriorityClass{Meta: meta, Value: object.Value, IsDefault: object.GlobalDefault, PreemptionPolicy: object.PreemptionPolicy}
		return class, err
	case RuntimeClassKind:
		var object nodev1.RuntimeClass
		err := workload.Unmarshal(in, &object)
		meta := workload.Meta{Ref: kind.Ref("", object.Name)}
		return &RuntimeClass{Meta: meta, Overhead: object.Overhead, Scheduling: object.Scheduling}, err
	case NodePoolKind:
		pool, err := nodescaler.DecodeNodePool(in.Data)
		if err != nil {
			return nil, err
		}
		return &nodePool{Meta: workload.Meta{Ref: kind.Ref("", pool.Name)}, pool: pool}, nil
	case workload.ConfigMapKind:
		return decodeAutoscalerStatus(in)
	default:
		return workload.Decode(in)
	}
}

var errOtherConfigMap = errors.New("it is not the status of cluster-autoscaler")

func decodeAutoscalerStatus(in workload.Encoded) (workload.Object, error) {
	var object corev1.ConfigMap
	if workload.Unmarshal(in, &object) != nil || object.Name != nodescaler.StatusName {
		return nil, errOtherConfigMap
	}
	status, err := nodescaler.ParseStatus(object.Data[nodescaler.StatusKey])
	meta := workload.Meta{Ref: workload.ConfigMapKind.Ref(object.Namespace, object.Name)}
	return &autoscalerStatus{Meta: meta, status: status}, err
}

// Add adds summaries that Decode has made. One replaces any earlier one of the same object.
func (b *Builder) Add(objects ...workload.Object) {
	for _, object := range objects {
		b.objects[object.Metadata().Ref] = object
	}
}

// AddFromFile adds an object of a dump, if it is of one of the Kinds. One that cannot be decoded leaves its kind unread.
func (b *Builder) AddFromFile(in workload.Encoded) {
	kind := kindOf(in)
	if kind == nil {
		return
	}
	object, err := b.Decode(in)
	switch {
	case err == nil:
		b.Add(object)
	case !errors.Is(err, errOtherConfigMap):
		b.MarkUnread(kind, kind.Name+" "+workload.MetadataOf(in.Data).Name+" in the files cannot be decoded")
	}
}

// MarkUnread records why a kind could not be read in full.
func (b *Builder) MarkUnread(kind *workload.Kind, why string) { b.unread[kind] = why }

// Cluster returns what has been collected.
func (b *Builder) Cluster() *Cluster {
	cluster := &Cluster{
		NamespaceLabels: map[string]labels.Set{},
		PriorityClasses: map[string]*PriorityClass{},
		RuntimeClasses:  map[string]*RuntimeClass{},
		LimitRanges:     map[string][]*workload.LimitRange{},
		Quotas:          map[string][]*workload.Quota{},
		Claims:          map[types.NamespacedName]*workload.Claim{},
		Volumes:         map[string]*workload.Volume{},
		Unread:          b.unread,
	}
	byRef := func(a, b workload.Object) int { return workload.CompareRefs(a.Metadata().Ref, b.Metadata().Ref) }
	for _, object := range slices.SortedFunc(maps.Values(b.objects), byRef) {
		cluster.add(object)
	}
	return cluster
}

func (c *Cluster) add(object workload.Object) {
	switch object := object.(type) {
	case *workload.Node:
		c.Nodes = append(c.Nodes, object)
		if kubelet, err := version.ParseGeneric(object.KubeletVersion); err == nil {
			c.MinorVersion = max(c.MinorVersion, kubelet.Minor())
		}
	case *Pod:
		if !object.HasFinished() {
			c.Pods = append(c.Pods, object)
		}
	case *namespace:
		c.NamespaceLabels[object.Name] = object.Labels
	case *PriorityClass:
		c.PriorityClasses[object.Name] = object
	case *RuntimeClass:
		c.RuntimeClasses[object.Name] = object
	case *workload.LimitRange:
		c.LimitRanges[object.Namespace] = append(c.LimitRanges[object.Namespace], object)
	case *workload.Quota:
		c.Quotas[object.Namespace] = append(c.Quotas[object.Namespace], object)
	case *workload.Claim:
		c.Claims[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}] = object
	case *workload.Volume:
		c.Volumes[object.Name] = object
	case *autoscalerStatus:
		c.ClusterAutoscaler = object.status
	case *nodePool:
		c.NodePools = append(c.NodePools, object.pool)
	}
}
