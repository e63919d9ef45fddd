package workload

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestWhatAnUnreadyPodReports(t *testing.T) {
	const gates = `"readinessGates":[{"conditionType":"a"},{"conditionType":"b"}]`
	for name, test := range map[string]struct {
		spec, status string
		want         PodReport
	}{
		"unscheduled, with no reason": {
			status: `"conditions":[{"type":"PodScheduled","status":"False","message":"full"}]`,
			want:   PodReport{Unscheduled: "Unschedulable", SchedulerMessage: "full", Placement: &Placement{Requests: corev1.ResourceList{}}},
		},
		"the second gate is unmet": {
			spec:   gates,
			status: `"conditions":[{"type":"a","status":"True"},{"type":"ContainersReady","status":"True"}]`,
			want:   PodReport{UnmetGate: "b", ContainersReady: true},
		},
		"the kubelet has not seen that the gates are met": {
			spec: gates,
			status: `"conditions":[{"type":"a","status":"True"},{"type":"b","status":"True"},
				{"type":"Ready","status":"False","reason":"ReadinessGatesNotReady"}]`,
			want: PodReport{UnmetGate: "a"},
		},
		"of the containers that exited with 0, only the init container is done": {
			spec: `"initContainers":[{"name":"done","image":"a"},{"name":"failed","image":"b"},{"name":"sidecar","image":"c","restartPolicy":"Always"}]`,
			status: `"initContainerStatuses":[{"name":"done","state":{"terminated":{}}},
				{"name":"failed","state":{"terminated":{"exitCode":1,"message":"a secret"}}},
				{"name":"sidecar","state":{"terminated":{}}}]`,
			want: PodReport{Images: []string{"a", "b", "c"}, Containers: []Container{
				{Name: "failed", IsInit: true, Exit: &Exit{Code: 1}},
				{Name: "sidecar", Exit: &Exit{}},
			}},
		},
		"the longest delay of any probe": {
			spec: `"containers":[{"startupProbe":{"initialDelaySeconds":5,"failureThreshold":3,"periodSeconds":10}},
				{"readinessProbe":{"initialDelaySeconds":20}}]`,
			want: PodReport{Images: []string{"", ""}, ProbeDelay: 35 * time.Second},
		},
	} {
		t.Run(name, func(t *testing.T) {
			data := fmt.Sprintf(`{"metadata":{"name":"a"},"spec":{%s},"status":{%s}}`, test.spec, test.status)
			wantEqual(t, decodeAs[*Pod](t, PodKind, data).Unready, &test.want)
		})
	}
}
