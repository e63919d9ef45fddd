package workload

import (
	"fmt"
	"testing"
)

func TestAnHPAsMetrics(t *testing.T) {
	const (
		cpu          = `{"resource":{"name":"cpu","target":{"averageUtilization":50}}}`
		cpuReading   = `{"resource":{"name":"cpu","current":{"averageUtilization":75}}}`
		queue        = `{"external":{"metric":{"name":"queue"},"target":{"averageValue":"2"}}}`
		queueReading = `{"external":{"metric":{"name":"queue"},"current":{"averageValue":"2500m"}}}`
	)
	unreadCPU := Metric{Name: "cpu", Target: "50%", Goal: 50, Resource: "cpu"}
	for name, test := range map[string]struct {
		metrics, readings string
		want              []Metric
	}{
		"utilization":     {cpu, cpuReading, []Metric{{Name: "cpu", Current: "75%", Target: "50%", Reading: 75, Goal: 50, Resource: "cpu"}}},
		"a total per pod": {queue, queueReading, []Metric{{Name: "queue", Current: "2.5", Target: "2", Reading: 2500, Goal: 2000, Form: TotalPerPod}}},
		"a total": {
			`{"external":{"metric":{"name":"queue"},"target":{"type":"Value","value":"2"}}}`, `{"external":{"metric":{"name":"queue"},"current":{"value":"3"}}}`,
			[]Metric{{Name: "queue", Current: "3", Target: "2", Reading: 3000, Goal: 2000, Form: Total}},
		},
		"a total per pod, at 0 pods": {
			queue, `{"external":{"metric":{"name":"queue"},"current":{"averageValue":"-9223372036854775808m"}}}`,
			[]Metric{{Name: "queue", Target: "2", Goal: 2000, Form: TotalPerPod}},
		},
		"a container's memory": {
			`{"containerResource":{"name":"memory","container":"app","target":{"averageValue":"1Ki"}}}`,
			`{"containerResource":{"name":"memory","container":"app","current":{"averageValue":"2048333m"}}}`,
			[]Metric{{Name: "app/memory", Current: "2Ki", Target: "1Ki", Reading: 2048333, Goal: 1024000, Form: PodAverage, Resource: "memory", Container: "app"}},
		},
		"no status yet":                 {cpu, ``, []Metric{unreadCPU}},
		"a failure":                     {cpu, `{}`, []Metric{{Name: "cpu", Target: "50%", Goal: 50, Resource: "cpu", Failing: true}}},
		"the status of an earlier spec": {cpu, queueReading, []Metric{unreadCPU}},
		"the shape of v2beta1":          {`{"resource":{"name":"cpu","targetAverageUtilization":50}}`, ``, nil},
	} {
		t.Run(name, func(t *testing.T) {
			data := fmt.Sprintf(`{"metadata":{"name":"a"},"spec":{"metrics":[%s]},"status":{"currentMetrics":[%s]}}`, test.metrics, test.readings)
			wantEqual(t, decodeAs[*Autoscaler](t, HPAKind, data).Metrics, test.want)
		})
	}
}
