package autoscaling

import (
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestACooldownThatIsOver(t *testing.T) {
	const soon, overdue = "at its next poll", "should have taken it to 0, and has not"
	for name, test := range map[string]struct {
		lastActive, countSince time.Time
		isUnapplied            bool
		want                   string
	}{
		"just now":                  {minutesAgo(6), minutesAgo(60), false, soon},
		"long ago":                  {minutesAgo(30), minutesAgo(60), false, overdue},
		"the count was just raised": {minutesAgo(30), noon, false, soon},
		"a manifest allows 0":       {minutesAgo(30), minutesAgo(60), true, soon},
	} {
		a := settledAutoscaler(workload.ScaledObjectKind, 0)
		a.IsUnapplied = test.isUnapplied
		a.KEDA.Polling = &workload.Polling{Interval: 30 * time.Second, Cooldown: 5 * time.Minute, LastActive: test.lastActive}
		if got := describeCooldown(a, test.countSince, noon); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAdviceOnPartitions(t *testing.T) {
	for count, want := range map[int32]string{
		1: "there is only 1 partition; add partitions",
		4: "there are only 4 partitions; add partitions, since allowIdleConsumers only adds consumers without a partition",
	} {
		a := settledAutoscaler(workload.HPAKind, 1)
		a.Current = count
		a.Metrics = []workload.Metric{{Name: "s0-kafka-orders", Current: "5", Reading: 5000, Goal: 5000}}
		a.KEDA.Polling = &workload.Polling{Triggers: []workload.Trigger{{Type: "kafka"}}}
		if got := adviceOnPartitions(a); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
