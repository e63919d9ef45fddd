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
	unreadCPU := Metric{Name: "cpu", Target: "50%", Utilization: 50}
	for name, test := range map[string]struct {
		metrics, readings string
		want              []Metric
	}{
		"utilization":                   {cpu, cpuReading, []Metric{{Name: "cpu", Current: "75%", Target: "50%", Ratio: 1.5, Utilization: 50}}},
		"a total per pod":               {queue, queueReading, []Metric{{Name: "queue", Current: "2.5", Target: "2", Ratio: 1.25, Rounding: 0.0005}}},
		"no status yet":                 {cpu, ``, []Metric{unreadCPU}},
		"a failure":                     {cpu, `{}`, []Metric{{Name: "cpu", Target: "50%", Utilization: 50, Failing: true}}},
		"the status of an earlier spec": {cpu, queueReading, []Metric{unreadCPU}},
		"the shape of v2beta1":          {`{"resource":{"name":"cpu","targetAverageUtilization":50}}`, ``, nil},
	} {
		t.Run(name, func(t *testing.T) {
			data := fmt.Sprintf(`{"metadata":{"name":"a"},"spec":{"metrics":[%s]},"status":{"currentMetrics":[%s]}}`, test.metrics, test.readings)
			wantEqual(t, decodeAs[*Autoscaler](t, HPAKind, data).Metrics, test.want)
		})
	}
}
