package details

import (
	"k8s.io/apimachinery/pkg/fields"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The field selectors of the lists that are for the Events of many objects. Each tool has
// its own reasons, so they can only leave out the frequent ones that are known to say nothing.
var (
	// tellingEvents selects those that may be evidence. No selector can pick the Events of the pods
	// that are gone, and one list for the namespace also spares a list for each owner, claim and neighbour.
	tellingEvents = except("reason", evidence.RoutineReasons())

	// tellingPodEvents selects those that may say why a pod is not ready.
	tellingPodEvents = "involvedObject.kind=Pod," + except("reason", append(workload.PodLifecycleReasons(), "BackOff"))

	// mayBeDisruptions selects those that may tell of an eviction or a preemption.
	mayBeDisruptions = except("reason", noDisruptions) + "," + except("involvedObject.kind", []string{"Node", "Job", "CronJob"})
	noDisruptions    = append(workload.PodLifecycleReasons(),
		"BackOff", "Unhealthy", "FailedScheduling", workload.CreatedPodReason, workload.DeletedPodReason, workload.RescaleReason)
)

// killedByOthers selects the Events in which a tool uses the kubelet's reason for stopping a container.
const killedByOthers = "involvedObject.kind=Pod,reason=Killing,source!=kubelet"

// except returns the field selector for the objects in which a field has none of some values.
func except(field string, values []string) string {
	terms := make([]fields.Selector, len(values))
	for i, value := range values {
		terms[i] = fields.OneTermNotEqualSelector(field, value)
	}
	return fields.AndSelectors(terms...).String()
}
