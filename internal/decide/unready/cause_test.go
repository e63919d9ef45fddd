package unready

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestHowLongALivePodMayBeUnschedulable(t *testing.T) {
	for message, allowed := range map[string]time.Duration{
		"3 Insufficient cpu.":                               15 * time.Second,
		"3 node(s) had untolerated taint {spot: }.":         15 * time.Second,
		"pod has unbound immediate PersistentVolumeClaims.": 2 * time.Minute,
	} {
		for age, want := range map[time.Duration]bool{allowed: false, allowed + time.Second: true} {
			p := &pod{Pod: &workload.Pod{}, report: &workload.PodReport{Unscheduled: "Unschedulable", SchedulerMessage: message}, isLive: true}
			if p.asOf = p.Created.Add(age); p.cause().Lasting != want {
				t.Errorf("%q after %s: %+v", message, age, p.cause())
			}
		}
	}
}
