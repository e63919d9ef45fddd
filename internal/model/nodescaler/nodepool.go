package nodescaler

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The names of Karpenter's NodePool, and the label by which a node names its pool.
const (
	PoolGroup    = "karpenter.sh"
	PoolKind     = "NodePool"
	PoolResource = "nodepools"
	PoolLabel    = "karpenter.sh/nodepool"
)

const poolV1, poolV1beta1 = PoolGroup + "/v1", PoolGroup + "/v1beta1"

// NodePool holds what one of Karpenter's NodePools says of new nodes.
type NodePool struct {
	Name string
	// Headroom is spec.limits less status.resources, and never negative. A resource that is absent has no limit.
	// It counts the nodes' capacity, not what is allocatable, and its resource "nodes" counts the nodes themselves.
	Headroom corev1.ResourceList
	// WhyNot says why it adds no node, and completes "NodePool NAME ...". It is empty if it may add one.
	WhyNot string
	// Doubt says, in the same way, why a node that it adds may never join the cluster.
	Doubt string

	template nodeTemplate
}

// poolObject is the part of a NodePool that bears on new nodes. It is the same in v1 and v1beta1.
type poolObject struct {
	APIVersion string `json:"apiVersion"`
	Metadata   struct {
		Name              string       `json:"name"`
		DeletionTimestamp *metav1.Time `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec struct {
		Template poolTemplate        `json:"template"`
		Limits   corev1.ResourceList `json:"limits"`
		Replicas *int64              `json:"replicas"`
	} `json:"spec"`
	Status struct {
		Resources  corev1.ResourceList `json:"resources"`
		Conditions []poolCondition     `json:"conditions"`
	} `json:"status"`
}

type poolCondition struct {
	Type   string                 `json:"type"`
	Status metav1.ConditionStatus `json:"status"`
}

// resourcesOfEveryNode are those that no node can do without.
var resourcesOfEveryNode = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods, "nodes",
}

// DecodeNodePool reads the JSON of a NodePool of v1 or v1beta1.
func DecodeNodePool(data []byte) (*NodePool, error) {
	var object poolObject
	if err := json.Unmarshal(data, &object, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, describeDecodeError(err)
	}
	if object.APIVersion != poolV1 && object.APIVersion != poolV1beta1 {
		return nil, fmt.Errorf("the NodePool's apiVersion is neither %s nor %s", poolV1, poolV1beta1)
	}
	if object.Metadata.Name == "" {
		return nil, errors.New("the NodePool has no name")
	}
	pool := &NodePool{
		Name:     object.Metadata.Name,
		Headroom: object.headroom(),
		WhyNot:   object.whyNot(),
		template: newNodeTemplate(object.Metadata.Name, &object.Spec.Template),
	}
	if object.condition("NodeRegistrationHealthy") == metav1.ConditionFalse {
		pool.Doubt = "has had nodes fail to launch or register"
	}
	return pool, nil
}

// describeDecodeError names the field that did not decode. It leaves out the decoder's own words, which have Go types.
func describeDecodeError(err error) error {
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	if isSemantic && semantic.JSONPointer != "" {
		return fmt.Errorf("the NodePool has an invalid value at %s", text.Line(string(semantic.JSONPointer)))
	}
	return errors.New("the NodePool is not a JSON object")
}

func (o *poolObject) headroom() corev1.ResourceList {
	headroom := corev1.ResourceList{}
	for name, limit := range o.Spec.Limits {
		left := limit.DeepCopy()
		left.Sub(o.Status.Resources[name])
		if left.Sign() < 0 {
			left = resource.Quantity{Format: limit.Format}
		}
		headroom[name] = left
	}
	return headroom
}

func (o *poolObject) whyNot() string {
	switch {
	case o.Metadata.DeletionTimestamp != nil:
		return "is being deleted"
	case o.Spec.Replicas != nil:
		return "is static, with its size set by spec.replicas"
	case !o.isReady():
		return "is not ready"
	default:
		return o.describeLimitReached()
	}
}

// isReady reports whether Karpenter uses the pool. Before 1.0, whose API is v1beta1, it set no conditions and used every pool.
func (o *poolObject) isReady() bool {
	ready := o.condition("Ready")
	predatesConditions := ready == "" && o.APIVersion == poolV1beta1
	return ready == metav1.ConditionTrue || predatesConditions
}

// describeLimitReached names a limit that rules out every new node, or returns "". A limit that is exceeded does so.
// One that is just met rules out only the nodes that have the resource: with a limit of 0 GPUs, a pool still adds others.
func (o *poolObject) describeLimitReached() string {
	for _, name := range slices.Sorted(maps.Keys(o.Spec.Limits)) {
		limit := o.Spec.Limits[name]
		used := o.Status.Resources[name]
		isExceeded := used.Cmp(limit) > 0
		leavesNoNode := used.Cmp(limit) == 0 && slices.Contains(resourcesOfEveryNode, name)
		if isExceeded || leavesNoNode {
			return fmt.Sprintf("has reached its limit of %s %s", limit.String(), text.Line(string(name)))
		}
	}
	return ""
}

// condition returns the status of one of the pool's conditions, or "" if it is absent.
func (o *poolObject) condition(conditionType string) metav1.ConditionStatus {
	for _, condition := range o.Status.Conditions {
		if condition.Type == conditionType {
			return condition.Status
		}
	}
	return ""
}
