package fit

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// The PriorityClasses of every cluster, from the lowest up. A pod that names none is lower still.
const (
	lowPriority  = "low"
	highPriority = "high"
	// patientPriority is as high as highPriority, but never preempts.
	patientPriority = "high-without-preemption"
	topPriority     = "top"
)

// The RuntimeClasses of every cluster. Both add overhead.
const (
	sandbox = "sandbox"
	// pooledSandbox also keeps its pods in generalPool.
	pooledSandbox = "pooled-sandbox"
)

// createClasses creates the PriorityClasses and the RuntimeClasses.
// All cases share them, since admission reads them from caches that lag.
func createClasses(ctx context.Context, client kubernetes.Interface) error {
	for _, class := range []*schedulingv1.PriorityClass{
		{ObjectMeta: named(lowPriority), Value: 10},
		{ObjectMeta: named(highPriority), Value: 500},
		{ObjectMeta: named(patientPriority), Value: 500, PreemptionPolicy: new(corev1.PreemptNever)},
		{ObjectMeta: named(topPriority), Value: 9000},
	} {
		if _, err := client.SchedulingV1().PriorityClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	overhead := &nodev1.Overhead{PodFixed: size{milliCPU: 200, mebibytes: 160}.resources()}
	inPool := &nodev1.Scheduling{NodeSelector: map[string]string{poolLabel: generalPool}}
	for _, class := range []*nodev1.RuntimeClass{
		{ObjectMeta: named(sandbox), Handler: "runsc", Overhead: overhead},
		{ObjectMeta: named(pooledSandbox), Handler: "runsc", Overhead: overhead, Scheduling: inPool},
	} {
		if _, err := client.NodeV1().RuntimeClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}
